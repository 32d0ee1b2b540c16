tiny_network <- function(x, y, w1, b1, w2) {
  h <- b1 + x * w1
  e <- h * w2 - y
  c(loss = e * e, h = h, y_hat = e + y, 2 * e * c(d_y_hat = 1, d_h = w2, d_b1 = w2, d_w1 = w2 * x, d_w2 = h))
}

linear_backward <- function(inputs, weights, d_outputs) {
  list(tcrossprod(d_outputs, weights), crossprod(inputs, d_outputs), rep(1, nrow(inputs)) %*% d_outputs)
}

relu_backward <- function(z, d_h) replace(d_h, z <= 0, 0)

loss_backward <- function(logits, targets) {
  n <- nrow(logits)
  loss <- 0
  for (i in 1:n) {
    u <- logits[i, ] - max(logits[i, ])
    loss <- loss + (log(sum(exp(u))) - u[targets[i]]) / n
    logits[i, ] <- (exp(u) / sum(exp(u)) - (seq_along(u) == targets[i])) / n
  }
  list(loss, logits)
}

backpropagate <- function(inputs, targets, params) {
  z <- t(t(inputs %*% params$w1) + params$b1)
  h <- z * (z > 0)
  result <- loss_backward(t(t(h %*% params$w2) + params$b2), targets)
  second <- linear_backward(h, params$w2, result[[2]])
  first <- linear_backward(inputs, params$w1, relu_backward(z, second[[1]]))
  list(result[[1]], setNames(c(second[2:3], first[2:3]), c("w2", "b2", "w1", "b1")))
}

question_1 <- -24
question_2 <- "a"
