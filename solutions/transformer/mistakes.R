#' @mistake layer_norm
#' @hint Your matrix is transposed. apply(x, 1, f) puts the result for each row in a column, so turn it back with t().
apply_transposes <- function(x) {
  t(layer_norm(x))
}

#' @mistake feed_forward
#' @hint You add a bias with +, and R recycles it down the columns. It belongs along each row: sweep(A, 2, b, "+").
bias_recycled <- function(x, layer) {
  pmax(x %*% layer$w_1 + layer$b_1, 0) %*% layer$w_2 + layer$b_2
}

#' @mistake feed_forward
#' @hint pmax(0, A) takes its shape from the 0, so R drops the dimensions of A. Put the matrix first: pmax(A, 0).
pmax_drops_dimensions <- function(x, layer) {
  sweep(pmax(0, sweep(x %*% layer$w_1, 2, layer$b_1, "+")) %*% layer$w_2, 2, layer$b_2, "+")
}
