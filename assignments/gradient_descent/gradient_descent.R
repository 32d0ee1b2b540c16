# Gradient descent: how a model finds good weights by walking downhill.
#
# A loss and a gradient are functions that take a vector of d weights. A loss gives one number, and a gradient
# gives a vector of d slopes.

#' Return the lecture's loss, which is lowest at w = 3. This function is given.
lecture_loss <- function(w) {
  sum((w - 3)^2)
}

#' Return the slope of lecture_loss(). This function is given.
lecture_gradient <- function(w) {
  2 * (w - 3)
}

#' Measure the slope of a loss by nudging one weight at a time, by h up and by h down.
#'
#' @param loss A function. Call it as loss(weights), with a vector of length d.
#' @param w A vector of d weights.
#' @param h The size of the nudge. It may be large.
#' @return A vector of length d: the central difference for each weight.
numerical_gradient <- function(loss, w, h = 1e-5) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the exact gradient of the mean squared error of a linear regression.
#'
#' @param w A vector of d coefficients.
#' @param x An n x d matrix of regressors. Add no intercept: if there is one, it is a column of x.
#' @param y A vector of n outcomes.
#' @return A vector of length d.
regression_gradient <- function(w, x, y) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Run gradient descent, and return every point that it visits.
#'
#' @param gradient A function. Call it as gradient(weights), with a vector of length d.
#' @param start A vector of d weights.
#' @param rate The learning rate.
#' @param n_steps 0 or more.
#' @return An (n_steps + 1) x d matrix, also if d is 1 or n_steps is 0. Row 1 is the start, and row t + 1 holds the
#'   weights after t steps.
descend <- function(gradient, start, rate, n_steps) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Run descend() from the same start with each rate, and return the rate whose last loss is lowest.
#'
#' A run that blows up ends with a loss of Inf or NaN, and never wins. At least one run does not blow up.
#'
#' @param loss,gradient Functions of a vector of d weights.
#' @param start,n_steps As in descend().
#' @param rates A vector of learning rates. Of rates with equal losses, the earliest wins.
#' @return One of the rates.
best_rate <- function(loss, gradient, start, rates, n_steps) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Run Adam as the handout defines it, and return every point that it visits.
#'
#' @param gradient,start,rate,n_steps As in descend(). Gradients may be zero, or as small as eps.
#' @param beta1 How much of the running mean of the gradient is kept at each step.
#' @param beta2 The same for the running mean of its square.
#' @param eps Added to the denominator, outside the square root.
#' @return A matrix, as in descend().
adam <- function(gradient, start, rate, n_steps, beta1 = 0.9, beta2 = 0.999, eps = 1e-8) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

# Question 1. The loss is the square of w - 3. You start at w = 7, with a rate of 0.2. What is w after two steps?
# Answer with a number, rounded to two decimals.
# YOUR CODE HERE
question_1 <- NA

# Question 2. With the same loss and start, you set the rate to 1. What does w do?
#   (a) It lands on 3 in one step, and stays there.
#   (b) It jumps from side to side, and gets closer to 3.
#   (c) It jumps between the same two values for ever.
#   (d) It jumps from side to side, and gets farther from 3.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 <- NA
