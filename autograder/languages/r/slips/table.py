"""The table of slips in R. docs/feedback.md says how to add a row.

A hint must be true whenever its row fits, and names the kind of slip, never the student's code or a value.
"""

from __future__ import annotations

from autograder.kit.slips.rows import GUESS, LIKELY, Certain, Tried
from autograder.languages.r.slips import finders as f
from autograder.languages.r.slips.finders import around, shape, signs, switch, words

_NO_OBJECT = r".*object .(%s). not found"
_NO_FUNCTION = r".*could not find function .(%s)\W"
_SYNTAX = r"SyntaxError|.*unexpected "
_SHAPES = "transposed axes_swapped wrong_shape other_axis"
_COUNTS = "one_too_many one_too_few too_many_items too_few_items off_by_one shifted"

CERTAIN = [
    Certain("R writes `TRUE` and `FALSE`, all in capitals.", _NO_OBJECT % "True|False|true|false"),
    Certain("R's word for nothing is `NULL`. A missing value is `NA`.", _NO_OBJECT % "None|null|Null|none|nan|na"),
    Certain("R writes infinity as `Inf`.", _NO_OBJECT % "inf|Infinity"),
    Certain(
        "R has `length(x)` for a vector or a list, and `nchar(x)` for the letters of a text.", _NO_FUNCTION % "len"
    ),
    Certain("That function is numpy's. R needs no prefix, as in `exp(x)`.", _NO_FUNCTION % r"(np|math)\.[\w.]+"),
    Certain("R's natural logarithm is `log`.", _NO_FUNCTION % "ln"),
    Certain(
        "That function is Python's, and R has none of that name.",
        _NO_FUNCTION % "sorted|reversed|enumerate|dict|int|float|isinstance|zeros|argmax|argmin",
    ),
    Certain("In R, `return` is a function, so it needs brackets: `return(x)`.", _SYNTAX, r"\breturn\s+[\w\"'.]"),
    Certain("R writes `else if` for `elif`.", _SYNTAX, r"\belif\b"),
    Certain("R has no `+=`. Write `x <- x + 1`.", _SYNTAX, r"[-+*/]="),
    Certain("R writes `&&`, `||` and `!` for `and`, `or` and `not`.", _SYNTAX, r"\b(and|or|not)\s+[\w(]"),
    Certain("R compares with `==`. A single `=` assigns.", _SYNTAX, r"\b(if|while)\s*\([^()=]*[^=!<>()]=[^=]"),
    Certain("R needs brackets around what follows `if`, `for` and `while`.", _SYNTAX, r"\b(if|for|while)\s+\w"),
]

