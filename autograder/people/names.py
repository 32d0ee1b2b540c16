"""People's names, compared as people would."""

from __future__ import annotations

import re

from autograder.course.tables import key_of

# Unicode does not count these as a letter with an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def name_words(name: str) -> list[str]:
    """Without letter case, accents and punctuation."""
    words = (key_of(word).translate(_PLAIN_LETTERS) for word in re.split(r"[\s,_.-]+", name))
    return [word for word in words if word]


def are_alike(listed: str, given: str) -> bool:
    """Whether two names share a word, or there is no name to go by."""
    words, run_together = name_words(listed), "".join(name_words(given))
    return not words or any(word in run_together for word in words if len(word) > 2)


def is_personal(label: str, name: str) -> bool:
    """Whether a label speaks of the person with this name, as `annie` and `2200481` do and `homework` does not."""
    return bool(re.search(r"@|\d{5}", label)) or resembles(label, name)


def resembles(label: str, name: str) -> bool:
    """Whether a label holds a part of this name."""
    words = name_words(name)
    return any(
        word == part or (len(part) > 2 and part in word and len(word) - len(part) <= 3) or word in _run_together(words)
        for word in re.findall(r"[^\W\d]+", " ".join(name_words(label)))
        for part in words
    )


def _run_together(words: list[str]) -> set[str]:
    return {"".join(words), "".join(reversed(words))}
