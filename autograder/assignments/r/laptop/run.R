# Runs the checks on the work, in an R process of its own. `GRADING` holds what grading loads and calls the work with.

ERROR_WORDS <- c(
  NameError = "Your code uses a name that does not exist: look for a typo, or a missing `library` line.",
  SyntaxError = "R cannot read this function.",
  RecursionError = "A function keeps calling itself without end.",
  ModuleNotFoundError = "Your code needs a package that is not installed.",
  EOFError = "Your code waits for someone to type: take the values from the arguments, not from `readline()`.",
  SystemExit = "Your code calls `quit()`, which ends R, instead of answering."
)
PROBLEM_WORDS <- c(
  syntax = "R cannot read this part of your file: %s",
  error = "This part of your file could not run: %s",
  skipped = "This line was skipped, since grading does not run `%s`.",
  work_input = "This line waits for someone to type, so it was skipped.%.0s",
  work_exit = "This line ends R, so it was skipped.%.0s",
  overwrites = "This line replaces your function `%s`. The function was kept. Use another name here."
)
# A laptop may be slower than the computer that grades.
PATIENCE <- 3

# Do the job that check.R has left in this folder, and leave each result there as soon as it is known.
serve_job <- function(folder) {
  job <- readRDS(file.path(folder, "job.rds"))
  .libPaths(job$libraries)
  setwd(file.path(folder, "work"))
  prepare_r()
  check_work(job$settings, job$pending, function(name, value) saveRDS(value, file.path(folder, paste0(name, ".rds"))))
}

runnable <- function(settings) which(lengths(lapply(settings$checks, `[[`, "steps")) > 0)

prepare_r <- function() {
  if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
  GRADING$prepare(character())
}

# Load the work in the current folder, and run the checks with these numbers. `keep` gets what is found.
check_work <- function(settings, pending, keep) {
  lines <- readLines(settings$entry, encoding = "UTF-8", warn = FALSE)
  top_level <- packages <- character()
  run <- function(code, ...) {
    if (GRADING$called(code) %in% c("library", "require")) packages <<- c(packages, as.character(code[2]))
    if (!is.null(GRADING$assigned(code)) && !GRADING$is_definition(code)) top_level <<- c(top_level, all.names(code))
    until(deadline_in(PATIENCE * settings$seconds), eval(code, globalenv()))
  }
  set.seed(0)
  began <- clocks()[1]
  problems <- GRADING$load_work(settings$entry, globalenv(), run)
  # As in grading, functions that loop are compiled at once, and the others only if the work takes a while.
  GRADING$compile_loops()
  work <- list(entry = settings$entry, lines = lines, reach = reach_of(as.list(globalenv(), all.names = TRUE)))
  work <- c(work, list(top_level = top_level, packages = packages))
  notes <- lapply(problems, function(problem) {
    list(where = line_of(work, problem$line), words = sprintf(PROBLEM_WORDS[[problem$kind]], problem$text))
  })
  keep("loaded", list(notes = notes, reach = work$reach))
  too_slow <- character()
  for (index in pending) {
    if (clocks()[1] - began > GRADING$COMPILE_AFTER) compiler::enableJIT(3)
    check <- settings$checks[[index]]
    slow <- intersect(too_slow, unlist(work$reach[check$asked]))
    result <- run_check(check, settings, work, if (length(slow)) 0.5 else PATIENCE * check$seconds)
    if (result$status == "timeout" && length(slow)) {
      result$words <- sprintf("This check was stopped early, since it calls `%s`, which was too slow in another.", slow[1])
    } else if (result$status == "timeout" && check$seconds == settings$seconds) {
      too_slow <- c(too_slow, result$name)
    }
    doubts <- if (result$status == "passed") rules_in_doubt(settings$rules, check$asked, work)
    if (length(doubts)) result <- list(status = "on_handing_in", rules = vapply(doubts, `[[`, "", "words"))
    keep(index, result)
  }
}

