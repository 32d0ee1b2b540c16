"""The words for the causes that scripts and rules on structure give."""

from __future__ import annotations

from typing import Any, Callable

from autograder.kit.rules import CONSTRUCTS

_ALSO_COUNTS = {
    "comprehension": " A comprehension or a generator expression counts as one.",
    "repeat": " A `repeat` loop counts as one.",
    "anonymous": " In R, that is a function without a name.",
}


def _subject(facts: dict[str, Any]) -> str:
    place = f" in `{facts['function']}` or in the functions that it uses" if facts["function"] else ""
    return CONSTRUCTS.get(facts["rule"], f"`{facts['rule']}`") + place


def _breaks_rule(facts: dict[str, Any]) -> str:
    counts = _ALSO_COUNTS.get(facts["found"], "") if facts["found"] != facts["rule"] else ""
    return f"This assignment does not allow {_subject(facts)}.{counts}"


def _lacks_required(facts: dict[str, Any]) -> str:
    meaning = " A function is recursive if it calls itself." if facts["rule"] == "recursion" else ""
    return f"This assignment asks for {_subject(facts)}, and your code has none there.{meaning}"


_HOW_OUTPUT_DIFFERS = {
    "empty": "it printed nothing",
    "spaces": "only spaces or line breaks differ",
    "case": "only capital and small letters differ",
    "short": "it stops too early",
    "long": "it goes on after the end",
    "other": "the text differs",
}
_CRASH_ADVICE = {
    "EOFError": " It asks for more input than it is given.",
    "SyntaxError": " Python cannot read this line.",
    "IndentationError": " Look at the spaces at the start of the line.",
}


RULE_CAUSES: dict[str, str | Callable[[dict[str, Any]], str]] = {
    "forbidden": "This assignment does not allow `{rule}`: write that step yourself.",
    "line_forbidden": "This assignment does not allow `{rule}`. A check that reaches this line fails.",
    "breaks_rule": _breaks_rule,
    "lacks_required": _lacks_required,
    "wrong_output": lambda facts: (
        f"What your program prints{' to stderr' if facts['stream'] == 'stderr' else ''} is not what is expected: "
        f"{_HOW_OUTPUT_DIFFERS[facts['how']]}."
    ),
    "program_raised": lambda facts: f"Your program ended with {facts['error']}.{_CRASH_ADVICE.get(facts['error'], '')}",
    "untouched": "Your file is still as it was handed out. Write your program in it, and save it.",
    "output_limit": "Your program printed more than {mb} MB. Is a loop endless?",
    "file_missing": "Your program did not write a file that the check looks for.",
}
