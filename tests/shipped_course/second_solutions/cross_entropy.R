softmax <- function(logits) {
  one <- function(z) prop.table(exp(z - max(z)))
  k <- length(dim(logits))
  if (k == 0) one(logits) else aperm(apply(logits, 1:(k - 1), one), c(2:k, 1))
}

cross_entropy <- function(y_true, y_pred) -y_true %*% ifelse(y_true == 0, 0, log(y_pred))

mean_loss <- function(logits, targets) {
  total <- 0
  for (i in 1:nrow(logits)) {
    z <- logits[i, ]
    total <- total + max(z) + log(sum(exp(z - max(z)))) - z[targets[i]]
  }
  c(loss = total / nrow(logits))
}

perplexity <- function(logits, targets) exp(1)^mean_loss(logits, targets)

question_1 <- 1.39
question_2 <- "c"
question_3 <- "a"
