# Backpropagation: the chain rule, run backwards through a network.
#
# A name such as d_h means the derivative of the loss with respect to h. It always has the dimensions of h.

#' Go forwards and backwards through the lecture's network.
#'
#' The hidden value h is w1 times x plus b1, the prediction y_hat is w2 times h, and the loss is the square of y_hat
#' minus y. There is no activation.
#'
#' @param x,y,w1,b1,w2 One number each.
#' @return A named list with exactly these names: h, y_hat, loss, d_y_hat, d_h, d_w2, d_w1 and d_b1.
tiny_network <- function(x, y, w1, b1, w2) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Go backwards through a linear layer: inputs %*% weights, with a bias added to each row.
#'
#' @param inputs An n x p matrix, with one example in each row. n may be 1.
#' @param weights A p x q matrix.
#' @param d_outputs An n x q matrix. Any division by n has been done already.
#' @return A list of three, in this order: d_inputs (n x p), d_weights (p x q) and d_bias (a vector of length q).
linear_backward <- function(inputs, weights, d_outputs) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Go backwards through h = ReLU(z).
#'
#' @param z What went into the ReLU, an n x q matrix. Where it is exactly 0, take the slope to be 0.
#' @param d_h An n x q matrix.
#' @return d_z, an n x q matrix.
relu_backward <- function(z, d_h) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the mean cross-entropy loss of the softmax of each row, and its gradient.
#'
#' Both must be right for large logits (1000 and more), also if a target's probability rounds to 0.
#'
#' @param logits An n x V matrix. n may be 1.
#' @param targets A vector of n ids, from 1 to V. They may repeat.
#' @return A list of two, in this order: the loss (a number, in natural logs) and d_logits (n x V).
#' @positions targets
loss_backward <- function(logits, targets) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the loss of a two-layer network, and its gradient for every parameter.
#'
#' The network is linear (w1, b1), then ReLU, then linear (w2, b2), which gives the logits. The loss is that of
#' loss_backward().
#'
#' @param inputs An n x p matrix.
#' @param targets A vector of n ids, from 1 to V.
#' @param params A named list of the matrices w1 (p x q) and w2 (q x V), and the vectors b1 (length q) and b2
#'   (length V).
#' @return A list of two, in this order: the loss, and a list of gradients with the names and dimensions of params.
#' @positions targets
backpropagate <- function(inputs, targets, params) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

# Question 1. In the network of `tiny_network`, let x = 3, y = 10, w1 = 1, b1 = 1 and w2 = 2. What is d_w1?
# Answer with a whole number.
# YOUR CODE HERE
question_1 <- NA

# Question 2. For one example, a hidden unit gets a sum of -2 before its ReLU. What gradient does that example give
# the weights into this unit?
#   (a) Zero.
#   (b) The same as without the ReLU.
#   (c) The same as without the ReLU, but with the other sign.
#   (d) The same as without the ReLU, but times -2.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 <- NA
