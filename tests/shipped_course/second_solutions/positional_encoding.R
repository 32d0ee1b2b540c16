frequencies <- function(d, base = 10000) sapply(0:(d / 2 - 1), function(k) 1 / base^(2 * k / d))

encoding <- function(t, d, base = 10000) as.vector(rbind(sin(t * frequencies(d, base)), cos(t * frequencies(d, base))))

sinusoids <- function(n, d, base = 10000) t(sapply(0:(n - 1), encoding, d, base))

add_positions <- function(embeddings, start = 0) {
  for (i in 1:nrow(embeddings)) embeddings[i, ] <- embeddings[i, ] + encoding(start + i - 1, ncol(embeddings))
  embeddings
}

sentence_vector <- function(embeddings, use_positions) {
  if (use_positions) embeddings <- add_positions(embeddings)
  colMeans(prop.table(exp(tcrossprod(embeddings) / sqrt(ncol(embeddings))), 1)) %*% embeddings
}

shift_matrix <- function(offset, d) {
  angles <- offset * frequencies(d)
  diag(cos(angles), d / 2) %x% diag(2) + diag(sin(angles), d / 2) %x% matrix(c(0, 1, -1, 0), 2)
}

question_1 <- 0.48
question_2 <- "d"
