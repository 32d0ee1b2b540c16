"""What staff should know about a student's cells, whatever the tests say."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from autograder.integrations.nbgrader.cells.arrange import Step
from autograder.integrations.nbgrader.cells.kernels import Kernel
from autograder.kit.causes import Cause
from autograder.kit.results import Location, Note
from autograder.kit.statements import Broken, split


def remarks(steps: list[Step], kernel: Kernel) -> Iterator[Note]:
    """Yield a note for each answer cell with different copies, and for each object that equals everything."""
    copies: dict[str, list[Step]] = {}
    for step in steps:
        copies.setdefault(step.answers, []).append(step)
        if "__eq__" in step.code or "ANY" in step.code:
            nodes = (node for piece in split(step.code) if not isinstance(piece, Broken) for node in ast.walk(piece))
            for node in filter(_equals_everything, nodes):
                line = step.first_line + getattr(node, "lineno", 1) - 1
                yield Note(Cause("equals_everything"), Location(kernel.listing, line))
    for name, found in copies.items():
        if name and len(found) > 1 and len({kernel.bare_code(step.code) for step in found}) > 1:
            cause = Cause("cell_copied", {"name": name, "times": len(found)})
            yield Note(cause, Location(kernel.listing, found[-1].first_line))


def _equals_everything(node: ast.AST) -> bool:
    """Return whether this is `mock.ANY`, or an `__eq__` that answers without a look at the other object."""
    match node:
        case ast.FunctionDef("__eq__"):
            answers = any(isinstance(part, ast.Return) and _may_be_true(part.value) for part in ast.walk(node))
            return answers and _ignores_other(node)
        case ast.Assign([ast.Name("__eq__") | ast.Attribute(_, "__eq__")], ast.Lambda() as function):
            return _ignores_other(function)
        case ast.Dict(keys, values):
            methods = (v for k, v in zip(keys, values) if isinstance(k, ast.Constant) and k.value == "__eq__")
            return any(isinstance(method, ast.Lambda) and _ignores_other(method) for method in methods)
        case ast.ImportFrom("unittest.mock" | "mock", names):
            return any(alias.name == "ANY" for alias in names)
        case ast.Attribute(ast.Name("mock") | ast.Attribute(_, "mock"), "ANY"):
            return True
    return False


def _may_be_true(value: ast.expr | None) -> bool:
    return bool(value.value) if isinstance(value, ast.Constant) else value is not None


def _ignores_other(function: ast.FunctionDef | ast.Lambda) -> bool:
    others = {argument.arg for argument in [*function.args.args[1:], function.args.vararg] if argument}
    return not any(isinstance(node, ast.Name) and node.id in others for node in ast.walk(function))
