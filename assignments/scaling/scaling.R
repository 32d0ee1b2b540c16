# Where a model's parameters are, what more of them buy, and how to spend a budget.

#' Return the exact number of parameters in one transformer layer.
#'
#' The layer has four linear maps from d to d numbers (query, key, value and output), one from d to `hidden`, and one
#' from `hidden` back to d. Each map has a matrix of weights, and one bias for each number that it puts out. It also
#' has two layer norms, each with d scales and d shifts.
#'
#' @param d The width of the layer.
#' @param hidden The hidden size. It need not be 4 times d.
#' @return One number.
layer_parameters <- function(d, hidden) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the exact number of parameters in a model built like GPT-2.
#'
#' It has a learned vector of d numbers for each token and for each of `context` positions, then `n_layers` layers
#' (0 or more) with a hidden size of 4 times d, then one more layer norm.
#'
#' @param tied If TRUE, the output reuses the token vectors and costs nothing. Otherwise it has a matrix of its own,
#'   d by vocabulary_size, with no bias.
#' @return One number. It may be too large for as.integer().
model_parameters <- function(vocabulary_size, context, d, n_layers, tied = TRUE) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Fit loss = floor + a * size^-alpha, by ordinary least squares of log(loss - floor) on log(size).
#'
#' Call stop() if any loss is at or below the floor.
#'
#' @param sizes A vector of n positive numbers, in any order, with at least two different values.
#' @param losses A vector of length n.
#' @param floor The loss that no size can beat. It is given, not fitted.
#' @return c(a, alpha), in that order. alpha is positive when the loss falls with size.
fit_power_law <- function(sizes, losses, floor = 0) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the size at which floor + a * size^-alpha equals the target.
#'
#' @param a,alpha Positive numbers.
#' @return One number, not rounded. If the target is at or below the floor, no size will do: return Inf.
size_for_loss <- function(target, a, alpha, floor = 0) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the model size N and the number of training tokens D that get the most out of a budget.
#'
#' They minimise a * N^-alpha + b * D^-beta, subject to 6 * N * D = compute.
#'
#' @param compute,a,alpha,b,beta Positive numbers. `compute` may be as large as 1e25.
#' @return c(N, D), in that order and not rounded, each right to within 0.1%.
split_budget <- function(compute, a, alpha, b, beta) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

# Question 1. A loss follows a power law with alpha = 0.25, above a floor of 2. At its present size, a model has a
# loss of 3. What is the loss of a model 16 times as large?
# Answer with a number, rounded to two decimals.
# YOUR CODE HERE
question_1 <- NA

# Question 2. You double the width d of a transformer, and its hidden size with it. What happens to the number of
# parameters in one layer?
#   (a) It about doubles.
#   (b) It stays about the same.
#   (c) It becomes about four times as large.
#   (d) It becomes about eight times as large.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 <- NA
