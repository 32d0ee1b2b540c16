# Runs the public checks on your work, and packs the file to hand in. Save your work, and then type in R's console:
#   source("check.R")
invisible(local(envir = new.env(parent = baseenv()), {
  # This file's folder is known to `source`, or to Rscript, or else it is the working folder.
  sourced <- unlist(lapply(rev(sys.frames()), function(frame) if (is.character(frame$ofile)) frame$ofile))
  script <- gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE)
  folder <- Find(function(folder) file.exists(file.path(folder, "checker.R")), c(dirname(c(sourced, script, ".")), "."))
  if (is.null(folder)) stop("checker.R is missing. Unzip the whole bundle, and open its .Rproj file.", call. = FALSE)
  eval(parse(file.path(folder, "checker.R"), keep.source = FALSE))
  main(folder, should_submit = FALSE)
}))
