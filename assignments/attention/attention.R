# Scaled dot-product attention: how a word decides which other words to look at.

#' Return how well each query matches each key.
#'
#' @param queries An n x d matrix, with one query in each row. n and d may be 1.
#' @param keys An m x d matrix, with one key in each row. m need not equal n.
#' @return An n x m matrix. Entry [i, j] is the dot product of query i and key j, divided by the square root of d.
attention_scores <- function(queries, keys) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the share of its attention that each query gives to each key.
#'
#' The answer must be right for large scores (1000 and more), where exp() overflows. That holds too if only some
#' scores are large, or only some rows, and with or without `causal`.
#'
#' @param queries An n x d matrix.
#' @param keys An m x d matrix.
#' @param causal If TRUE, query i sees only keys 1 to i, and later keys get weight 0. It is TRUE only where n equals m.
#' @return An n x m matrix, also if n is 1. Row i is the softmax of the scores of the keys that query i sees, so it
#'   sums to 1.
attention_weights <- function(queries, keys, causal = FALSE) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return, for each query, the average of the values under its attention weights.
#'
#' @param queries An n x d matrix.
#' @param keys An m x d matrix.
#' @param values An m x d_v matrix, with one row for each key. d_v need not equal d.
#' @param causal As in attention_weights().
#' @return An n x d_v matrix. Row i is the new vector of the word that asked query i.
attention <- function(queries, keys, values, causal = FALSE) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

# Question 1. The query is [2, 0, 0, 2], and the two keys are [1, 0, 0, 1] and [1, 1, 1, 0]. What weight does the
# first key get?
# Answer with a number, rounded to two decimals.
# YOUR CODE HERE
question_1 <- NA

# Question 2. You change the value of one word, but no query and no key. What changes?
#   (a) The weights, but not the new vectors.
#   (b) The new vectors, but not the weights.
#   (c) Both the weights and the new vectors.
#   (d) Neither the weights nor the new vectors.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 <- NA

# Question 3. With causal = TRUE, what is the new vector of the first word of a sentence?
#   (a) All zeros, since no word comes before it.
#   (b) The plain mean of all the values.
#   (c) Its own value.
#   (d) Its own query.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_3 <- NA
