numerical_gradient <- function(loss, w, h = 1e-5) {
  apply(diag(h, length(w)), 1, function(e) loss(w + e) - loss(w - e)) / 2 / h
}

regression_gradient <- function(w, x, y) crossprod(x, x %*% w - y) * 2 / nrow(x)

descend <- function(gradient, start, rate, n_steps) {
  path <- rbind(start)
  while (nrow(path) <= n_steps) {
    start <- start - rate * gradient(start)
    path <- rbind(path, start)
  }
  path
}

best_rate <- function(loss, gradient, start, rates, n_steps) {
  names(rates) <- rates
  ends <- lapply(rates, function(rate) as.vector(tail(descend(gradient, start, rate, n_steps), 1)))
  rates[order(vapply(ends, loss, 0))][1]
}

adam <- function(gradient, start, rate, n_steps, beta1 = 0.9, beta2 = 0.999, eps = 1e-8) {
  m <- v <- t <- 0
  direction <- function(w) {
    g <- gradient(w)
    t <<- t + 1
    m <<- m + (1 - beta1) * (g - m)
    v <<- v + (1 - beta2) * (g * g - v)
    m / (1 - beta1^t) / (eps + sqrt(v / (1 - beta2^t)))
  }
  descend(direction, start, rate, n_steps)
}

question_1 <- 4.44
question_2 <- "c"
