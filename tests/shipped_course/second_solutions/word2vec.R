hidden_of <- function(context, w_in) Reduce(`+`, lapply(context, function(id) w_in[id, ])) / length(context)

cbow_forward <- function(context, w_in, w_out) {
  u <- hidden_of(context, w_in) %*% w_out
  exp(u - max(u)) / sum(exp(u - max(u)))
}

cbow_loss <- function(context, target, w_in, w_out) {
  u <- hidden_of(context, w_in) %*% w_out
  max(u) - u[1, target] + log(sum(exp(u - max(u))))
}

cbow_gradients <- function(context, target, w_in, w_out) {
  e <- as.vector(cbow_forward(context, w_in, w_out)) - (1:ncol(w_out) == target)
  for_in <- w_in * 0
  for (id in context) for_in[id, ] <- for_in[id, ] + w_out %*% e / length(context)
  list(for_in, hidden_of(context, w_in) %o% e)
}

negative_sampling_step <- function(contexts, candidates, w_in, w_out, rate) {
  new_in <- w_in
  new_out <- w_out
  for (b in 1:nrow(contexts)) {
    h <- colMeans(w_in[contexts[b, ], , drop = FALSE])
    back <- 0
    for (k in 1:ncol(candidates)) {
      id <- candidates[b, k]
      e <- 1 / (1 + exp(-sum(h * w_out[, id]))) - (k == 1)
      new_out[, id] <- new_out[, id] - rate * e * h
      back <- back + e * w_out[, id]
    }
    for (id in contexts[b, ]) new_in[id, ] <- new_in[id, ] - rate * back
  }
  list(new_in, new_out)
}

train <- function(tokens, vocab_size, dim, epochs, rng) {
  set.seed(rng)
  both <- list(replicate(dim, runif(vocab_size, -START_SPREAD, START_SPREAD)), array(0, c(dim, vocab_size)))
  batches <- do.call(c, replicate(epochs, make_batches(tokens), simplify = FALSE))
  rates <- seq(START_RATE, 0, length.out = length(batches))
  for (i in 1:length(batches)) {
    both <- negative_sampling_step(batches[[i]]$contexts, batches[[i]]$candidates, both[[1]], both[[2]], rates[i])
  }
  both[[1]]
}

analogy <- function(vectors, words, a, b, c, top_n = 5, exclude_inputs = FALSE) {
  unit <- function(v) v / sqrt(sum(v * v))
  of <- function(word) unit(vectors[words == word, ])
  query <- of(a) - of(b) + of(c)
  cosines <- sapply(words, function(word) sum(of(word) * query))
  if (exclude_inputs) cosines <- cosines[!words %in% c(a, b, c)]
  names(sort(-cosines))[1:min(top_n, length(cosines))]
}

question_1 <- 0.73
question_2 <- "d"
