#' @mistake cbow_forward
#' @hint With one context word, w_in[context, ] is a vector, because R drops a dimension. Index with drop = FALSE.
dropped_dimension <- function(context, w_in, w_out) {
  cbow_forward(1, rbind(colMeans(w_in[context, ])), w_out)
}

#' @mistake cbow_gradients
#' @hint You add a vector to several rows at once, and R recycles it down the columns. Add it to one row at a time.
recycled <- function(context, target, w_in, w_out) {
  gradients <- cbow_gradients(context, target, w_in, w_out)
  for_w_in <- 0 * w_in
  for_w_in[context, ] <- for_w_in[context, ] + colSums(gradients[[1]]) / length(context)
  list(for_w_in, gradients[[2]])
}

#' @mistake analogy
#' @hint Your answer ends in NA, because x[1:top_n] reads past the end of a short vector. Use head(x, top_n).
past_the_end <- function(vectors, words, a, b, c, top_n = 5, exclude_inputs = FALSE) {
  analogy(vectors, words, a, b, c, top_n, exclude_inputs)[1:top_n]
}
