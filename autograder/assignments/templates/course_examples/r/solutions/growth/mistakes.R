#' @mistake growth_rates
#' @hint Divide each change by the earlier level, not by the later one.
later_level <- function(levels) diff(levels) / levels[-1]

#' @mistake growth_rates
#' @hint With one level, `1:(length(levels) - 1)` is `1:0`, which has two items. Use `seq_len`.
one_to_zero <- function(levels) sapply(1:(length(levels) - 1), function(i) levels[i + 1] / levels[max(i, 1)] - 1)
