#' @mistake frequencies
#' @hint You have one frequency too many. The colon is worked out before a minus, so 0:n - 1 starts at -1.
#'   Write 0:(n - 1).
colon_before_minus <- function(d, base = 10000) {
  base^(-2 * (0:(d / 2) - 1) / d)
}

#' @mistake sinusoids
#' @hint Your sines and cosines have changed places. The formula's column 0 is R's column 1, so sines go in 1, 3, ...
sines_in_even_columns <- function(n, d, base = 10000) {
  sinusoids(n, d, base)[, seq_len(d) + c(1, -1), drop = FALSE]
}

#' @mistake add_positions
#' @hint Your positions are one too low. Position `start` is in row start + 1, and R silently skips a row 0.
start_as_a_row <- function(embeddings, start = 0) {
  n <- nrow(embeddings)
  embeddings + sinusoids(start + n, ncol(embeddings))[start:(start + n - 1), ]
}
