# What check.R and handin.R do. The work runs in another R process, so it cannot touch the student's session, and
# nothing that exists only in that session can make a check pass.

# Check the work in this folder, pack it, and perhaps send it. Return the status of each public check, by its id.
main <- function(folder, should_submit = FALSE) {
  before <- setwd(folder)
  # Compiling the checker's functions takes far longer than running them.
  jit <- compiler::enableJIT(0)
  on.exit({
    setwd(before)
    compiler::enableJIT(jit)
  })
  tryCatch(
    refusal = function(refusal) {
      say("", paste(if (should_submit) "It was NOT handed in." else "Nothing was packed.", conditionMessage(refusal)))
      if (!interactive()) stop("see the message above", call. = FALSE)
    },
    check_and_pack(should_submit)
  )
}

check_and_pack <- function(should_submit) {
  damaged <- function(problem) refuse("checker.rds is missing or damaged. Get it from the zip again.")
  settings <- tryCatch(readRDS("checker.rds"), error = damaged, warning = damaged)
  if (should_submit) {
    ask <- connect(settings$id)
    tryCatch(say(ask("", seconds = 2)("forecast"), ""), refusal = identity)
  }
  say(settings$title, "")
  edited <- edited_file(settings)
  found <- run_apart(edited, settings)
  results <- with_hints(with_through(found$results, found$reach), settings$mistakes)
  errors <- unlist(lapply(results, function(result) if (isTRUE(result$is_error)) result$where$line))
  notes <- Filter(function(note) !any(note$where$line %in% errors), found$notes)
  in_edited <- function(item) if (is.null(item$where)) item else utils::modifyList(item, list(where = list(file = edited)))
  report(lapply(results, in_edited), lapply(notes, in_edited), settings)

  names <- unique(c(edited, own_files(edited, settings), collected_files(settings)))
  packed <- paste0(settings$id, "-handin.zip")
  unwritable <- function(problem) refuse(conditionMessage(problem), ".")
  tryCatch(write_zip(sapply(names, read_bytes, simplify = FALSE), packed), error = unwritable, warning = unwritable)
  if (!all(statuses(results) %in% c("passed", "on_handing_in"))) {
    say("You can hand in anyway: each function that works earns its own points.")
  }
  say("", sprintf("Packed %s. Hand in this file:", toString(names)), paste0("  ", normalizePath(packed)))
  if (should_submit) submit(ask, packed)
  structure(statuses(results), names = vapply(settings$checks, `[[`, "", "id"))
}

# Return the results, the notes on the file and what calls what. If the work ends its process, a new one goes on.
run_apart <- function(edited, settings) {
  folder <- tempfile("check")
  on.exit(unlink(folder, recursive = TRUE))
  copy_work(edited, settings, file.path(folder, "work"))
  left <- function(name) file.path(folder, paste0(name, ".rds"))
  results <- rep(list(list(status = "on_handing_in")), length(settings$checks))
  pending <- runnable(settings)
  loaded <- list()
  while (length(pending)) {
    unlink(left("loaded"))
    saveRDS(list(settings = settings, pending = pending, libraries = .libPaths()), left("job"))
    seconds <- 5 + longest_wait(PATIENCE * max(settings$seconds, vapply(settings$checks, `[[`, 0, "seconds")))
    is_late <- run_job(folder, seconds) == 124
    if (!file.exists(left("loaded"))) {
      loaded$notes <- list(list(words = "Your file could not be loaded: a line outside your functions ends R, or never ends."))
      break
    }
    loaded <- readRDS(left("loaded"))
    done <- pending[file.exists(left(pending))]
    results[done] <- lapply(left(done)[seq_along(done)], readRDS)
    pending <- setdiff(pending, done)
    # If other checks used some of the time, this one gets a process of its own first.
    if (length(pending) && !(is_late && length(done))) {
      words <- if (is_late) "Your code did not finish. Is a loop endless?" else "Your code made R exit instead of answering."
      asked <- settings$checks[[pending[1]]]$asked
      results[[pending[1]]] <- list(status = if (is_late) "timeout" else "crashed", words = words, name = asked[1])
      pending <- pending[-1]
    }
  }
  c(list(results = results), loaded)
}

# Return the exit status of a process that runs the job in this folder.
run_job <- function(folder, seconds) {
  wanted <- c(LANGUAGE = "en", TZ = "UTC", R_ENABLE_JIT = "0", AUTOGRADER_LINK = "")
  before <- Sys.getenv(names(wanted), NA)
  on.exit(for (name in names(before)) {
    if (is.na(before[[name]])) Sys.unsetenv(name) else do.call(Sys.setenv, as.list(before[name]))
  })
  do.call(Sys.setenv, as.list(wanted))
  script <- file.path(folder, "job.R")
  writeLines('local({ sys.source("checker.R", environment()); serve_job(commandArgs(TRUE)) }, new.env(parent = baseenv()))', script)
  arguments <- c("--vanilla", shQuote(script), shQuote(normalizePath(folder, "/")))
  rscript <- file.path(R.home("bin"), "Rscript")
  suppressWarnings(system2(rscript, arguments, stdout = FALSE, stderr = FALSE, input = "", timeout = ceiling(seconds)))
}
