# Temperature and sampling: how a language model picks its next word.

#' Return the probabilities, made sharper or flatter by the temperature.
#'
#' Call stop() unless the temperature is greater than 0.
#'
#' @param probs A vector of V probabilities that sum to 1. A probability of 0 must stay 0.
#' @param temperature A number. The answer must be right for one as low as 1e-4 (0.0001), also where the two
#'   likeliest words are nearly tied.
#' @return A vector of V probabilities that sum to 1.
apply_temperature <- function(probs, temperature) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Draw n words, independently of each other, from the probabilities at this temperature.
#'
#' This function hides R's own sample(), so in here that name means this function. To reach R's, write sample.int()
#' or base::sample().
#'
#' @param probs A vector of V probabilities that sum to 1, before the temperature is applied.
#' @param temperature A number greater than 0.
#' @param n How many words to draw. It may be larger than V.
#' @param rng A whole number, the seed. Call set.seed(rng) once, before you draw.
#' @return A vector of length n: the positions of the words, from 1 to V, in the order they were drawn.
#' @positions return
sample <- function(probs, temperature, n, rng) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

# Question 1. Two words have the probabilities 0.8 and 0.2. What is the probability of the first at temperature 2?
# Answer with a number, rounded to two decimals.
# YOUR CODE HERE
question_1 <- NA

# Question 2. You raise the temperature from 1 to 5. What happens to the likeliest word?
#   (a) It becomes likelier still.
#   (b) It becomes less likely, but stays the likeliest.
#   (c) It becomes less likely than the runner-up.
#   (d) Its probability stays the same, and only the draws vary more.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 <- NA

# Question 3. A model gives 0.6 to a wrong answer and 0.4 to the right one. How often is it right at a temperature
# near 0?
#   (a) Nearly always.
#   (b) About half the time.
#   (c) About four times in ten.
#   (d) Almost never.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_3 <- NA
