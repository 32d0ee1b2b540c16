# A client that has a local language model classify texts, through Ollama's chat API.
#
# Base R can neither read JSON nor send a request, so from_json(), to_json() and post() are given, at the end.

OLLAMA <- "http://localhost:11434"
ONE_WORD <- "Answer with one word."
STEP_BY_STEP <- "Reason step by step, then end with your answer."
REMINDER <- "That is not one of the labels. Answer with one of them."

#' Return the instruction for the model.
#'
#' For the labels up, down and flat it is exactly "Classify the text as up, down or flat. Answer with one word."
#' For two it is "... as up or down. ...".
#'
#' @param labels A character vector of two or more labels.
#' @param step_by_step If TRUE, STEP_BY_STEP takes the place of ONE_WORD.
#' @return One string.
system_prompt <- function(labels, step_by_step = FALSE) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return a conversation.
#'
#' First comes `system`, with the role "system". Then each example, in order, as a "user" message and an "assistant"
#' message. Last comes `text`, from the "user".
#'
#' @param system,text One string each.
#' @param examples A list, which may be empty. Each example is a character vector: c(a text, its label).
#' @return A list of messages, without names. Each message is list(role = ..., content = ...).
build_messages <- function(system, examples, text) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the model's words from the body of Ollama's answer, exactly as they are, spaces included.
#'
#' Read each line with from_json(). Join the $message$content of all of them, and ignore the rest, such as "thinking".
#' If any has an $error, call stop() with Ollama's text in your message. Also call stop() if none has $done set to
#' TRUE, because the answer was then cut off.
#'
#' @param body One string, with one JSON object on each line: one line, or many if it was streamed. Lines end in
#'   "\n", and some may be blank.
#' @return One string.
read_reply <- function(body) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Return the label that the reply settles on.
#'
#' A word of the reply is a run of the letters a to z, in upper or lower case, so "**Positive.**" holds "positive" but
#' "positively" does not. A label straight after the word "not" does not count. Of the labels that count, take the
#' last: a model that reasons aloud ends with its conclusion.
#'
#' @param reply One string, which may be empty.
#' @param labels A character vector. Each label is one word in lower case.
#' @return One label, or NULL if there is none.
parse_label <- function(reply, labels) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Ask the model for a label.
#'
#' A request is a named list of model, messages, stream (FALSE) and options (list(temperature = 0)), and nothing else.
#' A model remembers nothing, so after a reply without a label, send the whole conversation so far, plus that reply
#' from the "assistant", plus REMINDER from the "user". Stop at the first label. Let errors from read_reply() through.
#'
#' @param messages A conversation, as from build_messages().
#' @param labels As in parse_label().
#' @param model The name of the model.
#' @param send A function. send(request) returns the body of Ollama's answer.
#' @param attempts The most requests that you may send.
#' @return One label, or NULL if the model gives none.
classify <- function(messages, labels, model, send = post, attempts = 2) {
  # YOUR CODE HERE
  .NotYetImplemented()
}

#' Read one JSON value. An object becomes a named list, and an array a list. This function is given.
from_json <- function(text) {
  pattern <- r"-("(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s\[\]{}:,"]+)-"
  tokens <- regmatches(text, gregexpr(pattern, text, perl = TRUE))[[1]]
  used <- 0
  read_string <- function(token) {
    string <- substr(token, 2, nchar(token) - 1)
    escapes <- gregexpr(r"((?:\\u[0-9a-fA-F]{4})+|\\.)", string, perl = TRUE)
    short <- c(n = "\n", t = "\t", r = "\r", b = "\b", f = "\f", "/" = "/", "\\" = "\\", '"' = '"')
    regmatches(string, escapes) <- list(vapply(regmatches(string, escapes)[[1]], function(escape) {
      if (nchar(escape) == 2) {
        return(short[[substring(escape, 2)]])
      }
      intToUtf8(strtoi(strsplit(escape, "\\u", fixed = TRUE)[[1]][-1], 16), allow_surrogate_pairs = TRUE)
    }, ""))
    string
  }
  read_items <- function(closing) {
    items <- list()
    while (!identical(tokens[used + 1], closing)) items <- c(items, list(read_value()))
    used <<- used + 1
    items
  }
  read_value <- function() {
    used <<- used + 1
    token <- tokens[used]
    if (grepl('^"', token)) return(read_string(token))
    if (grepl("^-?[0-9]", token)) return(as.numeric(token))
    switch(token,
      "{" = {
        items <- read_items("}")
        is_key <- seq_along(items) %% 2 == 1
        setNames(items[!is_key], unlist(items[is_key]))
      },
      "[" = read_items("]"),
      true = TRUE,
      false = FALSE,
      null = NULL,
      stop("This is not JSON: ", text)
    )
  }
  if (length(text) != 1) stop("from_json() reads one string at a time.")
  value <- read_value()
  if (used < length(tokens)) stop("from_json() reads one JSON value, but this text holds more.")
  value
}

#' Write a list, or one string, number, TRUE or FALSE, as JSON. This function is given.
to_json <- function(value) {
  if (is.list(value)) {
    items <- vapply(value, to_json, "")
    if (is.null(names(value))) {
      return(paste0("[", paste(items, collapse = ","), "]"))
    }
    return(paste0("{", paste(vapply(names(value), to_json, ""), items, sep = ":", collapse = ","), "}"))
  }
  if (length(value) != 1 || is.na(value)) stop("to_json() needs lists and single values that are not NA.")
  if (is.numeric(value) || is.logical(value)) {
    return(tolower(value))
  }
  codes <- utf8ToInt(enc2utf8(as.character(value)))
  special <- codes < 32 | codes %in% utf8ToInt('"\\')
  paste0('"', paste(ifelse(special, sprintf("\\u%04x", codes), intToUtf8(codes, TRUE)), collapse = ""), '"')
}

#' Send a request to Ollama and return the body of its answer, also if that reports an error. This function is given.
post <- function(request, server = OLLAMA) {
  address <- regmatches(server, regexec("^http://(([^:/]+):([0-9]+))/?$", server))[[1]]
  if (length(address) == 0) stop("The server should look like ", OLLAMA)
  body <- charToRaw(to_json(request))
  connection <- tryCatch(
    socketConnection(address[3], as.integer(address[4]), blocking = TRUE, open = "r+b", timeout = 300),
    warning = function(problem) stop("Ollama does not answer at ", server, ". Install it and start it.", call. = FALSE)
  )
  on.exit(close(connection))
  # With HTTP/1.0 the answer comes in one piece, and ends when the server hangs up.
  header <- "POST /api/chat HTTP/1.0\r\nHost: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
  writeBin(c(charToRaw(sprintf(header, address[2], length(body))), body), connection)
  lines <- readLines(connection, warn = FALSE, encoding = "UTF-8")
  paste(lines[cumsum(lines == "") > 0][-1], collapse = "\n")
}

# Question 1. A conversation has a system prompt, three examples and the text to classify. The first reply holds no
# label, so `classify` asks again. How many messages are in its second request?
# Answer with a whole number.
# YOUR CODE HERE
question_1 <- NA

# Question 2. You put three labelled examples in a prompt, and the answers get better. What has changed?
#   (a) Only the text that the model continues.
#   (b) The weights of the model, for good.
#   (c) The weights of the model, until Ollama is restarted.
#   (d) The temperature, which examples bring down.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 <- NA
