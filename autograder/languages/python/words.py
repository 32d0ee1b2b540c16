"""Python as the report on similarity compares it. It uses no parser, so broken files work too."""

from __future__ import annotations

import builtins
import keyword
import re
from collections.abc import Iterator

from autograder.languages.words import Bodies, Word, split_lines

# An unclosed string ends with its line or the file: to fail and try again would take quadratic time.
_TOKEN = re.compile(
    r"""(?P<skip>\#[^\n]*|\\\n)
      | (?P<string>[rbfuRBFU]{0,2}(?:
            (?P<long>"{3}|'{3})(?:\\.|(?!(?P=long)).)*+(?P=long)?
          | (?P<short>["'])(?:\\.|(?!(?P=short))[^\n])*+(?P=short)?))
      | \d[\w.]* | \w+ | [=!<>]= | [^\s\ufeff] | \n""",
    re.VERBOSE | re.DOTALL,
)
_STRING = '""'
_OPENING, _CLOSING = frozenset("([{"), frozenset(")]}")
_NEVER_IN_BRACKETS = frozenset({"def", "class", "return", "raise", "while", "import", "try", "with", "elif"})
_BUILTINS = frozenset(dir(builtins))


def bodies_of(source: str) -> Bodies:
    """Return the statements of the module and of each function and class, less headers, imports and docstrings."""
    bodies: list[list[list[Word]]] = [[]]
    scopes = [(-1, bodies[0])]
    for indent, tokens in _statements(source):
        while indent <= scopes[-1][0]:
            scopes.pop()
        if tokens[0].text in ("def", "class") or [token.text for token in tokens[:2]] == ["async", "def"]:
            bodies.append([])
            scopes.append((indent, bodies[-1]))
            tokens = _after_header(tokens)
        if any(token.text != _STRING for token in tokens) and tokens[0].text not in ("import", "from", "@", "pass"):
            scopes[-1][1].append(_with_variables(tokens))
    return bodies


def _statements(source: str) -> Iterator[tuple[int, list[Word]]]:
    """Each statement with its indentation, however it is spread over lines."""
    text = "\n".join(split_lines(source.removeprefix("\ufeff")))
    tokens: list[Word] = []
    line, line_start, indent, depth = 1, 0, 0, 0
    for found in _TOKEN.finditer(text):
        word = found[0]
        ends = word in ("\n", ";") and not depth
        if ends or (depth and word in _NEVER_IN_BRACKETS):
            if tokens:
                yield indent, tokens
            tokens, depth = [], 0
        if word == "\n":
            line_start = found.end()
        elif not ends and found.lastgroup != "skip":
            if not tokens:
                indent = found.start() - line_start
            if word in _OPENING:
                depth += 1
            elif word in _CLOSING and depth:
                depth -= 1
                if tokens[-1].text == ",":
                    tokens.pop()
            tokens.append(Word(_STRING if found.lastgroup == "string" else word, line))
        line += word.count("\n")
    if tokens:
        yield indent, tokens


def _after_header(tokens: list[Word]) -> list[Word]:
    depth = 0
    for place, token in enumerate(tokens):
        depth += (token.text in _OPENING) - (token.text in _CLOSING)
        if token.text == ":" and not depth:
            return tokens[place + 1 :]
    return []


def _with_variables(tokens: list[Word]) -> list[Word]:
    """Flags the names that a student is free to choose: not keywords, called built-ins or a library's attributes."""
    words = ["", "", *(token.text for token in tokens), ""]
    flagged = []
    depth = 0
    for token, owner, before, after in zip(tokens, words, words[1:], words[3:]):
        depth += (token.text in _OPENING) - (token.text in _CLOSING)
        if not token.text.isidentifier() or keyword.iskeyword(token.text):
            flagged.append(token)
        elif depth > 0 and after == "=":
            # Renaming the variable in `f(keys=keys)` leaves the argument's name as it is.
            flagged.append(Word("argument=", token.line))
        else:
            is_fixed = owner != "self" if before == "." else after == "(" and token.text in _BUILTINS
            flagged.append(Word(token.text, token.line, not is_fixed))
    return flagged
