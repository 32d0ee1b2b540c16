#' @mistake attention_scores
#' @hint You scale by length(keys), which counts all the entries of a matrix. d is ncol(keys).
length_of_a_matrix <- function(queries, keys) {
  queries %*% t(keys) / sqrt(length(keys))
}

#' @mistake attention_weights
#' @hint Your weights are transposed. apply(A, 1, f) puts the result for each row in a column, so turn it back with t().
apply_transposes <- function(queries, keys, causal = FALSE) {
  t(attention_weights(queries, keys, causal))
}

#' @mistake attention_weights
#' @hint You divide by the sums of the columns, which R recycles down the columns. Each row needs its own
#'   sum, from rowSums().
column_sums_recycled <- function(queries, keys, causal = FALSE) {
  scores <- attention_scores(queries, keys)
  if (causal) scores[upper.tri(scores)] <- -Inf
  exponentials <- exp(scores - apply(scores, 1, max))
  exponentials / colSums(exponentials)
}

#' @mistake attention
#' @hint With one query your answer is a vector, because R has dropped a dimension. Return a matrix with one row:
#'   index with drop = FALSE.
dropped_dimension <- function(queries, keys, values, causal = FALSE) {
  drop(attention(queries, keys, values, causal))
}
