#' @mistake activate
#' @hint pmax(0, z) takes its shape from the 0, so R drops the dimensions of z. Put z first: pmax(z, 0).
pmax_drops_dimensions <- function(z, name) {
  if (name == "relu") pmax(0, z) else activate(z, name)
}

#' @mistake activate
#' @hint max() gives one number for the whole of z. ReLU works on each entry, as pmax() does.
max_for_pmax <- function(z, name) {
  if (name == "relu") max(z, 0) else activate(z, name)
}

#' @mistake apply_layer
#' @hint You add the bias with +, and R recycles it down the columns. It belongs along each row: sweep(A, 2, b, "+").
bias_recycled <- function(inputs, layer) {
  activate(inputs %*% layer$weights + layer$bias, layer$activation)
}

#' @mistake collapse
#' @hint With one layer your loop still runs, because 2:1 counts down. Loop over layers[-1].
two_to_one <- function(layers) {
  collapse(lapply(c(1, 2:length(layers)), function(i) layers[[i]]))
}
