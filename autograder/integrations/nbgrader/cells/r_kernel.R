# R's half of r_kernel.py. It joins the operations of serve.R.

MASTER <- "<master cell>"
pending <- list()
failed_line <- NULL
has_complained <- FALSE

operations$open_cell <- function(request) {
  Sys.setenv(NBGRADER_EXECUTION = "autograde")
  pending <<- list()
  failed_line <<- NULL
  has_complained <<- FALSE
  is_own <- request$first_line > 0
  lines <- c(character(max(request$first_line - 1, 0)), strsplit(request$code, "\n", fixed = TRUE)[[1]])
  code <- tryCatch(
    parse(text = lines, srcfile = srcfilecopy(if (is_own) files[1] else MASTER, lines), keep.source = TRUE),
    error = function(e) stop(work_error("work_syntax", syntax_message(conditionMessage(e)), error_line(conditionMessage(e))))
  )
  pending <<- lapply(seq_len(min(length(code), request$stop_at)), function(i) code[i])
  length(pending)
}

operations$run_statement <- function(request) {
  statement <- pending[[1]]
  pending[[1]] <<- NULL
  code <- statement[[1]]
  if (called(code) %in% SKIPPED || (called(code) == "source" && clears_or_checks(code))) return(NULL)
  # nbgrader fails a test that shows a message or a warning. Those of the student's own code do not count here.
  complain <- function(condition) {
    has_complained <<- has_complained || is.null(place_in(sys.calls(), files))
  }
  statement[[1]] <- with_installed(code)
  value <- withCallingHandlers(watched(statement), message = complain, warning = complain, error = function(e) {
    calls <- c(sys.calls(), conditionCall(e))
    failed_line <<- c(place_in(calls, MASTER)$line, attr(statement, "srcref")[[1]][[1]])[1]
    is_stub <- any(vapply(calls, function(call) is.call(call) && length(call) == 1 && called(call) == "fail", NA))
    if (is_stub && !is.null(place_in(calls, files))) stop(work_error("not_written", "fail()"))
  })
  if (length(pending) || !nzchar(request$reading)) return(NULL)
  if (request$reading == "credit") return(has_complained)
  # As nbgrader reads what R prints.
  text <- if (is.character(value)) paste(encodeString(value, quote = '"'), collapse = " ") else toString(value)
  sub('^"(.*)"$', "\\1", text)
}

operations$failed_line <- function(request) failed_line
