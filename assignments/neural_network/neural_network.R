# A neural network from its parts: one-hot vectors, activations, layers and a stack of layers.

WORDS <- c("prices", "wages", "fell", "rose", "hooray", "alas")

#' Return the embedding and the layers of the handout's example. This function is given.
worker_model <- function() {
  hidden <- list(weights = rbind(c(1, 1), c(1, 1)), bias = c(0, -1), activation = "relu")
  output <- list(
    weights = rbind(c(0, 0, 0, 0, -2, 2), c(0, 0, 0, 0, 5, -5)),
    bias = c(0, 0, 0, 0, 2, 0),
    activation = "identity"
  )
  list(embedding = cbind(c(0, 1, 0, 1, 0, 0)), layers = list(hidden, output))
}

#' Return a one-hot row for each id. Call stop() if any id is below 1 or above V.
#'
#' @param ids A vector of n whole numbers, counted from 1. They may repeat, and n is at least 1.
#' @param vocabulary_size The number of words, V.
#' @return An n x V matrix of numbers, also if n is 1. Row i is 1 in column ids[i] and 0 elsewhere.
#' @positions ids
one_hot <- function(ids, vocabulary_size) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Apply an activation function to each entry of z.
#'
#' @param z A vector, a matrix or an array.
#' @param name "relu", "sigmoid" or "identity". Call stop() for any other name.
#' @return Numbers with the same dimensions as z.
activate <- function(z, name) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Send n examples through one layer.
#'
#' @param inputs An n x d_in matrix, with one example in each row.
#' @param layer A named list of weights (a d_in x d_out matrix), bias (a vector of length d_out) and activation
#'   (a name that activate() knows).
#' @return An n x d_out matrix.
apply_layer <- function(inputs, layer) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Send n examples through a stack of layers, first to last.
#'
#' @param inputs An n x d_in matrix.
#' @param layers A list of one or more layers as in apply_layer(). Each has its own activation, the last one too.
#' @return The output of the last layer: a matrix with one row for each example.
forward <- function(inputs, layers) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the one layer that does what the whole stack would do if it had no activations.
#'
#' @param layers A list of one or more layers as in apply_layer(). Their activations are ignored.
#' @return A layer: a named list of weights (d_in of the first layer x d_out of the last), bias (a vector) and
#'   activation, which is "identity".
collapse <- function(layers) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the id of the word with the highest score after each context.
#'
#' The network's input for one context is the vectors of its C words, laid end to end in their order.
#'
#' @param contexts An n x C matrix of ids, with one context in each row. C may be 1.
#' @param embedding A V x d matrix. Row i is the vector of word i, and d may be 1.
#' @param layers A stack that takes C times d inputs and gives V scores. The highest score is never tied.
#' @return A vector of n ids, counted from 1.
#' @positions contexts return
predict_next <- function(contexts, embedding, layers) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

# Question 1. A unit has the weights [2, -3], a bias of -1 and a ReLU. Its output goes to a second unit, with a
# weight of 4, a bias of 5 and no activation. What does the second unit give for the input [1, 2]?
# Answer with a whole number.
# YOUR CODE HERE
question_1 <- NA

# Question 2. You stack ten layers of the same width, with no activation between them. What can the stack compute?
#   (a) Any polynomial of the inputs, up to degree ten.
#   (b) Only what a single such layer can.
#   (c) Nearly any function, if the layers are wide enough.
#   (d) Any function that is made of ten straight pieces.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 <- NA
