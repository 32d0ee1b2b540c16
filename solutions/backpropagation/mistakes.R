#' @mistake linear_backward
#' @hint c() melts your three results into one long vector. Return them in a list().
vector_for_list <- function(inputs, weights, d_outputs) {
  unlist(linear_backward(inputs, weights, d_outputs), use.names = FALSE)
}

#' @mistake backpropagate
#' @hint You add a bias with +, and R recycles it down the columns. It belongs along each row: sweep(A, 2, b, "+").
bias_recycled <- function(inputs, targets, params) {
  z <- inputs %*% params$w1 + params$b1
  h <- pmax(z, 0)
  end <- loss_backward(h %*% params$w2 + params$b2, targets)
  second <- linear_backward(h, params$w2, end[[2]])
  first <- linear_backward(inputs, params$w1, relu_backward(z, second[[1]]))
  list(end[[1]], list(w1 = first[[2]], b1 = first[[3]], w2 = second[[2]], b2 = second[[3]]))
}