# Return the seconds of computing and of waiting so far. As in grading, a busy computer does not use up the first.
clocks <- function() c(sum(proc.time()[1:2]), proc.time()[[3]])
deadline_in <- function(seconds) clocks() + c(seconds, longest_wait(seconds))
longest_wait <- function(seconds) 5 + 2 * seconds

until <- function(deadline, code) {
  on.exit(setTimeLimit())
  left <- pmax(deadline - clocks(), 0) + 0.01
  setTimeLimit(left[1], left[2])
  code
}

# Return, for each function, the names of the functions that can run when it is called.
reach_of <- function(values) {
  functions <- Filter(is.function, values)
  used <- lapply(functions, function(f) intersect(all.names(as.call(c(formals(f), body(f), NA))), names(functions)))
  sapply(names(functions), simplify = FALSE, function(reached) {
    while (length(more <- setdiff(unlist(used[reached]), reached))) reached <- c(reached, more)
    reached
  })
}

line_of <- function(work, line) if (length(line)) list(file = work$entry, line = line, code = work$lines[line])

# A fault of the checker is no verdict on the work.
as_our_fault <- function(error) list(status = "on_handing_in", is_fault = TRUE)

run_check <- function(check, settings, work, seconds) {
  slots <- answers <- list()
  # The latest answer, or the one that a comparison is about.
  step <- answer <- NULL
  sink(printed <- tempfile())
  on.exit(unlink(printed))
  set.seed(check$seed, "Mersenne-Twister", "Inversion", "Rejection")
  deadline <- deadline_in(seconds)
  result <- tryCatch(verdict = function(verdict) verdict$result, error = as_our_fault, {
    for (next_step in check$steps) {
      if (is.null(next_step$name)) {
        slots[[next_step$slot]] <- evaluate(next_step$term, slots)
        next
      }
      step <- next_step
      signature <- settings$signatures[[step$name]]
      answer <- ask_work(step, signature, work, deadline)
      if (any(clocks() >= deadline)) {
        words <- sprintf("Your code was still running after %g s. Is a loop endless?", seconds)
        conclude("timeout", words = words, where = answer$where)
      }
      value <- if (is.null(answer$error)) answer_from_r(answer$packed, signature) else list(kind = "error")
      answers[[length(answers) + 1]] <- slots[[step$slot]] <- value
      step$answer <- answer
      step$value <- value
      slots$asked <- c(slots$asked, list(step))
      judge_answer(step, answer, work)
    }
    list(status = "passed")
  })
  while (sink.number()) sink()
  result <- c(result, list(asked = check$asked, answers = answers))
  if (result$status %in% c("passed", "on_handing_in")) return(result)
  blamed <- Find(function(asked) identical(asked$value, result$actual), slots$asked, right = TRUE)
  if (!is.null(blamed)) step <- blamed
  shown <- readLines(printed, 10, warn = FALSE)
  if (length(shown)) result$printed <- paste(substr(printable(shown), 1, 200), collapse = "\n")
  with_evidence(result, step, settings$signatures[[step$name]], !is.null(blamed), work)
}

# Return the work's answer to one step, as `packed`, or else its error.
ask_work <- function(step, signature, work, deadline) {
  found <- get0(step$name, globalenv(), inherits = FALSE)
  if (is.null(step$arguments)) {
    if (!is.null(found) && !identical(found, NA)) return(list(packed = GRADING$packed(found)))
    line <- utils::head(which(startsWith(work$lines, paste0(step$name, " "))), 1)
    words <- sprintf("`%s` has no value. Give it one, or mend the line that should.", step$name)
    conclude("not_attempted", words = words, where = line_of(work, line))
  }
  if (!is.function(found)) conclude("not_attempted", words = sprintf("Your file has no function called `%s`.", step$name))
  arguments <- lapply(step$arguments, lent, signature)
  place <- NULL
  tryCatch(
    withCallingHandlers(
      list(packed = GRADING$packed(until(deadline, do.call(found, arguments, envir = globalenv())))),
      error = function(error) place <<- GRADING$place_in(sys.calls(), work$entry)
    ),
    error = function(error) {
      line <- if (inherits(error, "work_syntax")) error$line else place$line
      message <- paste(conditionMessage(error), collapse = "\n")
      list(error = GRADING$kind_of(error), message = message, where = line_of(work, line))
    }
  )
}

