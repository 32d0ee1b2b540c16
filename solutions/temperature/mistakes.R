#' @mistake sample
#' @hint R draws without replacement unless told otherwise, and soon runs out of words. Add replace = TRUE.
without_replacement <- function(probs, temperature, n, rng) {
  set.seed(rng)
  sample.int(length(probs), n, prob = apply_temperature(probs, temperature))
}

#' @mistake sample
#' @hint You draw the probabilities themselves. Draw their positions, from seq_along(probs).
draws_the_probabilities <- function(probs, temperature, n, rng) {
  set.seed(rng)
  adjusted <- apply_temperature(probs, temperature)
  base::sample(adjusted, n, replace = TRUE, prob = adjusted)
}

#' @mistake sample
#' @hint All your draws are the same word, because you set the seed again before each. Call set.seed(rng) only once.
seed_inside_the_loop <- function(probs, temperature, n, rng) {
  rep(sample(probs, temperature, 1, rng), n)
}
