"""The rows of the table that need no trial, since the error and its line tell the slip. See docs/feedback.md."""

from __future__ import annotations

from autograder.kit.slips.rows import Certain

_SYNTAX = "(Syntax|Indentation)Error"
_NAME = "NameError: name '(%s)'"

CERTAIN = [
    Certain(
        "The checks pass an argument by a name that this function lacks. Keep the parameters' names as you got them.",
        "TypeError: .*unexpected keyword",
        r"^\s*def \w+\((.*:|[^)]*)\s*$",
    ),
    Certain(
        "This line needs a file or a folder that is not there. The checks do not have your own folders.",
        "FileNotFoundError|OSError: Cannot save file into a non-existent directory",
    ),
    Certain(
        "Python assigns with `=`. It reads R's `<-` as `less than minus`.",
        "(Name|UnboundLocal|Syntax)Error",
        r"^\s*[\w, ]+<-",
    ),
    Certain(
        "Python writes `True` and `False`, with one capital.",
        _NAME % "TRUE|FALSE|true|false|T|F",
        r"(?i)\b(true|false)\b|=\s*[TF]\b",
    ),
    Certain(
        "Python's word for nothing is `None`. A missing number is `np.nan`.", _NAME % "NULL|null|none|NA|NaN|nan|nil"
    ),
    Certain("Python writes infinity as `np.inf` or `float('inf')`.", _NAME % "Inf|inf|Infinity"),
    Certain(
        "That function is R's. Python has `len(x)`, `x.shape`, `x.T`, `range(n)` and `[1, 2]`.",
        _NAME % "length|nrow|ncol|dim|nchar|seq|seq_len|seq_along|rep|c|t",
        r"\b(length|nrow|ncol|dim|nchar|seq\w*|rep|c|t)\(",
    ),
    Certain(
        "That function is R's, and Python has none of that name.",
        _NAME
        % "paste0?|ifelse|stop|which|rowSums|colSums|rowMeans|colMeans|cbind|rbind|[sl]apply|tolower|strsplit|pmax",
    ),
    Certain(
        "A mathematical function needs its library's name in front, as in `np.sqrt(x)`.",
        _NAME % "sqrt|exp|log|log2|sin|cos|tanh|mean|zeros|ones|array|arange|argmax|dot|outer",
        r"(?<![\w.])(sqrt|exp|log2?|sin|cos|tanh|mean|zeros|ones|array|arange|argmax|dot|outer)\(",
    ),
    Certain(
        "A library is used under a name that no `import` gives it.",
        _NAME % "np|numpy|math|pd|pandas|torch|re|json|random|itertools|collections|Counter|defaultdict|copy",
    ),
    Certain(
        "Python's matrix product is `@`, not `%*%`. Its remainder is `%`, and its `%in%` is `in`.",
        _SYNTAX,
        r"%(\*|in|/|o)?%",
    ),
    Certain("Python writes `and`, `or` and `not` for `&&`, `||` and `!`.", _SYNTAX, r"&&|\|\||!(?!=)"),
    Certain("Python writes `elif` for `else if`.", _SYNTAX, r"\belse\s+if\b"),
    Certain(
        "Python marks a block with `:` and indentation, not with braces.",
        _SYNTAX,
        r"^\s*(if|for|while|else|def)\b.*\{\s*$",
    ),
    Certain(
        "Python loops with `for i in range(n):`, and has no `1:n`.", _SYNTAX, r"\bfor\b[^\[]*\bin\s+\(?\w+\s*:\s*[\w(]"
    ),
    Certain("Python has no `$`. Take an item of a dict with `d['key']`.", _SYNTAX, r"\w\$\w"),
    Certain("Python has no `++`. Write `+= 1`.", _SYNTAX, r"\w\+\+\s*$"),
    Certain(
        "A comparison needs `==`. A single `=` assigns.",
        _SYNTAX,
        r"^\s*(if|elif|while)\b(?:[^()]|\([^()]*\))*?[^=!<>(]=(?!=)",
    ),
    Certain(
        "A line that starts a block must end with a colon.",
        "SyntaxError",
        r"^\s*(if|elif|else|for|while|def|try|with)\b[^:]*[^:,(\[\s]\s*$(?<![-+*/])",
    ),
    Certain(
        "A number stands right before a name. A product needs its `*`, as in `2 * x`, and no name starts with a digit.",
        "SyntaxError: .*invalid (decimal literal|syntax)",
        r"(?<![\w.])(?!0[xob])\d+(\.\d+)?(?![eE][-+]?\d|[jJL]\b)[A-Za-z]",
    ),
    Certain(
        "A bracket or a quotation mark has no partner.",
        "SyntaxError: .*(never closed|unmatched|does not match|unterminated)",
    ),
    Certain(
        "The lines of a block must all be indented alike, and further than the line that starts it.", "IndentationError"
    ),
    Certain(
        "In Python `^` is not a power, as it is in R. Write `**`.",
        r"(Type|NotImplemented|Runtime)Error: .*(xor|for \^)",
        r"\^",
    ),
    Certain(
        "A list cannot be a key of a dict or a member of a set. A tuple can.", "TypeError: .*unhashable type: 'list'"
    ),
]

# These are true whenever they fit, but say less than a trial does, so they come after the trials.
LAST_RESORT = [
    Certain(
        "A float is used as an index or a size. `/` always gives a float; `//` and `int` give whole numbers.",
        r"(Type|Index)Error: .*(indices must be integers.*float|'(numpy\.)?float\d*' object cannot be interpreted"
        r"|slice indices must be|arrays used as indices must be)",
    ),
    Certain("A name is misspelt, or is used before any line has set it. Capitals matter.", "(Name|UnboundLocal)Error"),
    Certain(
        "A value is None. It may come from a function that has no `return`, or from a method such as `sort`.",
        "(Type|Attribute)Error: .*NoneType",
    ),
    Certain(
        "A list is used as if it were an array. `np.array` makes an array of it.",
        r"AttributeError: 'list' object has no attribute '(shape|T|sum|mean|max|min|reshape)'",
    ),
    Certain(
        "This kind of value has no method or attribute of that name. Check the spelling, and the value's type.",
        "AttributeError: .*has no attribute",
    ),
    Certain(
        "A whole array is used as one condition. Use `.any()`, `.all()` or `np.where`.",
        "(Value|Runtime)Error: .*(truth value|Boolean value).*ambiguous",
        r"\b(if|elif|while|and|or|not)\b|(?<!\.)\b(max|min)\(",
    ),
    Certain(
        "A call has too many or too few arguments, or one with an unknown name.",
        r"TypeError: .*(required positional|positional arguments? but|unexpected keyword|takes (at most|exactly) )",
    ),
    Certain(
        "Something that is no function is called. A `*` may be missing, or a variable has taken a function's name.",
        "TypeError: .*not callable",
    ),
    Certain("For some input, a line divides by zero. Look at what should happen in that case.", "ZeroDivisionError"),
    Certain(
        "For some input, a line takes the largest or smallest of nothing. Look at what should happen in that case.",
        r"ValueError: (max|min)\(\).*empty",
    ),
]
