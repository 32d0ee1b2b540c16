# Word2Vec: learn a vector for every word by guessing words from their neighbours.
#
# V is the size of the vocabulary and N the length of a word vector. Word ids count from 1.
# w_in is a V x N matrix, with one row for each word. w_out is an N x V matrix, with one column for each word.

# The defaults of the R package word2vec.
WINDOW <- 5
NEGATIVES <- 5
SUBSAMPLING <- 0.001
START_RATE <- 0.05

BATCH_SIZE <- 256
START_SPREAD <- 0.005

#' Return the probability of each word, given its context.
#'
#' The answer must also be right when the scores are near 1000, near -1000, or some of each.
#'
#' @param context A vector of one or more word ids. An id that occurs twice counts twice in the mean.
#' @return A vector of V probabilities.
#' @positions context
cbow_forward <- function(context, w_in, w_out) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return minus the natural log of the probability of the target.
#'
#' The answer must also be right when scores lie thousands apart, so that this probability is rounded to 0.
#'
#' @param context As in cbow_forward().
#' @param target One word id.
#' @return One number.
#' @positions context target
cbow_loss <- function(context, target, w_in, w_out) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the exact gradients of cbow_loss().
#'
#' @param context,target As in cbow_loss(). Ids may repeat in the context, and the target may be one of them.
#' @return A list of two matrices, in this order: V x N for w_in, and N x V for w_out. Rows of words outside the
#'   context are zero in the first.
#' @positions context target
cbow_gradients <- function(context, target, w_in, w_out) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Cut a text into shuffled training examples for one epoch. This function is given.
#'
#' It draws from R's own random numbers, so every call gives other batches.
#'
#' @param tokens The text, a vector of word ids.
#' @return A list of batches. Each is a list of `contexts` and `candidates`, ready for negative_sampling_step().
make_batches <- function(tokens) {
  counts <- tabulate(tokens)
  # Frequent words such as "the" say little about their neighbours, so most of them are dropped.
  rarity <- SUBSAMPLING * length(tokens) / counts[tokens]
  kept <- tokens[runif(length(tokens)) < sqrt(rarity) + rarity]
  positions <- WINDOW + sample.int(max(length(kept) - 2 * WINDOW, 0))

  # The power 0.75 draws rare words a little more often than the text has them.
  negatives <- sample.int(length(counts), length(positions) * NEGATIVES, replace = TRUE, prob = counts^0.75)
  candidates <- matrix(c(kept[positions], negatives), ncol = 1 + NEGATIVES)

  lapply(seq_len(ceiling(length(positions) / BATCH_SIZE)), function(number) {
    rows <- seq((number - 1) * BATCH_SIZE + 1, min(number * BATCH_SIZE, length(positions)))
    # A window of random width makes near words count for more than far ones.
    distances <- seq_len(sample.int(WINDOW, 1))
    around <- outer(positions[rows], c(-rev(distances), distances), "+")
    list(contexts = matrix(kept[around], length(rows)), candidates = candidates[rows, , drop = FALSE])
  })
}

#' Add changes to rows of a matrix, and count an id that repeats each time. This function is given.
#'
#' @param ids A vector of row numbers.
#' @param changes A matrix with one row for each id.
#' @return The new matrix.
add_to_rows <- function(matrix, ids, changes) {
  rows <- unique(ids)
  matrix[rows, ] <- matrix[rows, ] + rowsum(changes, ids, reorder = FALSE)
  matrix
}

#' Learn from a batch of B examples.
#'
#' Work out every example's changes from the weights as they came in, then add all of them up. An id may repeat
#' anywhere, and counts each time. Each context word gets the whole gradient for the hidden vector, not divided by C.
#' A loop over the examples is fast enough for the checks.
#'
#' @param contexts A B x C matrix: row b holds the ids of the context of example b. B and C may be 1.
#' @param candidates A B x K matrix of ids: column 1 is the true target, the others are random words. K may be 1.
#' @param rate The learning rate.
#' @return A list of two matrices, in this order: the new w_in and the new w_out.
#' @positions contexts candidates
negative_sampling_step <- function(contexts, candidates, w_in, w_out, rate) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Learn word vectors from a text.
#'
#' The checks look at what the vectors have learned, not at how: the handout's recipe is one way.
#'
#' @param tokens The text, a vector of ids from 1 to vocab_size. Some ids may never occur.
#' @param vocab_size,dim V and N.
#' @param epochs How many times to go through the text.
#' @param rng A whole number, the seed. Call set.seed(rng) once, before you draw anything.
#' @return w_in, a vocab_size x dim matrix.
#' @positions tokens
train <- function(tokens, vocab_size, dim, epochs, rng) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the words nearest by cosine to a - b + c.
#'
#' @param vectors A V x N matrix without row names. Row i belongs to words[i], and no row is zero.
#' @param words A character vector of length V.
#' @param a,b,c Three of the words, which need not differ. Scale their vectors to length one before you combine them.
#' @param top_n How many words to return. If there are fewer to choose from, return all of them.
#' @param exclude_inputs If TRUE, leave out a, b and c, and still return top_n words.
#' @return A character vector, with the nearest word first.
analogy <- function(vectors, words, a, b, c, top_n = 5, exclude_inputs = FALSE) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

# Question 1. The two words of a context have the rows [1, 0] and [3, 2] in w_in. There are only two words to
# predict, with the columns [1, 0] and [0, 1] in w_out. What is the probability of the first?
# Answer with a number, rounded to two decimals.
# YOUR CODE HERE
question_1 <- NA

# Question 2. In a large text, "rose" and "fell" occur among the same words, but never near each other. What does
# CBOW make of their vectors?
#   (a) They point in opposite directions, since the words are opposites.
#   (b) They are unrelated, since the words never occur together.
#   (c) They stay near zero, since their updates cancel out.
#   (d) They are alike, since the words have the same neighbours.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 <- NA
