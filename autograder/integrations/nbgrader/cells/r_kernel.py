"""Runs cells in R, as IRkernel would. It has the functions of `kernel`, and lives on the confined side too."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Any

from autograder.kit.r.from_r import from_r
from autograder.kit.r.to_r import to_r

_OPERATIONS = Path(__file__).with_suffix(".R").read_text("utf-8")


@functools.cache
def _extend(module: Any) -> None:
    module._loader.ask("extend", source=to_r(_OPERATIONS))


def _ask(module: Any, operation: str, **fields: Any) -> Any:
    module._loader.seed(None)  # A notebook seeds in one cell and draws in the next.
    _extend(module)
    return from_r(module._loader.ask(operation, **{name: to_r(value) for name, value in fields.items()}))


def open_cell(module: Any, code: str, first_line: int, stop_at: int | None, own_files: list[str]) -> int:
    """Return how many statements there are to run. With `stop_at`, the cell ends as if interrupted in that one."""
    return int(_ask(module, "open_cell", code=code, first_line=first_line, stop_at=stop_at))


def run_statement(module: Any, reading: str) -> Any:
    """The cell's last one gives its value as `text`, or whether it complained. IRkernel gives no partial credit."""
    try:
        value = _ask(module, "run_statement", reading=reading)
    except RuntimeError as error:
        if type(error) is RuntimeError and reading == "credit" and not vars(error)["where"]:
            raise AssertionError(*error.args) from None  # The test itself has objected.
        raise
    return (None, value) if reading == "credit" and value is not None else value


def failed_line(module: Any) -> int | None:
    line = _ask(module, "failed_line")
    return line and int(line)


def skipped_commands(module: Any) -> list[str]:
    return []
