#' @mistake regression_gradient
#' @hint x * w goes entry by entry, and R recycles w down the columns. The predictions are x %*% w.
weights_recycled <- function(w, x, y) {
  drop(2 * t(x) %*% (rowSums(x * w) - y) / length(y))
}

#' @mistake descend
#' @hint You take two steps when n_steps is 0, because 1:0 is c(1, 0). Loop over seq_len(n_steps).
one_to_zero <- function(gradient, start, rate, n_steps) {
  descend(gradient, start, rate, length(1:n_steps))
}

#' @mistake descend
#' @hint Your path is a vector when it has one row or one column, because R has dropped a dimension. Return a matrix.
dropped_dimension <- function(gradient, start, rate, n_steps) {
  drop(descend(gradient, start, rate, n_steps))
}

#' @mistake adam
#' @hint You take steps when n_steps is 0, because 1:0 is c(1, 0). Loop over seq_len(n_steps).
adam_one_to_zero <- function(gradient, start, rate, n_steps, beta1 = 0.9, beta2 = 0.999, eps = 1e-8) {
  if (n_steps > 0) {
    return(adam(gradient, start, rate, n_steps, beta1, beta2, eps))
  }
  # The second step has t = 0, where the corrections divide by zero.
  rbind(adam(gradient, start, rate, 1, beta1, beta2, eps), NaN)
}
