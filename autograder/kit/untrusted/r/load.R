# Loads a student's file one statement at a time, and keeps whatever loads. Grading and check.R both use it.
# Source it into an environment whose parent is baseenv(), so that the student's names cannot replace what it calls.

NAME <- "^([[:alpha:].][[:alnum:]._]*|`[^`]+`)[ \t]*(<<?-|=(?!=))"
DEFINITION <- paste0(NAME, "[ \t]*(function|\\\\)[ \t]*\\(")
SKIPPED <- c("setwd", "install.packages", "update.packages", "View", "browser", "file.edit", "help", "?")
TIDYVERSE <- c("dplyr", "tidyr", "readr", "purrr", "tibble", "stringr", "forcats", "ggplot2", "lubridate")

# Returns an error of one of our classes: "not_written", "work_exit", "work_input" or "work_syntax".
work_error <- function(class, message, line = NULL) {
  structure(list(message = message, call = NULL, line = line), class = c(class, "error", "condition"))
}

# Returns the functions that stand in for those which must not run unattended. The work must find them before R's own.
guards <- function() {
  skipping <- lapply(SKIPPED, function(name) function(...) {
    signalCondition(structure(list(message = name, call = NULL), class = c("work_skipped", "condition")))
    invisible(NULL)
  })
  names(skipping) <- SKIPPED
  leave <- function(...) stop(work_error("work_exit", "quit() ends R"))
  ask <- function(...) stop(work_error("work_input", "nobody is there to type an answer"))
  c(skipping, list(
    q = leave, quit = leave, readline = ask, menu = ask, file.choose = ask, askYesNo = ask,
    interactive = function() FALSE,
    .NotYetImplemented = function() stop(work_error("not_written", "this function is not written yet"))
  ))
}

# Returns the name that a statement assigns, or NULL. For `x$a[1] <- 2` that is "x".
assigned <- function(statement) {
  if (!is.call(statement) || !is.name(statement[[1]]) || !as.character(statement[[1]]) %in% c("<-", "=", "<<-")) {
    return(NULL)
  }
  target <- statement[[2]]
  while (is.call(target) && length(target) > 1) target <- target[[2]]
  as.character(target)[1]
}

is_definition <- function(statement) {
  !is.null(assigned(statement)) && is.call(statement[[3]]) && identical(statement[[3]][[1]], quote(`function`))
}

is_stub <- function(statement) {
  body <- if (is_definition(statement) && is.name(statement[[2]])) statement[[3]][[3]]
  called(body) == "{" && length(body) == 2 && identical(body[[2]], quote(.NotYetImplemented()))
}

# Returns the name of the function that a statement calls, without its package, or "".
called <- function(statement) {
  head <- if (is.call(statement)) statement[[1]]
  if (is.call(head) && identical(head[[1]], quote(`::`))) head <- head[[3]]
  if (is.name(head)) as.character(head) else ""
}

# Returns the file and line of the innermost of these calls that stands in one of the files, or NULL.
place_in <- function(calls, files) {
  for (call in rev(calls)) {
    place <- attr(call, "srcref")
    file <- attr(place, "srcfile")$filename
    if (!is.null(file) && file %in% files) return(list(file = file, line = place[[1]]))
  }
}

# Returns a list of statements, each with its `line`. One that R cannot read has `error` and `name`, but no `code`.
statements_in <- function(lines, path) {
  file <- srcfilecopy(path, lines)
  read <- function(first, last) {
    text <- c(character(first - 1), lines[seq(first, length.out = last - first + 1)])
    code <- tryCatch(parse(text = text, srcfile = file, keep.source = TRUE), error = conditionMessage)
    if (is.character(code)) return(code)
    lapply(seq_along(code), function(i) list(code = code[[i]], line = attr(code, "srcref")[[i]][[1]]))
  }
  whole <- read(1, length(lines))
  if (!is.character(whole)) return(whole)

  after <- length(lines) + 1
  starts <- c(grep(NAME, lines, perl = TRUE), grep("^(library|require|source)\\(", lines), after)
  starts <- sort(starts)
  definitions <- c(grep(DEFINITION, lines, perl = TRUE), after)
  found <- list()
  first <- 1
  while (first < after) {
    limit <- definitions[definitions > first][1]
    ends <- starts[starts > first]
    # A body need not be indented, so a statement that is unfinished may go on past the next start.
    for (end in c(ends[ends <= limit], definitions[definitions > limit][1:3])) {
      if (is.na(end)) break
      part <- read(first, end - 1)
      if (end <= limit) error <- part
      if (!is.character(part) || !grepl("end of input|INCOMPLETE_STRING", part)) break
    }
    if (is.character(part)) {
      is_function <- first %in% definitions
      line <- error_line(error)
      closing <- grep("^[}]", lines)
      closing <- closing[closing >= first & closing < limit]
      end <- if (is_function && length(closing)) closing[1] + 1 else ends[1]
      if (is_function && !is.na(line) && line >= end && length(closing) && !grepl("end of input", error)) {
        own <- read(first, end - 1)  # The error may lie in what follows the function.
        part <- if (is.character(own)) part else own
      } else if (!is_function && !is.na(line) && line > first && line < end) {
        own <- read(first, line - 1)  # So it may in what follows any other statement.
        if (!is.character(own)) {
          part <- own
          end <- line
        }
      }
    }
    if (is.character(part)) {
      if (is.na(line) || line >= end || grepl("end of input|INCOMPLETE_STRING", error)) line <- first
      name <- if (is_function) gsub("`", "", regmatches(lines[first], regexec(NAME, lines[first], perl = TRUE))[[1]][2])
      part <- list(list(error = syntax_message(error), name = name, line = line))
    }
    found <- c(found, part)
    first <- end
  }
  found
}

