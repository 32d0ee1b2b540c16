"""The settings in nbgrader_config.py. The file is read, never run."""

from __future__ import annotations

import ast
from pathlib import Path
from typing import Any, TypeVar

from autograder.kit.errors import UserError

Value = TypeVar("Value")


class Config:
    def __init__(self, root: Path) -> None:
        self.root = root
        path = root / "nbgrader_config.py"
        try:
            tree = ast.parse(path.read_bytes() if path.is_file() else "")
        except (SyntaxError, ValueError) as error:
            raise UserError(f"nbgrader_config.py is not valid Python: {error}.") from None
        self._values = {
            ast.unparse(target).partition(".")[2]: statement.value
            for statement in tree.body
            if isinstance(statement, ast.Assign)
            for target in statement.targets
        }

    def has(self, name: str) -> bool:
        return name in self._values

    def get(self, name: str, default: Value) -> Value:
        """Refuses one that is computed, since a guess could change marks."""
        if name not in self._values:
            return default
        value: Any = self._literal(name)
        kind = (int, float, type(None)) if isinstance(default, int) else type(default)
        if not isinstance(value, kind):
            place = f"nbgrader_config.py, line {self._values[name].lineno}"
            raise UserError(f"{place}: this file is read and not run, so give {name} a plain value, like {default!r}.")
        return value  # type: ignore[return-value]

    def title(self) -> str:
        name = self._literal("CourseDirectory.course_id") if self.has("CourseDirectory.course_id") else None
        return name if isinstance(name, str) and name else self.root.name

    def folder(self, step: str) -> Path:
        return self.root / self.get(f"CourseDirectory.{step}_directory", step)

    def _literal(self, name: str) -> object:
        try:
            return ast.literal_eval(self._values[name])
        except (ValueError, TypeError):
            return ...
