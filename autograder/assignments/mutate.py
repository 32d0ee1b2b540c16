"""`verify --mutate`: makes small changes to the reference, and finds those that the checks let through."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace

from autograder.grading.grader import Grader
from autograder.grading.solution import Solution
from autograder.languages.markers import find_regions


def _both_ways(*pairs: tuple[str, str]) -> dict[str, str]:
    return {**dict(pairs), **{second: first for first, second in pairs}}


_OPERATORS = _both_ways(("Add", "Sub"), ("Mult", "Div"), ("And", "Or"), ("BitAnd", "BitOr"))
_OPERATORS |= {"FloorDiv": "Mult", "Mod": "FloorDiv", "Pow": "Mult", "MatMult": "Mult"}
_OPERATORS |= _both_ways(("Lt", "LtE"), ("Gt", "GtE"), ("Eq", "NotEq"), ("In", "NotIn"), ("Is", "IsNot"))
_CALLS = _both_ways(("max", "min"), ("argmax", "argmin"), ("maximum", "minimum"), ("sin", "cos"), ("any", "all"))
_CALLS |= _both_ways(("zeros", "ones"), ("zeros_like", "ones_like"), ("tril", "triu")) | {"mean": "sum", "log": "log2"}
_DROPPABLE_CALLS = {"sqrt", "exp", "log", "abs", "relu", "tanh", "sorted", "reversed"}
_DROPPABLE_METHODS = {"lower", "strip", "copy", "clone", "detach"}


@dataclass(frozen=True)
class Mutant:
    line: int
    before: str
    after: str
    source: str
    file: str = ""

    @property
    def change(self) -> str:
        return f"{self.before}  ->  {self.after}"


def mutation_test(grader: Grader) -> tuple[int, list[Mutant]]:
    """How many mutants were tried, and those that kept full marks."""
    tried, survivors = 0, []
    work = grader.solution.work
    for file, lines in written_lines(grader.solution).items():
        for mutant in mutants(work.listing[file], lines):
            tried += 1
            changed = work.with_files({file: mutant.source.encode()})
            if not grader.runner.run(changed, until=lambda _, outcome: outcome.result.status != "passed").lost:
                survivors.append(replace(mutant, file=file))
    return tried, survivors


def written_lines(solution: Solution) -> dict[str, set[int]]:
    """Return the lines that students write in each file: the solution regions, or all if the reference has none."""
    sources = {file: text for file, text in solution.work.listing.items() if file.endswith(".py")}
    lines = {file: _in_regions(source) for file, source in sources.items()}
    if not any(lines.values()):
        runs_script = solution.config.rules.is_script
        for file, source in sources.items():
            for statement in ast.parse(source).body:
                if runs_script or not (isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test)):
                    lines[file].update(range(statement.lineno, (statement.end_lineno or 0) + 1))
    return lines


def _in_regions(source: str) -> set[int]:
    return {line for region in find_regions(source, "") for line in range(region.begin + 1, region.end)}


def mutants(source: str, lines: set[int] | None = None) -> Iterator[Mutant]:
    """Yield each small change to these lines, or to the solution regions."""
    tree = ast.parse(source)
    lines = _in_regions(source) if lines is None else lines
    for parent, field, index, node in sorted(_places(tree), key=lambda place: (place[3].lineno, place[3].col_offset)):
        if node.lineno in lines:
            for variant in _variants(node):
                _put(parent, field, index, variant)
                yield Mutant(node.lineno, _first_line(node), _first_line(variant), ast.unparse(tree))
            _put(parent, field, index, node)


def _places(parent: ast.AST) -> Iterator[tuple[ast.AST, str, int | None, ast.expr | ast.stmt]]:
    """Type hints and the wording of errors change no answer, so they are left out."""
    for field, value in ast.iter_fields(parent):
        if field not in ("annotation", "returns", "exc", "msg"):
            children = enumerate(value) if isinstance(value, list) else [(None, value)]
            for index, child in children:
                if isinstance(child, (ast.expr, ast.stmt)):
                    yield parent, field, index, child
                if isinstance(child, ast.AST):
                    yield from _places(child)


def _variants(node: ast.expr | ast.stmt) -> Iterator[ast.AST]:
    if isinstance(node, (ast.BinOp, ast.AugAssign, ast.BoolOp)) and type(node.op).__name__ in _OPERATORS:
        yield _with(node, op=_swapped(node.op))
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.Sub, ast.Mult, ast.Div)):
        yield node.left
    elif isinstance(node, ast.Compare):
        for index, operator in enumerate(node.ops):
            yield _with(node, ops=[*node.ops[:index], _swapped(operator), *node.ops[index + 1 :]])
    elif isinstance(node, ast.UnaryOp) and not isinstance(node.operand, ast.Constant):
        yield node.operand
    elif isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield ast.Constant(not node.value)
    elif isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
        yield ast.Constant(node.value + 1 if isinstance(node.value, int) or not node.value else node.value * 2)
    elif isinstance(node, ast.Attribute) and node.attr in ("T", "mT"):
        yield node.value
    elif isinstance(node, ast.Call):
        yield from _call_variants(node)
    elif isinstance(node, (ast.If, ast.IfExp)):
        yield _with(node, test=ast.UnaryOp(ast.Not(), node.test))
    elif (
        isinstance(node, (ast.AugAssign, ast.Raise, ast.Break, ast.Continue))
        or (isinstance(node, ast.Expr) and isinstance(node.value, (ast.Call, ast.Yield)))
        or (isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Attribute))
    ):
        yield ast.Pass()


def _call_variants(call: ast.Call) -> Iterator[ast.AST]:
    function = call.func
    name = function.attr if isinstance(function, ast.Attribute) else getattr(function, "id", "")
    if name in _CALLS:
        yield _with(
            call, func=_with(function, **{"attr" if isinstance(function, ast.Attribute) else "id": _CALLS[name]})
        )
    if name in _DROPPABLE_CALLS and call.args:
        yield call.args[0]
    elif name in _DROPPABLE_CALLS | _DROPPABLE_METHODS and isinstance(function, ast.Attribute):
        yield function.value


def _swapped(operator: ast.AST) -> ast.AST:
    swapped: ast.AST = getattr(ast, _OPERATORS[type(operator).__name__])()
    return swapped


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _put(parent: ast.AST, field: str, index: int | None, node: ast.AST) -> None:
    if index is None:
        setattr(parent, field, node)
    else:
        getattr(parent, field)[index] = node


def _first_line(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]
