# Work that gives the answers in replay.rds. A call is known by its arguments, apart from the functions among them.
local({
  calls <- readRDS("replay.rds")
  plain <- function(arguments) unname(Filter(function(x) !is.function(x) && !inherits(x, "callback"), arguments))
  lapply(calls, function(first) {
    replay <- function(...) {
      wanted <- plain(list(...))
      call <- Find(function(call) call$name == first$name && identical(plain(call$arguments), wanted), calls)
      if (is.null(call) || !is.null(call$error)) stop(call$error) else call$value
    }
    assign(first$name, if (is.null(first$arguments)) first$value else replay, globalenv())
  })
})
