# Reads an answer in the form that the checks expect, as kit/r/from_r.py does. The answer has been through `packed`.

has <- function(form, ...) any(c(...) %in% names(form))
SCALARS <- c("bool", "int", "float", "text", "date")
first_filled <- function(...) Find(length, list(...))

answer_from_r <- function(x, signature) {
  answer <- from_r(x, signature$answer)
  if ("return" %in% signature$positions) counted_from_zero(answer) else answer
}

counted_from_zero <- function(value) {
  if (is_numbers(value) && value$type != "b") value$cells <- value$cells - 1
  if (length(value$items)) value$items <- lapply(value$items, counted_from_zero)
  value
}

from_r <- function(x, form) {
  sequence <- c(intersect(c("array", "tensor", "list", "tuple", "set"), names(form)), "")[1]
  if (is.null(x)) {
    if (has(form, "none") || !(nzchar(sequence) || has(form, "dict"))) return(NONE)
    x <- list()
  }
  if (inherits(x, c("autograder_object", "Date", "POSIXct")) || is.raw(x) || is.complex(x)) undecided()
  if (has(form, "frame", "series")) undecided()
  if (is.data.frame(x) && !has(form, "dict")) {
    is_plain <- vapply(x, function(column) is.numeric(column) && is.null(attributes(column)), NA)
    if (!has(form, "array") || !length(x) || !all(is_plain)) undecided()
    return(array_from_r(unlist(x, use.names = FALSE), dim(x), NULL))
  }
  x <- if (is.factor(x)) structure(levels(x)[unclass(x)], names = names(x), dim = dim(x)) else unclass(x)
  shape <- dim(x)
  if (!length(x) && length(shape) < 2 && !nzchar(sequence) && has(form, "dict", "none")) {
    return(if (has(form, "dict")) dict(list(), list()) else NONE)
  }
  if (length(shape) > 1 && !is.list(x) && !stands_for_vector(shape, form)) return(matrix_from_r(x, shape, form))
  labels <- names(x)
  is_keyed <- length(labels) && !anyNA(labels) && !anyDuplicated(labels)
  if (is_keyed && (has(form, "dict") || (all(nzchar(labels)) && (!length(form) || (is.list(x) && !nzchar(sequence)))))) {
    parts <- form[["dict"]]
    forms <- lapply(match(labels, names(parts$at)), function(at) if (is.na(at)) parts$value else parts$at[[at]])
    keys <- lapply(labels, key_from_r, parts$key)
    if (anyDuplicated(hashes(keys))) undecided()
    return(dict(keys, items_from_r(x, forms)))
  }
  if (!is.list(x) && length(x) == 1 && (!nzchar(sequence) || has(form, SCALARS))) return(scalar_from_r(x[[1]], form))
  if (sequence %in% c("array", "tensor") && (!is.list(x) || !length(x))) {
    is_number <- identical(intersect(names(form[[sequence]]), c("0", "1", "2", "3")), "0") && length(x) == 1
    return(array_from_r(x, if (!is_number) length(x), form))
  }
  if (sequence == "tuple") {
    return(collection("tuple", items_from_r(x, lapply(seq_along(x) - 1, function(at) form$tuple[[paste(min(at, 9))]]))))
  }
  part <- first_filled(form[["list"]], form[["set"]], form[names(form) %in% SCALARS])
  items <- items_from_r(x, rep(list(part), length(x)))
  is_set <- sequence == "set" && !any(kinds_of(items) %in% c("list", "dict", "set", "array"))
  if (is_set) collection("set", items[!duplicated(hashes(items))]) else collection("list", items)
}

items_from_r <- function(x, forms) {
  lapply(seq_along(x), function(at) if (is.list(x)) from_r(x[[at]], forms[[at]]) else scalar_from_r(x[[at]], forms[[at]]))
}

stands_for_vector <- function(shape, form) {
  axes <- c(names(form[["array"]]), names(form[["tensor"]]))
  part <- first_filled(form[["list"]], form[["set"]], form[["tuple"]][["0"]])
  if (paste(length(shape)) %in% axes || sum(shape != 1) > 1) return(FALSE)
  "1" %in% axes || has(part, SCALARS) || (prod(shape) == 1 && has(form, SCALARS))
}

matrix_from_r <- function(x, shape, form) {
  if (!has(form, "list") || has(form, "array")) return(array_from_r(x, shape, form))
  rows <- form[["list"]]
  kind <- if (has(rows, "tuple")) "tuple" else "list"
  if (is.character(x) && length(shape) == 2 && !has(rows, "array") && !anyNA(x)) {
    return(collection("list", lapply(seq_len(shape[1]), function(row) collection(kind, lapply(x[row, ], text_value)))))
  }
  listed <- function(part, kind = "list") if (part$kind == "array") collection(kind, lapply(items_of(part), listed)) else part
  cells <- items_of(array_from_r(x, shape, list(array = first_filled(rows[["list"]], rows[["array"]]))))
  collection("list", if (has(rows, "array")) cells else lapply(cells, listed, kind))
}

array_from_r <- function(x, shape, form) {
  if (is.character(x)) undecided()
  seen <- first_filled(form[["array"]], form[["tensor"]])
  cells <- as.double(if (length(shape) > 1) aperm(array(x, shape)) else x)
  type <- if (anyNA(cells)) "f" else if (is.logical(x)) "b" else if (is.integer(x)) "i" else "f"
  if (type == "f" && has(seen, "int") && isTRUE(all(abs(cells) < 2^62 & cells == round(cells)))) {
    type <- "i"
  } else if (type == "f" && has(seen, "float32") && !has(seen, "float64")) {
    cells <- readBin(writeBin(cells, raw(), 4), "double", length(cells), 4)
  }
  numbers(cells, type, shape)
}

scalar_from_r <- function(cell, form) {
  if (is.na(cell) && (!is.double(cell) || has(form, "none"))) {
    return(if (has(form, "float") && !has(form, "none")) numbers(NaN) else NONE)
  }
  if (is.character(cell)) return(text_value(cell))
  if (is.logical(cell)) return(truth_value(cell))
  if (is.integer(cell)) return(numbers(cell, if (has(form, "float") && !has(form, "int")) "f" else "i"))
  is_whole <- has(form, "int") && !has(form, "float") && is.finite(cell) && cell == round(cell)
  if (is_whole && abs(cell) >= 2^63) undecided()
  numbers(cell, if (is_whole) "i" else "f")
}

key_from_r <- function(name, form) {
  if (has(form, "text")) return(text_value(name))
  if (has(form, "tuple")) {
    words <- strsplit(paste0(name, " "), " ", fixed = TRUE)[[1]]
    keys <- lapply(seq_along(words), function(at) key_from_r(words[at], form$tuple[[paste(at - 1)]]))
    return(collection("tuple", keys))
  }
  if (has(form, "int", "float")) {
    if (grepl("^[-+]?[0-9]+\\.?[0-9]*(e[-+]?[0-9]+)?$", name)) return(scalar_from_r(as.double(name), form))
    if (grepl("[0-9]|inf|nan", name, ignore.case = TRUE)) undecided() # Python may read it as a number.
  }
  if (has(form, "bool") && toupper(name) %in% c("TRUE", "FALSE")) truth_value(toupper(name) == "TRUE") else text_value(name)
}
