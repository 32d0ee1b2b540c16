"""What a collected pytest test says about itself as a check."""

from __future__ import annotations

import contextlib
import hashlib
import inspect
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks


@dataclass(frozen=True)
class Check:
    id: str
    # The test's name without its parameters.
    function: str
    title: str
    public: bool
    # Zero where the marker is absent or wrong, which `verify` refuses.
    points: float
    uses_reference: bool = False
    # The title without the number of the case.
    function_title: str = ""
    # Relative to the assignment's folder.
    file: str = ""
    # Its own limit on the student's CPU time.
    seconds: float | None = None
    runs_only_scripts: bool = False

    def __hash__(self) -> int:
        return hash(self.id)

    def seed(self, course_seed: int | str) -> int:
        """One-way, so that nothing a student sees leads back to the course's seed."""
        text = f"public:{self.id}" if self.public else f"hidden:{course_seed}:{self.id}"
        return int.from_bytes(hashlib.sha256(text.encode()).digest(), "big")


def describe(items: list[pytest.Item], folder: Path) -> dict[pytest.Item, Check]:
    """Return the checks among the tests of one assignment. One that is marked as skipped or failing is none."""
    items = [item for item in items if not _is_set_aside(item)]
    cases = Counter(item.nodeid.partition("[")[0] for item in items)
    files = Counter(group.partition("::")[2] for group in cases)
    has_points = any(item.get_closest_marker("points") for item in items)
    seen: Counter[str] = Counter()
    checks = {}
    for item in items:
        group = item.nodeid.partition("[")[0]
        seen[group] += 1
        function, file = group.partition("::")[2], item.path.resolve().relative_to(folder.resolve()).as_posix()
        prefix = f"{file}::" if files[function] > 1 else ""
        words = function.rpartition("::")[2].removeprefix("test_").replace("_", " ")
        title = (inspect.getdoc(getattr(item, "function", None)) or words).splitlines()[0]
        fixtures = set(getattr(item, "fixturenames", ()))
        _fail_at_first_subtest(getattr(item, "cls", None))
        checks[item] = Check(
            id=prefix + item.nodeid.partition("::")[2],
            function=prefix + function,
            title=title + (f" (case {seen[group]} of {cases[group]})" if cases[group] > 1 else ""),
            public=item.get_closest_marker("public") is not None,
            points=_number(item, "points") / cases[group] if has_points else 1,
            uses_reference="reference" in fixtures,
            function_title=title,
            file=file,
            seconds=_number(item, "seconds") or None,
            runs_only_scripts="script" in fixtures and not fixtures & {"student", "probe"},
        )
    return checks


def _is_set_aside(item: pytest.Item) -> bool:
    owners = getattr(item, "function", None), getattr(item, "cls", None)
    if any(getattr(o, f"__unittest_{flag}__", False) for o in owners for flag in ("skip", "expecting_failure")):
        return True
    return bool(evaluate_skip_marks(item) or evaluate_xfail_marks(item))


def _fail_at_first_subtest(cls: Any) -> None:
    """A check has one verdict, so there is no use in going on after a part of it has failed."""
    if hasattr(cls, "subTest"):
        cls.subTest = lambda *args, **parameters: contextlib.nullcontext()


def _number(item: pytest.Item, name: str) -> float:
    marker = item.get_closest_marker(name)
    number = marker.args[0] if marker and len(marker.args) == 1 else 0
    return number if type(number) in (int, float) and 0 < number < math.inf else 0
