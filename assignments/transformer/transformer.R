# A transformer's forward pass: from token ids to the probabilities of the next word.
#
# n is the number of tokens, d the width of the model, f the width inside the feed-forward network, and V the size
# of the vocabulary. Every function returns a matrix, also if n is 1. Every matrix of weights is applied as x %*% w.

#' Return the handout's untrained weights, with V = 1000, d = 4, f = 8 and two layers. This function is given.
small_model <- function() {
  numbers <- file("data/small_model.txt", "r")
  on.exit(close(numbers))
  read_vector <- function(size) scan(numbers, n = size, quiet = TRUE)
  read_matrix <- function(rows, columns) matrix(read_vector(rows * columns), rows, columns, byrow = TRUE)
  read_layer <- function() {
    list(
      w_q = read_matrix(4, 4), w_k = read_matrix(4, 4), w_v = read_matrix(4, 4), w_o = read_matrix(4, 4),
      w_1 = read_matrix(4, 8), b_1 = read_vector(8), w_2 = read_matrix(8, 4), b_2 = read_vector(4)
    )
  }
  list(embedding = read_matrix(1000, 4), layers = list(read_layer(), read_layer()), unembedding = read_matrix(4, 1000))
}

#' Return each token's row of the embedding, not scaled, plus the sinusoids of its position.
#'
#' In the handout's formula, t and i count from 0: row 1 has t = 0, and column 1 has i = 0 and holds a sine.
#'
#' @param token_ids A vector of one or more ids, from 1 to V. They may repeat.
#' @param embedding A V x d matrix, with d even.
#' @return An n x d matrix.
#' @positions token_ids
embed <- function(token_ids, embedding) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Standardise each row: subtract its mean, then divide by sqrt(variance + 1e-5).
#'
#' The variance divides by d, not by d - 1 as var() does. Rows may vary very little; a constant row becomes zeros.
#'
#' @param x An n x d matrix.
#' @return An n x d matrix.
layer_norm <- function(x) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return causal multi-head attention, with no layer norm and no residual.
#'
#' A token attends to itself and to earlier tokens only. The answer must also be right when scores are in the
#' millions, positive or negative.
#'
#' @param x An n x d matrix.
#' @param layer A named list that holds w_q, w_k, w_v and w_o, each d x d.
#' @param n_heads It divides d. A head is a run of d / n_heads adjacent columns, which may be just one.
#' @return An n x d matrix.
self_attention <- function(x, layer, n_heads) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Send each row through two linear maps with a ReLU between them, with no layer norm and no residual.
#'
#' @param x An n x d matrix.
#' @param layer A named list that holds the matrices w_1 (d x f) and w_2 (f x d), and the vectors b_1 (length f)
#'   and b_2 (length d).
#' @return An n x d matrix.
feed_forward <- function(x, layer) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Add attention to x, then add the feed-forward network to the result.
#'
#' Each of the two reads a layer-normed copy of its input.
#'
#' @param x An n x d matrix.
#' @param layer A named list that holds the weights of both.
#' @param n_heads As in self_attention().
#' @return An n x d matrix.
transformer_layer <- function(x, layer, n_heads) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Turn the last layer's output into probabilities: layer norm, unembedding, softmax.
#'
#' @param x An n x d matrix.
#' @param unembedding A d x V matrix.
#' @return An n x V matrix. Each row sums to one, also when the scores are in the thousands.
next_word_probabilities <- function(x, unembedding) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Run the whole model. Round nothing on the way: a check nudges the weights, to see that the model could be trained.
#'
#' @param token_ids A vector of one or more ids, from 1 to V.
#' @param weights A named list of embedding (V x d), unembedding (d x V) and layers. That is a list of any length,
#'   with one named list for each layer, first to last.
#' @param n_heads As in self_attention().
#' @return An n x V matrix of probabilities. Each row is for the word that follows that token.
#' @positions token_ids
forward <- function(token_ids, weights, n_heads) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

# YOUR CODE HERE, if you need any

# Question 1. Layer norm is applied to the row [1, 1, 1, 5]. What does the 5 become?
# Answer with a number, rounded to two decimals.
# YOUR CODE HERE
question_1 <- NA

# Question 2. You replace the third of five tokens, and run `forward` again. Which rows of the result can change?
#   (a) Only the third.
#   (b) The third, fourth and fifth.
#   (c) The first, second and third.
#   (d) All five.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 <- NA
