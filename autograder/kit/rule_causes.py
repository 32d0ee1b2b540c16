"""The words for the causes that scripts and rules on structure give."""

from __future__ import annotations

from typing import Any, Callable

from autograder.kit.rules import CONSTRUCTS


def _subject(facts: dict[str, Any]) -> str:
    place = f" in `{facts['function']}` or in the functions that it uses" if facts["function"] else ""
    return CONSTRUCTS.get(facts["rule"], f"`{facts['rule']}`") + place


def _breaks_rule(facts: dict[str, Any]) -> str:
    counts = " A comprehension or a generator expression counts as one." if facts["found"] != facts["rule"] else ""
    return f"This assignment does not allow {_subject(facts)}.{counts}"


def _lacks_required(facts: dict[str, Any]) -> str:
    meaning = " A function is recursive if it calls itself." if facts["rule"] == "recursion" else ""
    return f"This assignment asks for {_subject(facts)}, and your code has none there.{meaning}"


RULE_CAUSES: dict[str, str | Callable[[dict[str, Any]], str]] = {
    "forbidden": "This assignment does not allow `{rule}`: write that step yourself.",
    "line_forbidden": "This assignment does not allow `{rule}`. A check that reaches this line fails.",
    "breaks_rule": _breaks_rule,
    "lacks_required": _lacks_required,
}