error_line <- function(error) as.integer(regmatches(error, regexec(":([0-9]+):[0-9]+: ", error))[[1]][2])

syntax_message <- function(error) {
  if (grepl("end of input|INCOMPLETE_STRING", error)) return("a bracket, brace or quote is never closed")
  sub("^.*?:[0-9]+:[0-9]+: ", "", sub("\n.*", "", error), perl = TRUE)
}

# Runs the file in `env`, and returns its problems. Each has a `kind`, a `line` and a `text`. The kinds are "syntax",
# "error", "skipped", "work_input", "work_exit" and "overwrites".
# `run` evaluates one statement. It also gets the statement's number and its line.
load_work <- function(path, env, run = function(code, step, line) eval(code, env),
                      lines = readLines(path, encoding = "UTF-8", warn = FALSE)) {
  problems <- list()
  note <- function(kind, line, text) problems[[length(problems) + 1]] <<- list(kind = kind, line = line, text = text)
  functions <- list()
  lost <- list()
  blanked <- list()
  step <- 0L
  for (statement in statements_in(lines, path)) {
    step <- step + 1L
    code <- statement$code
    line <- statement$line
    if (!is.null(statement$error)) {
      note("syntax", line, statement$error)
      if (is.null(statement$name)) next
      code <- call("<-", as.name(statement$name), unreadable(statement$error, line))
    }
    name <- assigned(code)
    if (is_stub(code) && !is.null(functions[[name]])) next  # It was left below the answer.
    if (!is.null(name) && is.name(code[[2]]) && identical(code[[3]], NA) && !is.function(env[[name]])) {
      if (!identical(env[[name]], NA)) blanked[[name]] <- env[[name]]
    }
    if (called(code) %in% c(SKIPPED, "q", "quit")) {
      note(if (called(code) %in% SKIPPED) "skipped" else "work_exit", line, called(code))
    } else if (is_definition(code)) {
      run(code, step, line)
    } else if (!clears_or_checks(code)) {
      tryCatch(
        withCallingHandlers(run(with_installed(code), step, line), work_skipped = function(e) {
          note("skipped", line, conditionMessage(e))
        }),
        work_input = function(e) note("work_input", line, ""),
        work_exit = function(e) note("work_exit", line, ""),
        not_written = function(e) NULL,
        error = function(e) note("error", line, conditionMessage(e))
      )
    }
    if (!is.null(name) && is.function(env[[name]])) {
      functions[[name]] <- env[[name]]
      lost[[name]] <- NULL
    } else if (!is.null(name) && !is.null(functions[[name]]) && is.null(lost[[name]])) {
      lost[[name]] <- line
    }
  }
  for (name in names(lost)) {
    note("overwrites", lost[[name]], name)
    env[[name]] <- functions[[name]]
  }
  # The stub's `x <- NA` may have been left below the answer.
  for (name in names(blanked)) if (identical(env[[name]], NA)) env[[name]] <- blanked[[name]]
  problems
}

unreadable <- function(message, line) {
  force(message)
  force(line)
  function(...) stop(work_error("work_syntax", message, line))
}

# `rm(list = ls())` would remove the functions above it, and `source("check.R")` would start the checks again.
clears_or_checks <- function(code) {
  (called(code) == "rm" && "ls" %in% all.names(code)) ||
    (called(code) == "source" && length(code) > 1 && is.character(code[[2]]) && basename(code[[2]]) == "check.R")
}

# Without the whole tidyverse, `library(tidyverse)` still attaches those of its packages that are installed.
with_installed <- function(code) {
  if (startsWith(called(code), "suppress") && length(code) == 2 && is.call(code[[2]])) {
    code[[2]] <- with_installed(code[[2]])
  }
  if (!called(code) %in% c("library", "require") || !identical(as.character(code[2]), "tidyverse")) return(code)
  installed <- Filter(function(name) nzchar(system.file(package = name)), c("tidyverse", TIDYVERSE))
  if ("tidyverse" %in% installed || !length(installed)) return(code)
  bquote({
    base::lapply(.(installed), base::library, character.only = TRUE)
    base::signalCondition(base::simpleWarning("there is no package called 'tidyverse'"))
  })
}
