one_hot <- function(ids, vocabulary_size) {
  stopifnot(ids >= 1, ids <= vocabulary_size)
  outer(ids, 1:vocabulary_size, "==") + 0L
}

activate <- function(z, name) {
  name <- match.arg(name, c("relu", "sigmoid", "identity"))
  list(relu = z * (z > 0), sigmoid = (1 + tanh(z / 2)) / 2, identity = z)[[name]]
}

apply_layer <- function(inputs, layer) activate(cbind(inputs, 1) %*% rbind(layer$weights, layer$bias), layer$activation)

forward <- function(inputs, layers) Reduce(apply_layer, layers, inputs)

collapse <- function(layers) {
  merge <- function(a, b) list(bias = a$bias %*% b$weights + b$bias, weights = a$weights %*% b$weights)
  modifyList(Reduce(merge, layers), list(activation = "identity"))
}

predict_next <- function(contexts, embedding, layers) {
  apply(contexts, 1, function(ids) max.col(forward(t(c(t(embedding[ids, ]))), layers), "first"))
}

question_1 <- 5
question_2 <- "b"
