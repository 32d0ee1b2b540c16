# Checks each numbered folder beside this bundle, and writes a line of statuses for it. The first goes through check.R
# as a student's work does. The others share this process, since a new one for each mistake would be slow.
local(envir = new.env(parent = baseenv()), {
  take <- function(number) file.copy(list.files(file.path("..", number), full.names = TRUE), ".", TRUE, TRUE)
  write <- function(statuses) cat(statuses, "\n", file = "../statuses", append = TRUE)
  take(1)
  write(source("check.R")$value)

  sys.source("checker.R", environment())
  settings <- readRDS("checker.rds")
  prepare_r()
  for (number in seq_len(as.integer(commandArgs(TRUE)))[-1]) {
    take(number)
    compiler::enableJIT(0)
    rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
    found <- rep("on_handing_in", length(settings$checks))
    check_work(settings, runnable(settings), function(index, result) if (index != "loaded") found[index] <<- result$status)
    write(found)
  }
})
