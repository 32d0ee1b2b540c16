# Works out the terms of a check, as Python and numpy would. A case that is not written out here is left undecided.

# End the check. This is no error, so a `try` in the student's code lets it through.
conclude <- function(status, ...) {
  stop(structure(class = c("verdict", "condition"), list(message = "", result = list(status = status, ...))))
}
undecided <- function() conclude("on_handing_in")
unusable <- function() {
  conclude("failed", words = "The check could not use your answer. Is it of the kind and shape that is asked for?")
}

evaluate <- function(term, slots) {
  if (term$kind != "term") return(term)
  parts <- term$operands
  switch(term$operation,
    slot = slots[[paste(parts[[1]]$cells)]],
    and = ,
    or = {
      for (part in utils::head(parts, -1)) {
        value <- evaluate(part, slots)
        if (is_true(value) == (term$operation == "or")) return(value)
      }
      evaluate(parts[[length(parts)]], slots)
    },
    each = collection("list", lapply(iterated(evaluate(parts[[2]], slots)), function(item) {
      slots[[paste(parts[[1]]$cells)]] <- item
      evaluate(parts[[3]], slots)
    })),
    do.call(OPERATIONS[[term$operation]], lapply(parts, evaluate, slots))
  )
}

is_true <- function(value) {
  if (!is_numbers(value)) return(if (value$kind == "text") nzchar(value$text) else length(value$items) > 0)
  if (length(value$cells) > 1) unusable() else if (!length(value$cells)) undecided()
  !identical(value$cells, 0)
}

iterated <- function(value) {
  switch(value$kind,
    none = , number = unusable(),
    set = , dict = undecided(), # Their order is not the same here.
    text = lapply(strsplit(value$text, "")[[1]], text_value),
    items_of(value)
  )
}

subscript <- function(value, index) {
  if (value$kind == "dict") {
    found <- match(hashes(list(index)), hashes(value$keys))
    return(if (is.na(found)) unusable() else value$items[[found]])
  }
  if (value$kind == "array" && index$kind == "tuple") return(Reduce(subscript, index$items, value))
  if (index$kind == "text" || value$kind %in% c("none", "number", "set")) unusable()
  if (index$kind != "number" || index$type != "i") undecided()
  items <- iterated(value)
  if (index$cells >= length(items) || index$cells < -length(items)) unusable()
  items[[index$cells %% length(items) + 1]]
}

# Return the cells of two arrays, both stretched to one shape.
broadcast <- function(left, right) {
  axes <- max(length(left$shape), length(right$shape))
  shapes <- lapply(list(left, right), function(side) c(rep(1L, axes - length(side$shape)), side$shape))
  shape <- ifelse(shapes[[1]] == 1, shapes[[2]], shapes[[1]])
  if (any(shapes[[2]] != 1 & shapes[[2]] != shape)) unusable()
  stretched <- function(cells, own) {
    if (length(cells) %in% c(1, prod(shape))) return(rep_len(cells, prod(shape)))
    places <- Map(function(size, wanted) rep_len(seq_len(size), wanted), rev(own), rev(shape))
    c(do.call(`[`, c(list(array(cells, rev(own))), places)))
  }
  list(left = stretched(left$cells, shapes[[1]]), right = stretched(right$cells, shapes[[2]]), shape = shape)
}

elementwise <- function(operator) {
  function(left, right) {
    if (left$kind == "none" || right$kind == "none") if (operator %in% c("==", "!=")) undecided() else unusable()
    is_plain <- left$kind == "number" && right$kind == "number"
    if (!(is_plain || "array" %in% c(left$kind, right$kind))) undecided()
    left <- as_numbers(left)
    right <- as_numbers(right)
    if (is.null(left) || is.null(right)) undecided()
    sides <- broadcast(left, right)
    cells <- get(operator, baseenv())(sides$left, sides$right)
    if (is.logical(cells)) return(numbers(ifelse(is.na(cells), operator == "!=", cells), "b", sides$shape))
    type <- if (operator == "/") "f" else widest(c(left$type, right$type))
    # Python raises an error where numpy gives Inf or NaN, and whole numbers overflow or refuse a negative power.
    is_odd <- if (type == "f") is_plain && !all(is.finite(cells)) else any(abs(cells) > 2^53 | cells != round(cells))
    if (type == "b" || is_odd) undecided()
    numbers(cells, type, sides$shape)
  }
}

equals <- function(left, right) {
  if ("array" %in% c(left$kind, right$kind) || (left$kind == "number" && right$kind == "number")) {
    return(elementwise("==")(left, right))
  }
  if (left$kind != right$kind || length(left$items) != length(right$items)) return(truth_value(FALSE))
  if (left$kind == "set") return(truth_value(setequal(hashes(left$items), hashes(right$items))))
  if (left$kind == "dict") {
    found <- match(hashes(left$keys), hashes(right$keys))
    if (anyNA(found)) return(truth_value(FALSE))
    right$items <- right$items[found]
  }
  for (index in seq_along(left$items)) {
    if (!is_true(equals(left$items[[index]], right$items[[index]]))) return(truth_value(FALSE))
  }
  truth_value(identical(left$text, right$text))
}

contains <- function(item, whole) {
  if (whole$kind == "text") return(if (item$kind == "text") grepl(item$text, whole$text, fixed = TRUE) else unusable())
  if (whole$kind %in% c("set", "dict")) {
    return(hashes(list(item)) %in% hashes(if (whole$kind == "set") whole$items else whole$keys))
  }
  if (whole$kind == "array") return(any(equals(whole, item)$cells != 0))
  !is.na(Position(function(own) is_true(equals(own, item)), iterated(whole)))
}