TRIED = [
    # Habits from Python.
    Tried(
        "R counts from 1. The index 0 gives nothing, and no error.",
        shape("A[0]", "A[1]"),
        shape("A[[0]]", "A[[1]]"),
        shape("A[0, B]", "A[1, B]"),
        shape("A[B, 0]", "A[B, 1]"),
        shape("A[0, ]", "A[1, ]"),
        shape("A[, 0]", "A[, 1]"),
        shape("0:(A - 1)", "seq_len(A)"),
        rank=LIKELY - 1,
    ),
    Tried(
        "A negative index leaves an item out. The last item is `x[length(x)]`.",
        shape("A[-1]", "A[length(A)]"),
        shape("A[[-1]]", "A[[length(A)]]"),
        shape("A[-1, ]", "A[nrow(A), ]"),
        rank=LIKELY,
    ),
    Tried(
        "`range` gives the least and the greatest value. The numbers from 1 to n are `seq_len(n)`.",
        shape("range(A)", "seq_len(A)"),
        rank=LIKELY - 1,
    ),
    # What a function gives back.
    Tried("A `return` is inside a loop, so the function ends in an early round.", f.return_in_loop, rank=LIKELY - 2),
    Tried(
        "`return` gives back only what is in its own brackets, so the rest is lost.", f.short_return, rank=LIKELY - 2
    ),
    Tried(
        "A function gives back the value of its last line. Yours ends in a loop, an assignment or printing.",
        f.no_value,
        rank=LIKELY - 1,
    ),
    Tried(
        "A line works out a value and does not keep it. Assign it with `<-`, as in `x <- append(x, y)`.",
        f.lost_results,
        rank=LIKELY - 1,
    ),
    # Sequences.
    Tried(
        "`:` goes before arithmetic, so `1:n - 1` is `(1:n) - 1`. Put brackets around an end that is worked out.",
        *(shape(f"A:B {sign} C", f"A:(B {sign} C)") for sign in "+-*/"),
        *(shape(f"A {sign} B:C", f"(A {sign} B):C") for sign in "+-*"),
        *(shape(f"A {one} B:C {other} D", f"(A {one} B):(C {other} D)") for one in "+-" for other in "+-"),
        rank=LIKELY - 1,
    ),
    Tried(
        "`a:b` counts down if b is less than a, so `1:0` has two items. `seq_len(n)` and `seq_along(x)` can be empty.",
        shape("A:B", "seq(A, length.out = max(0, B - A + 1))"),
        rank=LIKELY,
    ),
    # Vectors and lists.
    Tried(
        "`max` and `min` give one number for all their arguments. `pmax` and `pmin` work item by item.",
        words("max pmax", "min pmin"),
        rank=LIKELY,
    ),
    Tried(
        "`if` takes one TRUE or FALSE. To choose for each item of a vector, use `ifelse`.",
        shape("if (A) return(B) else return(C)", "return(ifelse(A, B, C))"),
        shape("if (A) { return(B) } else { return(C) }", "return(ifelse(A, B, C))"),
        shape("if (A) B else C", "ifelse(A, B, C)"),
        rank=LIKELY,
    ),
    Tried(
        "`if` takes one TRUE or FALSE, and this condition can have several. `any` or `all` makes one of them.",
        shape("if (A) B", "if (any(A)) B", "if (all(A)) B"),
        shape("if (A) B else C", "if (any(A)) B else C", "if (all(A)) B else C"),
    ),
    Tried(
        "`&&` and `||` take single values, and stop once the answer is known. `&` and `|` work item by item.",
        signs("&& &", "|| |"),
        rank=LIKELY,
    ),
    Tried(
        "A comparison with `NA` or `NULL` is never TRUE. Use `is.na` or `is.null`.",
        shape("A == NA", "is.na(A)"),
        shape("A != NA", "!is.na(A)"),
        shape("A == NULL", "is.null(A)"),
        shape("A != NULL", "!is.null(A)"),
        rank=LIKELY - 2,
    ),
    Tried("Look at how missing values are treated: see `na.rm`.", switch("sum mean max min sd var median", "na.rm")),
    Tried("`[` gives a part of a list, which is still a list. `[[` gives the item itself.", shape("A[B]", "A[[B]]")),
    Tried("`[[` takes exactly one item, which must be there. `[` takes any number.", shape("A[[B]]", "A[B]")),
    Tried(
        "`strsplit` and `lapply` give a list, with one item for each of their input's.",
        around("strsplit lapply", "unlist(A)"),
        rank=LIKELY,
    ),
    Tried(
        "`==` compares item by item. To ask whether a value is among others, use `%in%`.", shape("A == B", "A %in% B")
    ),
    Tried(
        "`length` counts all the items of a vector or a matrix. Rows are `nrow`, columns `ncol` and letters `nchar`.",
        shape("length(A)", "nrow(A)", "ncol(A)", "nchar(A)"),
        rank=LIKELY,
    ),
    Tried("`paste` puts a space between its parts, and `paste0` puts nothing.", words("paste paste0")),
    Tried(
        "`sort` gives the values in order, `order` their positions, and `rank` their ranks.", words("sort order rank")
    ),
    Tried("The order is the wrong way round. See `decreasing`.", switch("sort order", "decreasing"), rank=LIKELY),
    Tried("`max` gives the greatest value, and `which.max` its position.", words("max which.max", "min which.min")),
    # Matrices.
    Tried(
        "Taking one row or column of a matrix gives a plain vector. `drop = FALSE` keeps it a matrix.",
        f.kept_dimensions,
        rank=LIKELY,
        cues="too_few_axes number_for_array",
    ),
    Tried(
        "Rows and columns are mixed up: `rowSums` gives one number for each row, and `colSums` one for each column.",
        words("rowSums colSums", "rowMeans colMeans"),
        rank=LIKELY,
        cues=_SHAPES,
    ),
    Tried("Rows and columns are mixed up: the margin 1 is rows, and 2 is columns.", f.other_margin, rank=LIKELY),
    Tried("Rows and columns are mixed up.", words("nrow ncol", "rbind cbind", "upper.tri lower.tri"), cues=_SHAPES),
    Tried(
        "`apply` and `sapply` put each result in a column, even when they go over rows. `t` turns that round.",
        around("apply sapply vapply", "t(A)"),
        rank=LIKELY,
        cues=_SHAPES,
    ),
    Tried("`matrix` fills column by column, unless it has `byrow = TRUE`.", switch("matrix", "byrow"), rank=LIKELY),
    Tried("`*` multiplies item by item, and `%*%` is the matrix product.", signs("* %*%"), cues=_SHAPES),
    Tried(
        "R recycles a vector down the columns of a matrix. To use one number for each column, see `sweep`.",
        *(shape(f"A {sign} B", f"sweep(A, 2, B, '{sign}', FALSE)") for sign in "-+/*"),
        *(shape(f"B {sign} A", f"sweep(A, 2, B, '{sign}', FALSE)") for sign in "+*"),
    ),
    Tried(
        "A matrix is the wrong way round. Look at which sides need `t`, and at the order of a product.",
        shape("A %*% B", "A %*% t(B)", "t(A) %*% B", "B %*% A"),
        shape("t(A)", "A"),
        cues=_SHAPES,
    ),
    Tried(
        "`sum`, `mean` and `max` give one number for a whole matrix. This needs one for each row or column.",
        shape("sum(A)", "rowSums(A)", "colSums(A)"),
        shape("mean(A)", "rowMeans(A)", "colMeans(A)"),
        shape("max(A)", "apply(A, 1, max)"),
    ),
    # Arithmetic and comparisons.
    Tried("A logarithm has the wrong base. R's `log` is the natural one.", words("log log2 log10"), rank=LIKELY),
    Tried("`/` divides, `%/%` also rounds down, and `%%` gives the remainder.", signs("/ %/% %%"), cues="scaled"),
    Tried("A sum and a mean are mixed up.", words("sum mean", "rowSums rowMeans", "colSums colMeans"), cues="scaled"),
    Tried("The least and the greatest are mixed up.", words("min max", "pmin pmax", "which.min which.max")),
    Tried("`any` and `all`, or `and` and `or`, are mixed up.", words("any all"), signs("&& ||", "& |"), rank=GUESS),
    Tried("A comparison is wrong where its two sides are equal.", signs("< <=", "> >="), rank=GUESS),
    Tried("A comparison is the wrong way round.", signs("< >", "<= >=", "== !="), rank=GUESS),
    Tried("A sign is wrong.", signs("+ -"), shape("-A", "A"), shape("A - B", "B - A"), rank=GUESS, cues="wrong_sign"),
    Tried(
        "A position or a count is off by one. R counts from 1, and `a:b` includes both ends.",
        shape("A + 1", "A"),
        shape("A - 1", "A"),
        shape("A:B", "(A + 1):B", "A:(B - 1)", "A:(B + 1)", "(A - 1):B"),
        shape("seq_len(A)", "seq_len(A - 1)", "seq_len(A + 1)"),
        shape("A[B]", "A[B + 1]", "A[B - 1]"),
        rank=GUESS,
        cues=_COUNTS,
    ),
]
