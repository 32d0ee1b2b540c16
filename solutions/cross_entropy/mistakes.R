#' @mistake softmax
#' @hint Your matrix is transposed. apply(A, 1, f) puts the result for each row in a column, so turn it back with t().
apply_transposes <- function(logits) {
  if (is.matrix(logits)) t(softmax(logits)) else softmax(logits)
}

#' @mistake mean_loss
#' @hint A[rows, targets] takes every target's column from every row. For one entry of each row, index with
#'   cbind(rows, targets).
whole_columns <- function(logits, targets) {
  mean(sapply(targets, function(target) mean_loss(logits, rep(target, nrow(logits)))))
}

#' @mistake mean_loss
#' @hint A[targets] counts down the first column, as if the matrix were one long vector. Give the row as well.
one_index <- function(logits, targets) {
  -mean(log(softmax(logits))[targets])
}
