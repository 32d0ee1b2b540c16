by_row <- function(x, f) do.call(rbind, lapply(1:nrow(x), function(i) f(x[i, ])))

soft <- function(z) proportions(exp(z - max(z)))

embed <- function(token_ids, embedding) {
  d <- ncol(embedding)
  t(sapply(seq_along(token_ids), function(place) {
    angles <- (place - 1) / 10000^(seq(0, d - 2, 2) / d)
    embedding[token_ids[place], ] + c(rbind(sin(angles), cos(angles)))
  }))
}

layer_norm <- function(x) t(scale(t(x), scale = sqrt(apply(x, 1, var) * (1 - 1 / ncol(x)) + 1e-5)))

self_attention <- function(x, layer, n_heads) {
  q <- x %*% layer[["w_q"]]
  k <- x %*% layer[["w_k"]]
  v <- x %*% layer[["w_v"]]
  for (columns in split(1:ncol(x), rep(1:n_heads, each = ncol(x) / n_heads))) {
    for (i in 1:nrow(x)) {
      scores <- k[1:i, columns, drop = FALSE] %*% q[i, columns] / sqrt(length(columns))
      x[i, columns] <- t(soft(scores)) %*% v[1:i, columns, drop = FALSE]
    }
  }
  x %*% layer[["w_o"]]
}

feed_forward <- function(x, layer) with(layer, by_row(x, function(row) pmax(row %*% w_1 + b_1, 0) %*% w_2 + b_2))

transformer_layer <- function(x, layer, n_heads) {
  y <- x + (x |> layer_norm() |> self_attention(layer, n_heads))
  y + (y |> layer_norm() |> feed_forward(layer))
}

next_word_probabilities <- function(x, unembedding) by_row(layer_norm(x) %*% unembedding, soft)

forward <- function(token_ids, weights, n_heads) {
  step <- function(x, layer) transformer_layer(x, layer, n_heads)
  next_word_probabilities(Reduce(step, weights$layers, embed(token_ids, weights$embedding)), weights$unembedding)
}

question_1 <- 1.73
question_2 <- "b"
