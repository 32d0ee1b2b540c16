attention_scores <- function(queries, keys) {
  scores <- tcrossprod(queries, keys) / ncol(queries)^0.5
  dimnames(scores) <- list(paste0("q", 1:nrow(queries)), paste0("k", 1:nrow(keys)))
  scores
}

attention_weights <- function(queries, keys, causal = FALSE) {
  scores <- attention_scores(queries, keys)
  if (causal) scores <- ifelse(col(scores) > row(scores), -Inf, scores)
  t(apply(scores, 1, \(s) exp(s - max(s)) / sum(exp(s - max(s)))))
}

attention <- function(queries, keys, values, causal = FALSE) {
  weights <- attention_weights(queries, keys, causal)
  out <- NULL
  for (i in 1:nrow(weights)) out <- rbind(out, colSums(weights[i, ] * values))
  return(out)
}

question_1 <- 0.73
question_2 <- "b"
question_3 <- "c"
