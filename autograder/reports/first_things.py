"""Sorts a student's lost checks by the function to fix, so that feedback says each thing once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.kit.results import CheckResult, Location, total


@dataclass(frozen=True)
class Fix:
    """One function, class or variable that loses points. The name is empty for the checks that test no single one."""

    name: str
    points: float
    is_started: bool
    # Each hint, with the line that it is about.
    hints: dict[str, Location | None]
    # The checks that fail only through it, and so keep their points.
    followed: list[CheckResult]


def fixes(checks: Sequence[CheckResult]) -> list[Fix]:
    """Return what to fix. What others build on comes first, then what is started, and then what costs most."""
    lost: dict[str, list[CheckResult]] = {}
    for check in checks:
        if check.score is not None and check.score < check.max_score and not check.by_hand:
            lost.setdefault(check.function, []).append(check)
    needed = Counter(name for check in checks for name in check.through)
    found, left = [], [check for check in checks if has_followed_through(check)]
    for name, own in lost.items():
        followed, left = [c for c in left if name in c.through], [c for c in left if name not in c.through]
        hints = {hint: check.where for check in reversed(own) for hint in reversed(check.hints)}
        points = total(check.max_score - (check.score or 0) for check in own)
        is_started = any(check.status != "not_attempted" for check in own)
        if name or hints:
            found.append(Fix(name, points, is_started, dict(reversed(hints.items())), followed))
    return sorted(found, key=lambda fix: (not fix.name, -needed[fix.name], not fix.is_started, -fix.points))


def has_followed_through(check: CheckResult) -> bool:
    return check.status == "passed" and bool(check.through)


def repeats(checks: Sequence[CheckResult]) -> set[int]:
    """Return the places of the checks that ended with the same error, on the same line, as an earlier one."""
    first: dict[object, int] = {}
    found = set()
    for place, check in enumerate(checks):
        is_error = check.cause and (check.cause.code == "raised" or check.status in ("timeout", "crashed"))
        error = str(check.cause), check.where
        if is_error and check.where and not check.example and first.setdefault(error, place) != place:
            found.add(place)
    return found
