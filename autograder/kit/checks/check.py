"""What a collected pytest test says about itself as a check."""

from __future__ import annotations

import hashlib
import inspect
import math
from collections import Counter
from dataclasses import dataclass

import pytest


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

    def seed(self, course_seed: int | str) -> int:
        """One-way, so that nothing a student sees leads back to the course's seed."""
        text = f"public:{self.id}" if self.public else f"hidden:{course_seed}:{self.id}"
        return int.from_bytes(hashlib.sha256(text.encode()).digest(), "big")


def describe(items: list[pytest.Item]) -> dict[pytest.Item, Check]:
    cases = Counter(item.nodeid.partition("[")[0] for item in items)
    seen: Counter[str] = Counter()
    checks = {}
    for item in items:
        group = item.nodeid.partition("[")[0]
        seen[group] += 1
        function = group.partition("::")[2]
        docstring = inspect.getdoc(getattr(item, "function", None)) or function.removeprefix("test_").replace("_", " ")
        case = f" (case {seen[group]} of {cases[group]})" if cases[group] > 1 else ""
        checks[item] = Check(
            id=item.nodeid.partition("::")[2],
            function=function,
            title=docstring.splitlines()[0] + case,
            public=item.get_closest_marker("public") is not None,
            points=_points(item) / cases[group],
            uses_reference="reference" in getattr(item, "fixturenames", ()),
            function_title=docstring.splitlines()[0],
        )
    return checks


def _points(item: pytest.Item) -> float:
    marker = item.get_closest_marker("points")
    points = marker.args[0] if marker and len(marker.args) == 1 else 0
    return points if type(points) in (int, float) and 0 < points < math.inf else 0
