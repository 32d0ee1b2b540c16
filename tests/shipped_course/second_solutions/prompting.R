system_prompt <- function(labels, step_by_step = FALSE) {
  n <- length(labels)
  sprintf("Classify the text as %s or %s. %s", toString(labels[-n]), labels[n], ifelse(step_by_step, STEP_BY_STEP, ONE_WORD))
}

build_messages <- function(system, examples, text) {
  roles <- c("system", rep(c("user", "assistant"), length(examples)), "user")
  Map(function(role, content) c(role = role, content = content), roles, c(system, unlist(examples), text))
}

read_reply <- function(body) {
  reply <- ""
  done <- FALSE
  for (line in Filter(nzchar, unlist(strsplit(body, "\n", fixed = TRUE)))) {
    part <- from_json(line)
    if ("error" %in% names(part)) stop(part[["error"]], call. = FALSE)
    reply <- paste0(reply, part[["message"]][["content"]])
    done <- done || part[["done"]]
  }
  stopifnot(done)
  reply
}

parse_label <- function(reply, labels) {
  words <- c("", unlist(strsplit(tolower(reply), "[^a-z]+")))
  for (i in rev(seq_along(words))) if (words[i] %in% labels && words[i - 1] != "not") return(words[i])
}

classify <- function(messages, labels, model, send = post, attempts = 2) {
  if (attempts == 0) return(invisible())
  reply <- read_reply(send(list(stream = FALSE, model = model, options = c(temperature = 0L), messages = messages)))
  label <- parse_label(reply, labels)
  if (length(label)) return(label)
  messages[[length(messages) + 1]] <- list(content = reply, role = "assistant")
  messages[[length(messages) + 1]] <- c(role = "user", content = REMINDER)
  classify(messages, labels, model, send, attempts - 1)
}

question_1 <- 10
question_2 <- "a"
