# Softmax, cross-entropy and perplexity: how a language model's predictions are scored.

#' Turn logits into probabilities, over the last dimension.
#'
#' The answer must be right for logits near 1000, where exp() overflows. That holds too if only some logits are
#' that large, or only some rows.
#'
#' @param logits For V words: a vector of length V, an n x V matrix, or a batch x n x V array.
#' @return Probabilities with the same dimensions, which sum to 1 along the last: each row of a matrix does.
softmax <- function(logits) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the loss of one prediction, with the natural logarithm.
#'
#' @param y_true The true distribution, a vector of length V. It may be soft, such as c(0.5, 0.5, 0).
#' @param y_pred The predicted distribution, a vector of length V. These are probabilities, not logits.
#'   It may be 0 where y_true is 0: count 0 * log(0) as 0.
#' @return One number.
cross_entropy <- function(y_true, y_pred) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the average cross-entropy of n predictions.
#'
#' The answer must be right for large logits (near 1000), even where the target's logit is so far below another
#' that its probability rounds to 0.
#'
#' @param logits An n x V matrix, with one prediction in each row. n may be 1.
#' @param targets A vector of length n: the column of the right word in each row, from 1 to V.
#' @return One number.
#' @positions targets
mean_loss <- function(logits, targets) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return e to the power of the mean loss.
#'
#' @param logits,targets As in mean_loss().
#' @return One number.
#' @positions targets
perplexity <- function(logits, targets) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

# YOUR CODE HERE, if you need any

# Question 1. A model gives "R" 0.25, "Python" 0.6 and "Stata" 0.15. The true word is "R". What is the loss?
# Answer with a number, rounded to two decimals.
# YOUR CODE HERE
question_1 <- NA

# Question 2. You add 5 to every logit. What happens to the probabilities that softmax gives?
#   (a) The largest grows, and the others shrink.
#   (b) They move closer to each other.
#   (c) They stay as they were.
#   (d) They all grow by the same factor.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 <- NA

# Question 3. One model has a perplexity of 20, and another of 40, on the same text. How do their mean losses
# compare?
#   (a) The second is about 0.69 higher.
#   (b) The second is twice as high.
#   (c) The second is 20 higher.
#   (d) The second is about 0.69 lower.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_3 <- NA
