"""Plays the cheap cheats on an assignment's checks, and names the checks that one of them passes."""

from __future__ import annotations

import ast
import time
from collections.abc import Iterator
from dataclasses import replace

from autograder.assignments.mutate import written_lines
from autograder.grading.grader import Grader
from autograder.kit.programs.limits import Budget
from autograder.kit.work import Work

CHEATS = {"equal": "is equal to everything", "none": "is always None", "echo": "is the last argument"}
# Given code may loop for ever on a cheat's answers.
_SECONDS = 15
_AGREEABLE = """
def __eq__(self, other): return True
def __hash__(self): return 0
def __getattr__(self, name):
    if name.startswith("_"): raise AttributeError(name)
    return _Anything()
"""
_ANYTHING = """
class _Anything:
    __lt__ = __le__ = __gt__ = __ge__ = __contains__ = lambda self, other: True
    __sub__ = __rsub__ = __abs__ = __round__ = __getitem__ = __call__ = lambda self, *others: self
""" + _AGREEABLE.replace("\n", "\n    ")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def remarks(grader: Grader) -> Iterator[str]:
    """Yield a sentence for each list of checks that a cheat passes."""
    passed = passed_by_cheats(grader)
    for checks in dict.fromkeys(tuple(checks) for checks in passed.values() if checks):
        how = ", or ".join(CHEATS[cheat] for cheat in passed if tuple(passed[cheat]) == checks)
        yield f"Work whose every answer {how} passes {', '.join(f'`{check}`' for check in checks)}."


def passed_by_cheats(grader: Grader) -> dict[str, list[str]]:
    """Return the ids of the checks that each cheat passes."""
    lines, passed = written_lines(grader.solution), {}
    for cheat in CHEATS:
        runner = replace(grader.runner, budget=Budget(deadline=time.monotonic() + _SECONDS))
        run = runner.run(cheating(grader.solution.work, lines, cheat))
        passed[cheat] = [check.id for check, outcome in run.outcomes.items() if outcome.result.status == "passed"]
    return passed


def cheating(reference: Work, lines: dict[str, set[int]], cheat: str) -> Work:
    """Return the reference with the cheat in every function, method and variable that has one of these lines."""
    files = dict(reference.files)
    for file, written in lines.items():
        tree = ast.parse(reference.listing[file])
        futures = [statement for statement in tree.body if getattr(statement, "module", "") == "__future__"]
        rest = _cheating([statement for statement in tree.body if statement not in futures], written, cheat)
        files[file] = ast.unparse(ast.Module([*futures, *ast.parse(_ANYTHING).body, *rest], [])).encode()
    return replace(reference, files=files, collected={})


def _cheating(body: list[ast.stmt], written: set[int], cheat: str) -> list[ast.stmt]:
    kept = []
    for node in body:
        if written.isdisjoint(range(node.lineno, (node.end_lineno or 0) + 1)):
            pass
        elif isinstance(node, _FUNCTIONS):
            answer = "None" if node.name in ("__init__", "__post_init__") else _answer(cheat, node.args)
            node.body = ast.parse(f"return {answer}").body
        elif isinstance(node, ast.ClassDef):
            extra = _AGREEABLE if cheat == "equal" else "pass"
            node.body = [*_cheating(node.body, written, cheat), *ast.parse(extra).body]
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            node.value = node.value and ast.parse(_answer(cheat), mode="eval").body
        elif node.lineno in written and not isinstance(node, (ast.Import, ast.ImportFrom)):
            continue
        elif isinstance(node, (ast.If, ast.With, ast.For, ast.While)):
            node.body = _cheating(node.body, written, cheat) or [ast.Pass()]
        kept.append(node)
    return kept


def _answer(cheat: str, arguments: ast.arguments | None = None) -> str:
    if cheat == "echo" and arguments:
        # The last one that is always passed, since that is what a check is likeliest to get back.
        names = [argument.arg for argument in [*arguments.posonlyargs, *arguments.args]]
        last = (names[: len(names) - len(arguments.defaults)] or names or ["None"])[-1]
        return f"({last}, *{arguments.vararg.arg})[-1]" if arguments.vararg else last
    return "_Anything()" if cheat == "equal" else "None"
