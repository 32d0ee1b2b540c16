# `assert_close`, as kit/checks/compare.py has it. A difference is a sentence, and NULL says that there is none.

KIND_WORDS <- c(
  none = "NULL", number = "one number", text = "one text", dict = "a named list or vector", set = "a set",
  array = "a vector, matrix or list", list = "a vector, matrix or list", tuple = "a vector, matrix or list"
)

tolerance_of <- function(rtol = NULL, atol = NULL) {
  list(
    is_exact = is.null(rtol) && is.null(atol),
    rtol = if (is.null(rtol)) 1e-5 else rtol,
    atol = if (is.null(atol)) 1e-8 else atol
  )
}

difference <- function(actual, expected, tolerance, any_order = FALSE, place = "") {
  at <- function(...) paste0(..., if (nzchar(place)) paste0(" Look at ", place, "."))
  are_sequences <- is_sequence(actual) && is_sequence(expected)
  ours <- as_numbers(actual)
  theirs <- as_numbers(expected)
  are_numbers <- !is.null(ours) && !is.null(theirs)
  if (any_order && are_sequences && size_of(actual) == size_of(expected)) {
    if (are_numbers && identical(ours$shape, theirs$shape)) expected <- theirs
    is_paired <- can_pair(items_of(actual), items_of(expected), tolerance)
    return(if (!is_paired) at("The items are not the expected ones, in any order."))
  }
  if (are_numbers) {
    if (!identical(ours$shape, theirs$shape)) return(at(shape_words(ours$shape, theirs$shape)))
    return(if (!all(are_close(ours, theirs, tolerance))) at(value_words(ours, theirs)))
  }
  if (are_sequences) {
    if (size_of(actual) != size_of(expected)) {
      return(at("The answer has ", count(size_of(actual), "item"), ", not ", size_of(expected), "."))
    }
    actual <- items_of(actual)
    expected <- items_of(expected)
    places <- sprintf("%s[[%d]]", place, seq_along(expected))
  } else if (actual$kind != expected$kind) {
    if (actual$kind == "none" && !nzchar(place)) {
      return("Your function returned NULL. Does it end with a loop, or with an `if` that has no `else`?")
    }
    return(at("The answer is ", KIND_WORDS[[actual$kind]], " where ", KIND_WORDS[[expected$kind]], " is expected."))
  } else if (actual$kind %in% c("none", "text")) {
    return(if (!identical(actual$text, expected$text)) at("The text is not the expected one."))
  } else {
    members <- lapply(list(actual, expected), `[[`, if (actual$kind == "set") "items" else "keys")
    found <- match(hashes(members[[2]]), hashes(members[[1]]))
    named <- function(keys) vapply(keys, function(key) as_code(paste(unlist(to_r(key)), collapse = " ")), "")
    if (anyNA(found)) return(at("The answer lacks ", named(members[[2]][is.na(found)][1]), "."))
    extra <- members[[1]][!seq_along(members[[1]]) %in% found]
    if (length(extra)) return(at("The answer should not have ", named(extra[1]), "."))
    if (actual$kind == "set") return(NULL)
    places <- sprintf("%s[[%s]]", place, named(expected$keys))
    actual <- actual$items[found]
    expected <- expected$items
  }
  for (index in seq_along(expected)) {
    words <- difference(actual[[index]], expected[[index]], tolerance, any_order, places[index])
    if (!is.null(words)) return(words)
  }
}

are_close <- function(actual, expected, tolerance) {
  ours <- actual$cells
  theirs <- expected$cells
  allowed <- if (expected$type != "f" && tolerance$is_exact) 1e-6 else tolerance$atol + tolerance$rtol * abs(theirs)
  close <- ifelse(is.finite(theirs), abs(ours - theirs) <= allowed, ours == theirs | (is.na(ours) & is.na(theirs)))
  close %in% TRUE
}

# Return whether each expected item can have a close item of its own.
can_pair <- function(actual, expected, tolerance) {
  if (length(expected) > 200) undecided()
  fits <- lapply(expected, function(item) {
    which(vapply(actual, function(own) is.null(difference(own, item, tolerance)), NA))
  })
  owner <- integer(length(actual))
  seat <- function(item) {
    for (own in fits[[item]][order(owner[fits[[item]]])]) {
      if (tried[own]) next
      tried[own] <<- TRUE
      if (owner[own] == 0 || seat(owner[own])) {
        owner[own] <<- item
        return(TRUE)
      }
    }
    FALSE
  }
  for (item in seq_along(expected)) {
    tried <- logical(length(actual))
    if (!seat(item)) return(FALSE)
  }
  TRUE
}

shape_words <- function(ours, theirs) {
  shape <- function(sizes) {
    switch(min(length(sizes), 3) + 1,
      "one number", paste("a vector of length", sizes),
      paste("a", paste(sizes, collapse = " x "), "matrix"), paste("a", paste(sizes, collapse = " x "), "array")
    )
  }
  advice <- if (length(ours) < length(theirs) && identical(ours[ours != 1], theirs[theirs != 1])) {
    " R drops a dimension of size 1 from `x[i, ]` unless you write `x[i, , drop = FALSE]`."
  } else if (length(ours) == 2 && identical(ours, rev(theirs))) {
    " Its rows and columns are swapped, as `apply(x, 1, f)` and `sapply` leave them."
  }
  paste0("The answer is ", shape(ours), " where ", shape(theirs), " is expected.", advice)
}

value_words <- function(actual, expected) {
  ours <- actual$cells
  theirs <- expected$cells
  # This is loose, since a public check's expected numbers are often rounded.
  is_near <- function(cells) isTRUE(all(abs(cells - theirs) <= 1e-4 * max(abs(theirs)) + 3e-3 * abs(theirs)))
  largest <- which.max(abs(theirs))
  if (any(is.na(ours) & !is.na(theirs))) {
    "The answer holds NA or NaN. That comes from an index past the end, Inf / Inf, 0 / 0 or 0 * log(0)."
  } else if (any(is.infinite(ours) & is.finite(theirs))) {
    "The answer holds Inf. A number overflowed, or something was divided by 0, or log(0) was taken."
  } else if (!all(is.finite(theirs))) {
    "The values are not the expected ones."
  } else if (expected$type == "i" && (all(ours == theirs + 1) || all(ours == theirs - 1))) {
    "The values are off by one. R counts from 1."
  } else if (is_near(ours)) {
    "The values are close, but not close enough. Do you round, or leave out or add a small constant?"
  } else if (is_near(-ours)) {
    "The values have the wrong sign."
  } else if (length(actual$shape) == 2 && actual$shape[1] == actual$shape[2] && is_near(c(to_r(actual)))) {
    "The answer is transposed: its rows and columns are swapped."
  } else if (length(unique(theirs[theirs != 0])) > 1 && is_near(ours * theirs[largest] / ours[largest])) {
    "The values are off by a constant factor: a scaling step is missing, wrong or done twice."
  } else {
    "The values are not the expected ones."
  }
}

count <- function(number, noun) paste0(number, " ", noun, if (number != 1) "s")
