# R's half of the confined side: answers the requests of loader.py. It shares an environment with load.R.
# `python` is a function of session.py, and `autograder_object` is the class of a number that stands for an object.

KEPT_ATTRIBUTES <- c("names", "dim", "dimnames", "class", "levels", "row.names", "tzone", "tsp", "units")
# Compiling all functions costs more than it saves, until the work has run for this many seconds.
COMPILE_AFTER <- 0.25

kept <- list()
files <- character()
scratch <- ""
is_compiling <- FALSE
# Where the last error arose.
place <- NULL
# The denial that the running code has met, those that have left names without a value, and the missing packages.
met <- NULL
tainted <- list()
lacking <- NULL

# The reply is a list of the value, and then the error and the denial if there are any.
serve <- function(content) {
  request <- unserialize(content)
  if (!is.null(request$seed)) begin_check(request$seed)
  met <<- NULL
  place <<- NULL
  reply <- tryCatch(
    withCallingHandlers(list(packed(operations[[request[[1]]]](request))), condition = watch),
    error = failure
  )
  if (is.null(met) && length(tainted)) met <<- denial_behind(request$name)
  if (!is.null(met)) reply[[3]] <- met
  serialize(reply, NULL, xdr = FALSE, version = 2L)
}

begin_check <- function(seed) {
  set.seed(seed)
  if (!is_compiling && length(files) && sum(proc.time()[1:2]) > COMPILE_AFTER) {
    is_compiling <<- TRUE
    compiler::enableJIT(3)
  }
}

# Sees each condition while the calls that raised it are still there.
watch <- function(condition) {
  if (inherits(condition, "interrupt")) tell("stopped", place_in(sys.calls(), files))
  if (inherits(condition, "error")) place <<- place_in(sys.calls(), files)
  if (inherits(condition, c("error", "warning"))) notice(condition)
}

failure <- function(error) {
  if (inherits(error, "work_syntax") && !is.na(error$line)) place <- list(file = files[1], line = error$line)
  list(NULL, list(kind_of(error), paste(conditionMessage(error), collapse = "\n"), place, error$cause))
}

# Asks loader.py, and raises its error as R's.
tell <- function(operation, ...) {
  reply <- unserialize(.Call(python, serialize(list(operation, ...), NULL, xdr = FALSE, version = 2L)))
  if (!is.null(reply$cause)) stop(errorCondition(reply$message, cause = reply$cause))
  unpacked(reply$value)
}

# Returns the name of the nearest of Python's exceptions.
kind_of <- function(error) {
  kinds <- c(
    not_written = "NotImplementedError", work_exit = "SystemExit", work_input = "EOFError",
    work_syntax = "SyntaxError", stackOverflowError = "RecursionError", packageNotFoundError = "ModuleNotFoundError"
  )
  patterns <- c(
    NameError = "^object '.*' not found|^could not find function", MemoryError = "^cannot allocate|memory exhausted",
    RecursionError = "^evaluation nested too deeply|^C stack usage|^protect\\(\\): protection stack"
  )
  is_match <- vapply(patterns, grepl, NA, conditionMessage(error)[1], useBytes = TRUE)
  c(kinds[intersect(class(error), names(kinds))], names(patterns)[is_match], "RuntimeError")[[1]]
}

# Returns the value as data alone, with a number in the place of each function or other object.
packed <- function(value, depth = 0) {
  if (depth > 40) stop("the value contains itself, or is nested too deeply")
  if (is.null(value) || (is.atomic(value) && length(attributes(value)) == !is.null(attr(value, "dim")))) return(value)
  if (is.environment(value) && !is.object(value) && !nzchar(environmentName(value))) {
    value <- as.list(value, all.names = TRUE, sorted = TRUE)
  } else if (inherits(value, "POSIXlt")) {
    value <- as.POSIXct(value)
  }
  if (isS4(value) || !(is.atomic(value) || is.list(value))) {
    kept[[length(kept) + 1]] <<- value
    place <- if (is.function(value)) place_in(list(value), files)
    return(structure(length(kept), class = "autograder_object", place = place))
  }
  own <- attributes(value)
  attributes(value) <- NULL
  if (is.list(value)) value <- lapply(value, packed, depth + 1)
  attributes(value) <- own[names(own) %in% KEPT_ATTRIBUTES]
  value
}

# Returns the value with objects in the place of their numbers. A negative number is one of Python's functions.
unpacked <- function(value) {
  if (inherits(value, "autograder_object")) {
    number <- unclass(value)[[1]]
    return(if (number > 0) kept[[number]] else function(...) tell("call", -number, packed(list(...))))
  }
  own <- attributes(value)
  if (is.list(value)) value <- lapply(unclass(value), unpacked)
  if (!is.null(own)) attributes(value) <- own  # This also checks them.
  value
}

deny <- function(what, detail) {
  if (is.null(met)) met <<- c(what, detail)
}

# Records a condition that comes of confinement, or of a package that is not installed.
notice <- function(condition) {
  message <- conditionMessage(condition)[1]
  named <- regmatches(message, regexec("['\u2018`]((https?|ftp)://|/|~|\\.\\./|[A-Za-z]:[/\\\\])[^'\u2019`]*", message))[[1]]
  if (grepl("there is no package called", message, fixed = TRUE)) {
    lacking <<- union(lacking, message)
    if (inherits(condition, "error")) deny("package", message)
  } else if (length(lacking) && grepl("could not find function", message, fixed = TRUE)) {
    deny("package", paste(lacking, collapse = "; "))  # Nothing tells a typo from a function of such a package.
  } else if (length(named) && grepl("cannot open|does not exist", message) && !grepl(scratch, named[1], fixed = TRUE)) {
    deny(if (nzchar(named[3])) "network" else "path", substring(named[1], 2))
  }
}

