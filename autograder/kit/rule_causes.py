"""The words for the causes that scripts and rules on structure give."""

from __future__ import annotations

from typing import Any, Callable

RULE_CAUSES: dict[str, str | Callable[[dict[str, Any]], str]] = {
    "forbidden": "This assignment does not allow `{rule}`: write that step yourself.",
    "line_forbidden": "This assignment does not allow `{rule}`. A check that reaches this line fails.",
}
