layer_parameters <- function(d, hidden) sum((c(rep(d, 5), hidden) + 1) * c(rep(d, 4), hidden, d), 4 * d)

model_parameters <- function(vocabulary_size, context, d, n_layers, tied = TRUE) {
  sum(rep(layer_parameters(d, 4 * d), n_layers)) + d * (context + 2 + vocabulary_size * (2 - tied))
}

fit_power_law <- function(sizes, losses, floor = 0) {
  stopifnot(min(losses) > floor)
  fit <- lm(y ~ x, data.frame(x = log(sizes), y = log(losses - floor)))
  list(a = exp(fit$coefficients[1]), alpha = -fit$coefficients["x"])
}

size_for_loss <- function(target, a, alpha, floor = 0) (max(target - floor, 0) / a)^(-1 / alpha)

split_budget <- function(compute, a, alpha, b, beta) {
  gap <- function(x) log(alpha * a) - alpha * x - log(beta * b) + beta * (log(compute / 6) - x)
  n <- exp(uniroot(gap, c(-100, 100), tol = 1e-10)$root)
  list(n, compute / 6 / n)
}

question_1 <- 2.5
question_2 <- "c"
