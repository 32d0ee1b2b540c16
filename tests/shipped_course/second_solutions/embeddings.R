look_up <- function(table, token_ids) {
  stopifnot(all(token_ids %in% 1:nrow(table)))
  t(sapply(token_ids, function(id) table[id, ]))
}

cosine_similarity <- function(a, b) if (all(a == 0) || all(b == 0)) 0L else a %*% b / sqrt(a %*% a * b %*% b)

similarity_matrix <- function(left, right) {
  cosines <- tcrossprod(left, right) / sqrt(rowSums(left^2) %o% rowSums(right^2))
  replace(cosines, is.nan(cosines), 0)
}

nearest_neighbours <- function(table, words, word, top_n) {
  rownames(table) <- words
  cosines <- similarity_matrix(table, table)[word, words != word]
  factor(names(head(sort(cosines, decreasing = TRUE), top_n)))
}

embed_text <- function(table, words, tokens) {
  counts <- base::table(factor(tokens, levels = words))
  counts %*% table / max(sum(counts), 1)
}

question_1 <- 0.93
question_2 <- "d"
