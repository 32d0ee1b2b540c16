# Words as vectors: look them up, compare them, and find their neighbours.

#' Return the vector of each token. Call stop() if an id is below 1 or above V.
#'
#' @param table A V x d matrix. Row i is the vector of the token with id i.
#' @param token_ids A vector of n ids, at least one, in any order. They may repeat.
#' @return An n x d matrix, also if n is 1, in the order of token_ids.
#' @positions token_ids
look_up <- function(table, token_ids) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the cosine of two vectors.
#'
#' @param a,b Vectors of length d.
#' @return A number from -1 to 1, or 0 if either vector is all zeros. Vectors that are merely short get their
#'   true cosine.
cosine_similarity <- function(a, b) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Compare every row of one matrix with every row of another.
#'
#' @param left An n x d matrix.
#' @param right An m x d matrix.
#' @return An n x m matrix, also if n is 1. Entry [i, j] is the cosine of left[i, ] and right[j, ], or 0 if either is
#'   all zeros.
similarity_matrix <- function(left, right) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the words with the highest cosine to a word.
#'
#' @param table A V x d matrix without row names. Row i is the vector of words[i].
#' @param words A character vector of V different words.
#' @param word One of the words. It is never its own neighbour, but another word with the same vector is one.
#' @param top_n How many to return, 1 or more. If there are not that many other words, return them all.
#' @return A character vector, with the nearest word first. Words with equal cosines may come in any order.
nearest_neighbours <- function(table, words, word, top_n) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return one vector for a whole text: the mean of the vectors of its tokens.
#'
#' @param table,words As in nearest_neighbours().
#' @param tokens The text, a character vector, which may have length 0. A token counts as often as it occurs. Tokens
#'   that are not in `words` are left out.
#' @return A vector of length d. It is all zeros if no token is left, or if there was none.
embed_text <- function(table, words, tokens) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

# Question 1. What is the cosine of the vectors [1, 2, 2] and [0, 3, 4]?
# Answer with a number, rounded to two decimals.
# YOUR CODE HERE
question_1 <- NA

# Question 2. You multiply the vector of "queen" by 10. What happens to its cosine with "king"?
#   (a) It becomes ten times as large.
#   (b) It becomes ten times as small.
#   (c) It moves closer to 1.
#   (d) It stays as it was.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 <- NA
