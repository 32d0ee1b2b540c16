#' @mistake model_parameters
#' @hint Without layers you still count two, because 1:0 is c(1, 0). Multiply by n_layers, or loop over
#'   seq_len(n_layers).
one_to_zero <- function(vocabulary_size, context, d, n_layers, tied = TRUE) {
  model_parameters(vocabulary_size, context, d, length(1:n_layers), tied)
}

#' @mistake model_parameters
#' @hint R's integers end near 2 billion, and as.integer() makes a larger count NA. Leave it an ordinary number.
integer_overflow <- function(vocabulary_size, context, d, n_layers, tied = TRUE) {
  as.integer(model_parameters(vocabulary_size, context, d, n_layers, tied))
}
