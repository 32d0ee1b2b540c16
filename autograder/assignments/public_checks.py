"""The part of an assignment's checks that students get."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterable, Iterator

from autograder.assignments.excerpt import excerpt, names_needed
from autograder.grading.layout import STARTER
from autograder.grading.solution import Solution
from autograder.kit.checks.check import Check

_HEADING = '"""The public checks. Run them with: python -m pytest"""\n\n'


def functions_in(checks: Iterable[Check], file: str) -> list[str]:
    """Return the functions of one file's checks, in order, as that file names them."""
    own = (check for check in checks if check.file == file)
    return list(dict.fromkeys(check.function.removeprefix(f"{file}::") for check in own))


def public_files(solution: Solution, checks: list[Check]) -> dict[str, str]:
    """Return an excerpt of each file that has public checks, and of each conftest.py that those need."""
    public, hidden = [c for c in checks if c.public], [c for c in checks if not c.public]
    names = [file for file in solution.check_files if functions_in(public, file)] or solution.check_files[:1]
    files = {
        file: _HEADING + excerpt(solution.text(file), functions_in(public, file), functions_in(hidden, file))
        for file in names
    }
    conftests = [name for name in solution.files if posixpath.basename(name) == "conftest.py"]
    for name in sorted(conftests, key=len, reverse=True):  # A deeper one may use the fixtures of those above it.
        users = [text for file, text in files.items() if file.startswith(name.removesuffix("conftest.py"))]
        if public and users and (text := excerpt(solution.text(name), set().union(*map(names_needed, users)))).strip():
            files[name] = text
    return files


def secret_imports(solution: Solution, files: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Yield each of these files that imports one which students do not get, with the name of that one."""
    secrets = {name for name in solution.files if name.endswith(".py") and not name.startswith(("data/", STARTER))}
    secrets -= {*solution.work.files, "explore.py", *(name for name in secrets if name.endswith("conftest.py"))}
    secrets = {name for name in secrets if solution.files[name].strip()}
    for file, text in files.items():
        folder = posixpath.dirname(file)
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                modules, starts = [alias.name for alias in node.names], ["", folder]
            elif isinstance(node, ast.ImportFrom):
                modules = [node.module or "", *(f"{node.module or ''}.{alias.name}" for alias in node.names)]
                starts = [posixpath.join(folder, *[".."] * (node.level - 1))] if node.level else ["", folder]
            else:
                continue
            paths = {posixpath.normpath(posixpath.join(s, *module.split("."))) for s in starts for module in modules}
            found = secrets & {path + ending for path in paths for ending in (".py", "/__init__.py")}
            yield from ((file, secret) for secret in sorted(found))
