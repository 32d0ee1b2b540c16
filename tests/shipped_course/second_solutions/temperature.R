apply_temperature <- function(probs, temperature) {
  stopifnot(temperature > 0)
  prop.table(as.table((probs / max(probs))^(1 / temperature)))
}

sample <- function(probs, temperature, n, rng) {
  set.seed(rng)
  ends <- cumsum(apply_temperature(probs, temperature))
  sapply(runif(n), function(u) which(u <= ends)[1])
}

question_1 <- 0.67
question_2 <- "b"
question_3 <- "d"
