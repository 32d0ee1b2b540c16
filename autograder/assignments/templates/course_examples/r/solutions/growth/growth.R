#' Return the growth from each level to the next, as a share of the earlier one.
#'
#' One level has no growth rates, so its answer is an empty vector.
growth_rates <- function(levels) {
  ### BEGIN SOLUTION
  diff(levels) / head(levels, -1)
  ### END SOLUTION
}

#' Return the position of the highest growth rate. Call `stop()` if there are fewer than two levels.
#'
#' @positions return
best_year <- function(levels) {
  ### BEGIN SOLUTION
  if (length(levels) < 2) stop("growth needs two levels")
  which.max(growth_rates(levels))
  ### END SOLUTION
}
