# A value as a check sees it in grading, which is in Python. Its `kind` is "none", "number", "array", "text", "list",
# "tuple", "set" or "dict". The `type` of numbers is "b", "i" or "f", and an array's cells go row by row.

NONE <- list(kind = "none")
numbers <- function(cells, type = "f", shape = integer()) {
  list(kind = if (length(shape)) "array" else "number", type = type, shape = as.integer(shape), cells = as.double(cells))
}
truth_value <- function(is_true) numbers(is_true, "b")
text_value <- function(text) list(kind = "text", text = enc2utf8(text))
collection <- function(kind, items) list(kind = kind, items = unname(items))
dict <- function(keys, items) list(kind = "dict", keys = unname(keys), items = unname(items))

kinds_of <- function(values) vapply(values, `[[`, "", "kind")
is_sequence <- function(value) value$kind %in% c("array", "list", "tuple")
is_numbers <- function(value) value$kind %in% c("array", "number")
widest <- function(types) if ("f" %in% types || !length(types)) "f" else if ("i" %in% types) "i" else "b"
size_of <- function(value) if (value$kind == "array") value$shape[1] else length(value$items)

# Return the items of a sequence. Those of a matrix are its rows.
items_of <- function(value) {
  if (value$kind != "array") return(value$items)
  width <- prod(value$shape[-1])
  lapply(seq_len(value$shape[1]), function(row) {
    numbers(value$cells[(row - 1) * width + seq_len(width)], value$type, value$shape[-1])
  })
}

# Return a value as a number or an array, or NULL if it is anything else.
as_numbers <- function(value) {
  if (is_numbers(value)) return(value)
  if (!is_sequence(value)) return(NULL)
  parts <- lapply(value$items, as_numbers)
  shapes <- unique(lapply(parts, `[[`, "shape"))
  if (any(vapply(parts, is.null, NA)) || length(shapes) > 1) return(NULL)
  type <- widest(vapply(parts, `[[`, "", "type"))
  numbers(unlist(lapply(parts, `[[`, "cells")), type, c(length(parts), unlist(shapes)))
}

# Return a text for each key of a dict or member of a set, which is the same for those that are equal.
hashes <- function(keys) {
  vapply(keys, function(key) {
    switch(key$kind,
      none = "none",
      number = sprintf("%.17g", key$cells + 0),
      text = paste0(nchar(key$text, "bytes"), "'", key$text),
      tuple = paste0("(", paste(hashes(key$items), collapse = ","), ")"),
      undecided()
    )
  }, "")
}

# Return a value as R code gets it. `shift` is added to numbers.
to_r <- function(value, shift = 0) {
  if (is_numbers(value)) {
    cells <- if (value$type == "b") value$cells != 0 else value$cells + shift
    return(if (length(value$shape) > 1) aperm(array(cells, rev(value$shape))) else cells)
  }
  if (value$kind %in% c("none", "text")) return(value$text)
  items <- lapply(value$items, to_r, shift)
  if (value$kind == "dict") {
    return(structure(items, names = vapply(value$keys, function(key) paste(unlist(to_r(key)), collapse = " "), "")))
  }
  is_flat <- all(kinds_of(value$items) %in% c("number", "text")) && length(unique(lapply(items, typeof))) == 1
  if (is_flat) unlist(items) else items
}

# Return R code for a value. It is cut short unless it is to be pasted.
as_code <- function(x, digits = 7, most = 700) {
  if (is.function(x)) return(if (is.null(attr(x, "code"))) "<a function>" else attr(x, "code"))
  code <- if (is.object(x) || !(is.atomic(x) || is.list(x)) || !length(x)) {
    paste(trimws(deparse(x, 500L, nlines = 20L)), collapse = " ")
  } else if (is.matrix(x) && is.atomic(x)) {
    rows <- vapply(seq_len(min(nrow(x), most)), function(row) as_code(unname(x[row, ]), digits, most), "")
    paste0("rbind(", paste(rows, collapse = ", "), ")")
  } else if (length(dim(x)) > 1) {
    paste0("array(", as_code(c(x), digits, most), ", ", as_code(dim(x)), ")")
  } else {
    x <- utils::head(x, most)
    parts <- if (is.list(x)) vapply(x, as_code, "", digits, most) else cells_as_code(x, digits)
    labels <- if (is.null(names(x))) "" else names(x)
    labels <- ifelse(labels == "", "", paste0(ifelse(make.names(labels) == labels, labels, cells_as_code(labels)), " = "))
    inside <- paste0(labels, parts, collapse = ", ")
    if (is.list(x)) paste0("list(", inside, ")") else if (identical(inside, parts[[1]])) inside else paste0("c(", inside, ")")
  }
  if (nchar(code) > most) paste(substr(code, 1, most), "...") else code
}

cells_as_code <- function(x, digits = 7) {
  if (is.character(x)) encodeString(x, quote = '"') else if (is.double(x)) sprintf("%.*g", digits, x) else paste(x)
}
