"""What a course's checks import: `assert_close`, `credit`, `mistake`, `read_choice`, `read_number` and `tenths`."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograder.kit.checks.answers import read_choice, read_number
    from autograder.kit.checks.compare import assert_close
    from autograder.kit.checks.credit import credit
    from autograder.kit.checks.inputs import tenths
    from autograder.kit.checks.mistakes import mistake

__all__ = ["assert_close", "credit", "mistake", "read_choice", "read_number", "tenths"]

_HOMES = {
    "assert_close": "autograder.kit.checks.compare",
    "credit": "autograder.kit.checks.credit",
    "mistake": "autograder.kit.checks.mistakes",
    "read_choice": "autograder.kit.checks.answers",
    "read_number": "autograder.kit.checks.answers",
    "tenths": "autograder.kit.checks.inputs",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `autograder --help` does not wait for numpy.
    if name not in _HOMES:
        raise AttributeError(f"module 'autograder' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