# Returns the denial that has left something without its value which these names lead to.
denial_behind <- function(used) {
  seen <- character()
  while (length(tainted) && length(used <- setdiff(used, seen))) {
    if (any(used %in% names(tainted))) return(tainted[[intersect(used, names(tainted))[1]]])
    seen <- c(seen, used)
    functions <- Filter(is.function, mget(used, globalenv(), ifnotfound = list(NULL)))
    used <- unlist(lapply(functions, function(f) all.names(as.call(c(formals(f), body(f), NA)))))
  }
}

# Returns a function that has the reference answer. The student may have renamed a parameter.
stand_in <- function(name, own, parameters) {
  theirs <- if (is.function(own)) names(formals(own))
  force(name)
  force(parameters)
  function(...) {
    arguments <- list(...)
    renamed <- which(!names(arguments) %in% parameters & match(names(arguments), theirs) <= length(parameters))
    if (length(renamed)) names(arguments)[renamed] <- parameters[match(names(arguments)[renamed], theirs)]
    tell("borrow", name, packed(arguments))
  }
}

# Evaluates an expression of one top-level statement, and records whether a denial has cost the name that it assigns.
watched <- function(statement) {
  code <- statement[[1]]
  name <- assigned(code)
  met <<- if (!is_definition(code)) denial_behind(all.names(code))
  on.exit(if (!is.null(name)) tainted[[name]] <<- met)
  withCallingHandlers(eval(statement, globalenv()), error = notice)
}

functions_of_work <- function() Filter(is.function, as.list(globalenv(), all.names = TRUE))

# A loop that is not compiled takes several times as long as on the student's computer, which could cost a check.
compile_loops <- function() {
  functions <- functions_of_work()
  for (name in names(functions)) {
    if (any(c("for", "while", "repeat") %in% all.names(body(functions[[name]])))) {
      try(assign(name, compiler::cmpfun(functions[[name]], list(suppressAll = TRUE)), globalenv()), silent = TRUE)
    }
  }
}

load_entry <- function(request) {
  files <<- request$files
  scratch <<- request$scratch
  bound <- list()
  bind <- function() {
    for (name in names(request$stand_ins)) {
      if (is.null(bound[[name]]) || !identical(globalenv()[[name]], bound[[name]])) {
        bound[[name]] <<- stand_in(name, globalenv()[[name]], request$stand_ins[[name]])
        assign(name, bound[[name]], globalenv())
      }
    }
  }
  run <- function(code, step, line) {
    name <- assigned(code)
    on.exit(bind())
    is_import <- any(c("library", "require", "::") %in% all.names(code))
    is_quick <- is_definition(code) || (!is.null(name) && !is.language(code[[3]]))
    if (is_quick || tell("step", step, line, is_import, name, called(code))) watched(as.expression(list(code)))
  }
  bind()
  problems <- load_work(files[1], globalenv(), run)
  met <<- NULL
  compile_loops()
  list(problems, functions_of_work())
}

operations <- list(
  load = load_entry,
  call = function(request) {
    arguments <- if (is.null(request$has_objects)) request$arguments else unpacked(request$arguments)
    do.call(kept[[request$number]], arguments, envir = globalenv())
  },
  member = function(request) do.call("$", list(kept[[request$number]], request$member)),
  get = function(request) mget(intersect(request$name, names(globalenv())), globalenv()),
  set = function(request) is.null(assign(request$name, unpacked(request$value), globalenv())),
  remove = function(request) rm(list = request$name, envir = globalenv()),
  extend = function(request) is.null(eval(parse(text = request$source, keep.source = FALSE), environment(serve))),
  define = function(request) {
    lines <- c(character(request$line - 1), strsplit(request$source, "\n", fixed = TRUE)[[1]])
    eval(parse(text = lines, srcfile = srcfilecopy(files[1], lines), keep.source = TRUE), globalenv())
    functions_of_work()
  }
)

prepare <- function(packages) {
  program <- function(command, ...) {
    deny("program", command[1])
    stop("grading starts no other program")
  }
  download <- function(url, ...) {
    deny("network", url[1])
    stop("grading has no network")
  }
  denied <- list(system = program, system2 = program, pipe = program, download.file = download)
  for (package in packages) try(loadNamespace(package), silent = TRUE)
  attach(c(guards(), denied), name = "autograder", warn.conflicts = FALSE)
  options(warn = 1, keep.source = TRUE, keep.parse.data = FALSE, device = function(...) grDevices::pdf(NULL))
  # Text sorts as in Python, and alike on every machine.
  Sys.setlocale("LC_COLLATE", "C")
}

# Does once, before the fork, what each fork would otherwise pay for.
warm_up <- function() {
  own <- environment(serve)
  for (name in c("serve", "packed", "unpacked")) own[[name]] <- compiler::cmpfun(own[[name]])
  eapply(baseenv(), is.null, all.names = TRUE)
  NULL
}
