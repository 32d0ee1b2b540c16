"""R as the report on similarity compares it. It uses no parser, so broken files work too."""

from __future__ import annotations

from collections.abc import Iterator

from autograder.languages.r.tokens import tokens
from autograder.languages.words import Bodies, Word, split_lines

_SAME_AS = {"<-": "=", "\\": "function", "T": "TRUE", "F": "FALSE", "**": "^", "%>%": "|>"}
_OPENING, _CLOSING = {"(": 1, "[": 1, "[[": 2}, (")", "]")
_ENDS_A_VALUE = ("name", "number", "string", "constant", *_CLOSING)


def bodies_of(source: str) -> Bodies:
    """Return the statements of the top level and of each named function, less headers, braces and `library`."""
    statements = list(_statements("\n".join(split_lines(source))))
    own = {words[0].text for _, words in statements if words[1:] and words[1].text == "="}
    bodies: Bodies = [[]]
    scopes = [(-1, bodies[0])]
    for depth, words in statements:
        texts = [word.text for word in words]
        while depth <= scopes[-1][0]:
            scopes.pop()
        if texts[1:3] == ["=", "function"]:
            bodies.append([])
            scopes.append((depth, bodies[-1]))
            words = words[_after_brackets(texts, 3) :]
        elif texts[:2] == ["return", "("] and _after_brackets(texts, 1) == len(texts):
            words = words[2:-1]
        if words and texts[0] not in ("library", "require"):
            scopes[-1][1].append(_with_variables(words, own))
    return bodies


def _statements(text: str) -> Iterator[tuple[int, list[Word]]]:
    """Yield each statement with the number of braces around it, however it is spread over lines."""
    words: list[Word] = []
    line, outer, depth, last = 1, list[int](), 0, ""
    for token in tokens(text):
        kind = token.kind
        if kind in ("{", "}", ";", "end") or (kind == "newline" and depth <= 0 and last in _ENDS_A_VALUE):
            if words:
                yield len(outer), words
            outer += [depth] * (kind == "{")
            words, depth = [], outer.pop() if kind == "}" and outer else 0
        elif kind not in ("newline", "comment"):
            depth, last = depth + _OPENING.get(kind, 0) - (kind in _CLOSING), kind
            spelling = '""' if kind == "string" else token.text.removesuffix("L") if kind == "number" else token.value
            words.append(Word(_SAME_AS.get(spelling, spelling), line, kind == "name" and spelling not in _SAME_AS))
        line += token.text.count("\n")


def _after_brackets(texts: list[str], start: int) -> int:
    depth = 0
    for place in range(start, len(texts)):
        if not (depth := depth + (texts[place] == "(") - (texts[place] == ")")):
            return place + 1
    return len(texts)


def _with_variables(words: list[Word], own: set[str]) -> list[Word]:
    """Keep the flag on the names that a student is free to choose: not a library's functions or their arguments."""
    texts, flagged = ["", *(word.text for word in words), ""], []
    for word, before, after in zip(words, texts, texts[2:]):
        if word.is_variable and after == "=" and before in ("(", ","):
            flagged.append(Word("argument=", word.line))
        else:
            is_fixed = after == "::" or (after == "(" and word.text not in own)
            flagged.append(word._replace(is_variable=word.is_variable and not is_fixed))
    return flagged
