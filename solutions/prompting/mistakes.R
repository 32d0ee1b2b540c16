#' @mistake system_prompt
#' @hint You return several strings. paste() joins the entries of one vector only if you give it `collapse`.
not_collapsed <- function(labels, step_by_step = FALSE) {
  ending <- if (step_by_step) STEP_BY_STEP else ONE_WORD
  paste0("Classify the text as ", head(labels, -1), " or ", tail(labels, 1), ". ", ending)
}

#' @mistake build_messages
#' @hint Without examples your loop still runs, because 1:0 is c(1, 0). Loop over seq_along(examples).
one_to_zero <- function(system, examples, text) {
  build_messages(system, lapply(1:length(examples), function(i) examples[[i]]), text)
}

#' @mistake build_messages
#' @hint c(messages, message) adds the role and the content as two loose items. Wrap the message: list(message).
message_not_wrapped <- function(system, examples, text) {
  messages <- build_messages(system, examples, text)
  c(messages[1], unlist(messages[-1], recursive = FALSE))
}
