"""The settings in nbgrader_config.py. The file is read, never run."""

from __future__ import annotations

import ast
import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from autograder.kit.errors import UserError

Value = TypeVar("Value")
# The functions that only put a path together.
_PATH_FUNCTIONS: dict[str, Callable[..., str]] = {
    "join": os.path.join,
    "Path": lambda *parts: os.path.join(".", *parts),
    "dirname": os.path.dirname,
    "normpath": os.path.normpath,
    "str": os.fspath,
}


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
        stored = Counter(n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
        self._variables = {
            target.id: statement.value
            for statement in tree.body
            if isinstance(statement, ast.Assign)
            for target in statement.targets
            if isinstance(target, ast.Name) and stored[target.id] == 1
        }

    def has(self, name: str) -> bool:
        return name in self._values

    def get(self, name: str, default: Value) -> Value:
        """Return a setting. One that only running the file would tell is refused, as a guess could change marks."""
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
            return self._evaluate(self._values[name])
        except (ValueError, TypeError, RecursionError):
            return ...

    def _evaluate(self, node: ast.expr) -> Any:
        """Return the value of a literal, or of a path put together as if nbgrader were run in the course's folder."""
        match node:
            case ast.Name("__file__"):
                return str(self.root / "nbgrader_config.py")
            case ast.Name(name) if name in self._variables:
                return self._evaluate(self._variables[name])
            case ast.Attribute(ast.Attribute(_, "CourseDirectory"), "root"):
                return str(self.root)
            case ast.Attribute(path, "parent"):
                return os.path.dirname(self._evaluate(path))
            case ast.BinOp(left, ast.Add(), right):
                return self._evaluate(left) + self._evaluate(right)
            case ast.BinOp(left, ast.Div(), right):
                return os.path.join(self._evaluate(left), self._evaluate(right))
            case ast.JoinedStr(parts):
                return "".join(map(self._evaluate, parts))
            case ast.FormattedValue(value, -1, None):
                return self._evaluate(value)
            case ast.Call(ast.Attribute(ast.Constant(str(text)), "format"), arguments, []) if "{}" in text:
                return text.replace("%", "%%").replace("{}", "%s") % tuple(map(self._evaluate, arguments))
            case ast.Call(ast.Attribute(path, "resolve" | "absolute"), [], []):
                return os.path.normpath(self.root / self._evaluate(path))
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), arguments, []):
                if name in ("abspath", "realpath", "getcwd", "cwd"):
                    return os.path.normpath(self.root.joinpath(*map(self._evaluate, arguments)))
                if name in _PATH_FUNCTIONS and not isinstance(getattr(node.func, "value", None), ast.Constant):
                    return _PATH_FUNCTIONS[name](*map(self._evaluate, arguments))
        return ast.literal_eval(node)
