# Positional encoding: how a transformer tells "dog bites man" from "man bites dog".
#
# The position t and the pair k are numbers in a formula, and count from 0 as in the handout. So position t is in
# row t + 1, and pair k is in columns 2k + 1 and 2k + 2.

#' Return how fast each pair of columns turns, in radians for each position.
#'
#' @param d The number of columns; even, and 2 or more.
#' @param base A number above 1.
#' @return A vector of length d / 2: for k = 0, 1, ..., it holds 1 divided by `base` to the power 2k / d.
frequencies <- function(d, base = 10000) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the encodings of positions 0 to n - 1.
#'
#' @param n 1 or more.
#' @param d,base As in frequencies().
#' @return An n x d matrix, also if n is 1. Columns 1, 3, ... hold the sines of the position times each frequency,
#'   and columns 2, 4, ... hold the cosines.
sinusoids <- function(n, d, base = 10000) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the embeddings plus the encodings of their positions, with base 10000.
#'
#' @param embeddings An n x d matrix, with one word in each row; d is even.
#' @param start The position t of the first row, 0 or more. It is above 0 when the words continue an earlier text.
#' @return An n x d matrix.
add_positions <- function(embeddings, start = 0) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Summarise a sentence by one round of self-attention.
#'
#' The rows serve as queries, as keys and as values in scaled dot-product attention, with no causal mask. Scores stay
#' below 100.
#'
#' @param embeddings An n x d matrix; d is even.
#' @param use_positions If TRUE, first add the positions, from 0.
#' @return A vector of length d: the mean of the n rows that attention puts out.
sentence_vector <- function(embeddings, use_positions) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the matrix M that moves any encoding on by `offset` positions, with base 10000.
#'
#' For every row i, encodings[i, ] %*% M equals encodings[i + offset, ].
#'
#' @param offset A whole number; it may be 0 or negative.
#' @param d Even, and 2 or more.
#' @return A d x d matrix. It is zero except for one 2 x 2 block on the diagonal for each pair of columns.
shift_matrix <- function(offset, d) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

# Question 1. Take d = 4 and a base of 100. What is in column 2 of the encoding of position 5? Both count from 0,
# and angles are in radians.
# Answer with a number, rounded to two decimals.
# YOUR CODE HERE
question_1 <- NA

# Question 2. With no positions and no causal mask, attention reads "dog bites man" and then "man bites dog". What
# happens to the new vector of "dog"?
#   (a) It differs, since other words stand beside it.
#   (b) It trades values with the new vector of "man".
#   (c) It differs, since the weighted sum is taken in another order.
#   (d) It is the same in both sentences.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 <- NA