is_approx <- function(actual, expected, relative, absolute) {
  ours <- as_numbers(actual)
  theirs <- as_numbers(expected)
  if (is.null(theirs) || length(theirs$shape) > 1 && expected$kind != "array") undecided()
  if (actual$kind == "none" && expected$kind != "array") return(FALSE)
  if (is.null(ours) || "b" %in% c(ours$type, theirs$type) || length(ours$shape) != length(theirs$shape)) undecided()
  if (!identical(ours$shape, theirs$shape)) return(FALSE)
  share <- if (relative$kind != "none") relative$cells else if (absolute$kind == "none") 1e-6 else 0
  allowed <- pmax(share * abs(theirs$cells), if (absolute$kind == "none") 1e-12 else absolute$cells)
  isTRUE(all(ours$cells == theirs$cells | (is.finite(theirs$cells) & abs(ours$cells - theirs$cells) <= allowed)))
}

of_numbers <- function(use) {
  function(value) {
    array <- as_numbers(value)
    if (is.null(array)) undecided()
    use(array)
  }
}
each_cell <- function(f) of_numbers(function(x) numbers(suppressWarnings(f(x$cells)), "f", x$shape))
extreme <- function(f) of_numbers(function(x) if (length(x$cells)) numbers(f(x$cells), x$type) else unusable())
signed <- function(f) {
  function(x) if (is_numbers(x) && x$type != "b") numbers(f(x$cells), x$type, x$shape) else undecided()
}

OPERATIONS <- c(
  sapply(c("+", "-", "*", "/", "^", "<", "<=", ">", ">="), elementwise),
  lapply(c(exp = exp, log = log, sqrt = sqrt, sin = sin, cos = cos, tanh = tanh), each_cell),
  list(
    "[" = subscript,
    "==" = equals,
    "!=" = function(left, right) {
      same <- equals(left, right)
      numbers(1 - same$cells, "b", same$shape)
    },
    "%*%" = function(left, right) {
      if (left$kind != "array" || right$kind != "array" || max(lengths(list(left$shape, right$shape))) > 2) undecided()
      if (left$shape[length(left$shape)] != right$shape[1]) unusable()
      if (!"f" %in% c(left$type, right$type) || !right$shape[1]) undecided()
      product <- crossprod(matrix(left$cells, right$shape[1]), t(matrix(right$cells, ncol = right$shape[1])))
      numbers(t(product), "f", c(utils::head(left$shape, -1), right$shape[-1]))
    },
    "in" = function(item, whole) truth_value(contains(item, whole)),
    approx = function(...) truth_value(is_approx(...)),
    is.null = function(value) truth_value(value$kind == "none"),
    not = function(value) truth_value(!is_true(value)),
    negative = signed(`-`),
    abs = signed(abs),
    list = function(...) collection("list", list(...)),
    tuple = function(...) collection("tuple", list(...)),
    as.list = function(value) collection("list", iterated(value)),
    as.array = of_numbers(identity),
    only_array = function(value) if (value$kind == "array") value else undecided(),
    flat = function(array) numbers(array$cells, array$type, length(array$cells)),
    unpack = function(value, size) {
      items <- iterated(value)
      if (length(items) == size$cells) collection("tuple", items) else unusable()
    },
    length = function(value) {
      if (value$kind %in% c("none", "number")) unusable()
      numbers(if (value$kind == "text") nchar(value$text) else size_of(value), "i")
    },
    dim = of_numbers(function(x) collection("tuple", lapply(x$shape, numbers, "i"))),
    sum = of_numbers(function(x) numbers(sum(x$cells), if (x$type == "f") "f" else "i")),
    mean = of_numbers(function(x) numbers(mean(x$cells))),
    max = extreme(max),
    min = extreme(min),
    all = function(value) truth_value(is.na(Position(Negate(is_true), iterated(value)))),
    any = function(value) truth_value(!is.na(Position(is_true, iterated(value)))),
    assert = function(value, words, actual = NULL, expected = NULL) {
      if (is_true(value)) NONE else conclude("failed", words = words$text, actual = actual, expected = expected)
    },
    assert_close = function(actual, expected, rtol, atol, any_order) {
      words <- difference(actual, expected, tolerance_of(rtol$cells, atol$cells), is_true(any_order))
      if (is.null(words)) NONE else conclude("failed", words = words, actual = actual, expected = expected)
    },
    read_number = function(answer) {
      x <- as_numbers(answer)
      if (length(x$cells) == 1 && x$type != "b" && is.finite(x$cells)) return(numbers(x$cells))
      conclude("failed", words = "Answer with one number, without quotes. Write its decimals after a point, not a comma.")
    },
    read_choice = function(answer, options) {
      allowed <- strsplit(tolower(options$text), "")[[1]]
      if (letter_in(answer) %in% allowed) return(text_value(letter_in(answer)))
      conclude("failed", words = paste0("Answer with one letter, in quotes. The options are ", toString(allowed), "."))
    }
  )
)

letter_in <- function(answer) {
  pattern <- "(*UCP)^\\s*[(\\[]?\\s*([A-Za-z])\\s*[)\\]]?\\.?\\s*$"
  is_letter <- answer$kind == "text" && grepl(pattern, answer$text, perl = TRUE)
  if (is_letter) tolower(sub(pattern, "\\1", answer$text, perl = TRUE)) else NA
}
