#' @mistake look_up
#' @hint With one id your answer is a vector, because R drops a dimension. Index with drop = FALSE.
dropped_dimension <- function(table, token_ids) {
  drop(look_up(table, token_ids))
}

#' @mistake look_up
#' @hint An id below 1 gets through: R skips row 0, and a negative id leaves a row out. Call stop() yourself.
low_ids_not_checked <- function(table, token_ids) {
  table[token_ids, , drop = FALSE]
}

#' @mistake nearest_neighbours
#' @hint Your answer ends in NA, because x[1:top_n] reads past the end of a short vector. Use head(x, top_n).
past_the_end <- function(table, words, word, top_n) {
  nearest_neighbours(table, words, word, top_n)[1:top_n]
}

#' @mistake embed_text
#' @hint `words %in% tokens` finds each word once, however often it occurs. match() gives a row for every token.
repeats_count_once <- function(table, words, tokens) {
  embed_text(table, words, unique(tokens))
}