# End the check if the call raised an error that it should not have, or the other way round.
judge_answer <- function(step, answer, work) {
  if (is.null(answer$error)) {
    if (!is.null(step$pattern)) conclude("failed", words = "Your code should have called `stop()`, but it gave an answer.")
  } else if (answer$error %in% step$errors) {
    if (!grepl(step$pattern, answer$message, perl = TRUE)) {
      words <- c(sprintf("The error's message should match \"%s\", but it is:", step$pattern), answer$message)
      conclude("failed", words = words, where = answer$where)
    }
  } else {
    status <- switch(answer$error, NotImplementedError = "not_attempted", SystemExit = "crashed", "failed")
    words <- c(ERROR_WORDS[names(ERROR_WORDS) == answer$error], "Your code stopped with an error.")[[1]]
    is_certain <- answer$error %in% c("NotImplementedError", "NameError", "SyntaxError")
    home <- if (is_certain) function_at(answer$where$line, work)
    words <- c(words, substr(answer$message, 1, 1000))
    conclude(status, words = words, where = answer$where, is_error = TRUE, certainly_in = home)
  }
}

function_at <- function(line, work) {
  holds_it <- function(name) {
    place <- attr(globalenv()[[name]], "srcref")
    isTRUE(place[1] <= line && line <= place[3])
  }
  if (length(line)) Find(holds_it, names(work$reach))
}

# Return an argument as the work gets it. A function of the check reads its own arguments as it does in grading.
lent <- function(argument, signature) {
  if (!inherits(argument, "callback")) return(argument)
  structure(code = argument$code, function(...) {
    given <- GRADING$packed(list(...))
    if (length(given) != length(argument$slots) || !is.null(names(given))) undecided()
    slots <- lapply(seq_along(given), function(at) {
      form <- signature$callback[[paste(at - 1)]]
      value <- from_r(given[[at]], form)
      if (!length(form) && is.numeric(given[[at]]) && value$kind == "list") as_numbers(value) else value
    })
    value <- tryCatch(evaluate(argument$result, structure(slots, names = argument$slots)), verdict = identity)
    if (!inherits(value, "verdict")) return(to_r(value))
    if (value$result$status == "failed") stop("the check's function cannot use the arguments that you gave it")
    undecided()
  })
}

with_evidence <- function(result, step, signature, is_whole_answer, work) {
  result$name <- step$name
  result$is_variable <- is.null(step$arguments)
  if (result$status == "not_attempted") return(result)
  if (is.null(result$where)) {
    result$where <- line_of(work, GRADING$place_in(list(get0(step$name, globalenv())), work$entry)$line)
  }
  if (!result$is_variable) {
    shown <- as_code(lapply(step$arguments, lent, signature), 12, 3000)
    result$call <- paste0(step$name, substring(shown, nchar("list(")))
  }
  if (!is.null(step$answer) && is.null(step$answer$error)) result$got <- as_code(step$answer$packed)
  if (!is.null(result$expected)) {
    shift <- as.integer(is_whole_answer && "return" %in% signature$positions)
    expected <- if (is_whole_answer && has(signature$answer, "array", "tensor")) as_numbers(result$expected)
    result$wanted <- as_code(to_r(first_filled(expected, result$expected), shift))
    if (!is_whole_answer) {
      result$words <- c(result$words, paste0("From your answer the check took ", as_code(to_r(result$actual)), "."))
    }
  }
  result
}
