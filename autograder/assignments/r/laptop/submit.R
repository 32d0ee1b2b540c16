# Sends the packed work to the course's site. Base R cannot post a file, so this runs the program curl.

refuse <- function(...) stop(structure(class = c("refusal", "condition"), list(message = paste0(...))))

ask_student <- function(question) {
  if (interactive()) return(trimws(readline(question)))
  cat(question)
  # One connection serves every question, since it reads ahead.
  if (is.null(TERMINAL$input)) TERMINAL$input <- file("stdin", "r")
  trimws(paste(readLines(TERMINAL$input, 1, warn = FALSE), collapse = ""))
}
TERMINAL <- new.env()

# Return a function that asks the site about this assignment, with the student's personal link.
connect <- function(assignment) {
  if (!nzchar(Sys.which("curl"))) {
    refuse("This computer lacks the program curl. Run check.R, open your personal link in a browser, and upload the zip.")
  }
  link <- trimws(Sys.getenv("AUTOGRADER_LINK"))
  hidden <- getOption("askpass") # RStudio has a box that hides what is typed.
  question <- "Paste your personal link: "
  if (!nzchar(link)) link <- trimws(paste(if (is.function(hidden)) hidden(question) else ask_student(question), ""))[1]
  parts <- regmatches(link, regexec("^(https?://[][A-Za-z0-9.:-]+)(/[^#?]*)?/sign-in#([A-Za-z0-9._~=+/-]+)$", link))[[1]]
  if (!length(parts)) refuse("That is not your whole personal link. It looks like https://.../sign-in#...")
  if (!grepl("^https:|^http://(127\\.0\\.0\\.1|localhost|\\[::1\\])(:[0-9]+)?$", parts[2])) {
    refuse("That link does not start with https://, so others could read it on the way.")
  }
  function(rest, file = NULL, seconds = 60) {
    reply <- tempfile()
    on.exit(unlink(reply))
    # These go to curl's input, as other users of a computer can read a command line.
    settings <- c(
      url = paste0(parts[2], "/api/assignments/", assignment, rest),
      header = paste("Authorization: Bearer", parts[4]), header = "Content-Type: application/zip",
      "max-time" = seconds, "write-out" = "%{http_code}", "data-binary" = if (!is.null(file)) paste0("@", file)
    )
    options <- c("-q", "--silent", "--show-error", "--globoff", "--output", shQuote(reply), "--config", "-")
    input <- sprintf('%s = "%s"', names(settings), settings)
    said <- suppressWarnings(system2("curl", options, input = input, stdout = TRUE, stderr = TRUE))
    if (!is.null(attr(said, "status"))) refuse("The server gave no receipt (", said[1], ").")
    body <- if (file.exists(reply)) paste(readLines(reply, warn = FALSE, encoding = "UTF-8"), collapse = "") else ""
    field <- function(name) json_field(body, name)
    is_turned_back <- said[1] == "409" && !is.na(field("error"))
    if (!startsWith(said[1], "2") && !is_turned_back) {
      refuse(if (is.na(field("error"))) paste0("The server answered with error ", said[1], ".") else field("error"))
    }
    field
  }
}

# Return a field of a flat JSON object as text, or NA.
json_field <- function(json, name) {
  pattern <- paste0('[{,]\\s*"', name, '"\\s*:\\s*("(?:[^"\\\\]|\\\\.)*+"|\\w+)')
  text <- gsub('^"|"$', "", regmatches(json, regexec(pattern, json, perl = TRUE))[[1]][2])
  if (is.na(text)) return(text)
  escapes <- gregexpr("\\\\(u[0-9a-fA-F]{4}|.)", text)
  regmatches(text, escapes) <- list(vapply(substring(regmatches(text, escapes)[[1]], 2), function(code) {
    letter <- if (nchar(code) > 1) intToUtf8(strtoi(substring(code, 2), 16)) else sub("[bfnrt]", " ", code)
    if (is.na(letter)) "?" else letter
  }, ""))
  printable(text)
}

submit <- function(ask, packed) {
  receipt <- ask(paste0("?name=", packed, "&confirm=no"), packed)
  if (!is.na(receipt("error"))) {
    say("", receipt("error"))
    if (!tolower(ask_student("Hand it in anyway? [y/N] ")) %in% c("y", "yes")) refuse("Your attempts stand as they were.")
    receipt <- ask(paste0("?name=", packed, "&confirm=yes"), packed)
  }
  if (is.na(receipt("sha256"))) refuse(if (is.na(receipt("error"))) "The server gave no receipt." else receipt("error"))
  say("", paste0("Handed in on ", receipt("received"), ". SHA-256 ", receipt("sha256")))
  deadline <- Sys.time() + 20
  # It is in, whatever happens now.
  tryCatch(refusal = identity, interrupt = identity, {
    while (identical(receipt("waiting"), "true") && Sys.time() < deadline) {
      Sys.sleep(0.3)
      receipt <- ask(paste0("/receipts/", receipt("id")))
    }
  })
  say(receipt("summary"))
}
