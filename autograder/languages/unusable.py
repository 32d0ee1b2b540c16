"""Why an upload cannot be graded as it is."""

from __future__ import annotations

from typing import Any

# The codes that prove that an upload holds no work for this assignment, so that another attempt may count instead.
HOLDS_NO_WORK = frozenset({"no_work", "empty"})
# Staff and students read the same words. The facts are stored, so a code and its facts' names never change.
UNUSABLE_WORDS = {"recorded": "{text}"}


class Unusable(Exception):
    """A person must look at this upload. The facts are text, numbers or lists of text."""

    def __init__(self, code: str, /, **facts: Any) -> None:
        if code not in UNUSABLE_WORDS:
            code, facts = "recorded", {"text": code}
        super().__init__(code)
        self.code, self.facts = code, facts

    def __str__(self) -> str:
        return UNUSABLE_WORDS[self.code].format_map(self.facts)
