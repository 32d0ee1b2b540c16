# Words as vectors: look them up, compare them, and find their neighbours.

#' Return the vector of each token. Call stop() if an id is below 1 or above V.
#'
#' @param table A V x d matrix. Row i is the vector of the token with id i.
#' @param token_ids A vector of n ids, at least one, in any order. They may repeat.
#' @return An n x d matrix, also if n is 1, in the order of token_ids.
#' @positions token_ids
look_up <- function(table, token_ids) {
  ### BEGIN SOLUTION
  if (any(token_ids < 1 | token_ids > nrow(table))) {
    stop("A token id is not in the table.")
  }
  table[token_ids, , drop = FALSE]
  ### END SOLUTION
}

#' Return the cosine of two vectors.
#'
#' @param a,b Vectors of length d.
#' @return A number from -1 to 1, or 0 if either vector is all zeros. Vectors that are merely short get their
#'   true cosine.
cosine_similarity <- function(a, b) {
  ### BEGIN SOLUTION
  both_lengths <- sqrt(sum(a^2)) * sqrt(sum(b^2))
  if (both_lengths == 0) 0 else sum(a * b) / both_lengths
  ### END SOLUTION
}

#' Compare every row of one matrix with every row of another.
#'
#' @param left An n x d matrix.
#' @param right An m x d matrix.
#' @return An n x m matrix, also if n is 1. Entry [i, j] is the cosine of left[i, ] and right[j, ], or 0 if either is
#'   all zeros.
similarity_matrix <- function(left, right) {
  ### BEGIN SOLUTION
  cosines <- matrix(0, nrow(left), nrow(right))
  for (i in seq_len(nrow(left))) {
    cosines[i, ] <- apply(right, 1, cosine_similarity, left[i, ])
  }
  cosines
  ### END SOLUTION
}

#' Return the words with the highest cosine to a word.
#'
#' @param table A V x d matrix without row names. Row i is the vector of words[i].
#' @param words A character vector of V different words.
#' @param word One of the words. It is never its own neighbour, but another word with the same vector is one.
#' @param top_n How many to return, 1 or more. If there are not that many other words, return them all.
#' @return A character vector, with the nearest word first. Words with equal cosines may come in any order.
nearest_neighbours <- function(table, words, word, top_n) {
  ### BEGIN SOLUTION
  cosines <- apply(table, 1, cosine_similarity, table[match(word, words), ])
  head(setdiff(words[order(cosines, decreasing = TRUE)], word), top_n)
  ### END SOLUTION
}

#' Return one vector for a whole text: the mean of the vectors of its tokens.
#'
#' @param table,words As in nearest_neighbours().
#' @param tokens The text, a character vector, which may have length 0. A token counts as often as it occurs. Tokens
#'   that are not in `words` are left out.
#' @return A vector of length d. It is all zeros if no token is left, or if there was none.
embed_text <- function(table, words, tokens) {
  ### BEGIN SOLUTION
  token_ids <- match(tokens[tokens %in% words], words)
  if (length(token_ids) == 0) numeric(ncol(table)) else colMeans(table[token_ids, , drop = FALSE])
  ### END SOLUTION
}

# Question 1. What is the cosine of the vectors [1, 2, 2] and [0, 3, 4]?
# Answer with a number, rounded to two decimals.
### BEGIN SOLUTION
question_1 <- 0.93
### END SOLUTION

# Question 2. You multiply the vector of "queen" by 10. What happens to its cosine with "king"?
#   (a) It becomes ten times as large.
#   (b) It becomes ten times as small.
#   (c) It moves closer to 1.
#   (d) It stays as it was.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_2 <- "d"
### END SOLUTION
