"""An nbgrader assignment, read once: its master notebooks and the files around them."""

from __future__ import annotations

import importlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from autograder.grading.answer_key import AnswerKey, Examiner
from autograder.kit.files import digest_of
from autograder.kit.programs.launcher import Launcher
from autograder.kit.results import total
from autograder.languages.release import Release

# `plain` has no id, `given` is read-only, and `written` is an answer that a person marks.
Role = Literal["plain", "given", "answer", "test", "written", "task"]

AUTOTEST = re.compile(r"^[ \t]*#(.*?)AUTOTEST(.*)$", re.MULTILINE)
# Slow to import, and safe to fork once imported.
_WORTH_PRELOADING = ("torch", "scipy", "pandas", "sklearn", "matplotlib", "IPython")
_SLOW_PARTS = {"matplotlib": "matplotlib.pyplot", "IPython": "IPython.display"}


@dataclass(frozen=True)
class MasterCell:
    role: Role
    is_code: bool
    grade_id: str
    # The grade_id, with the notebook's name before it if another notebook uses it too.
    check_id: str
    points: float
    text: str
    # What students were given: with stubs, and without hidden tests and mark scheme.
    released: str
    mark_scheme: str = ""

    @property
    def is_scored(self) -> bool:
        return self.role in ("test", "written", "task")

    @property
    def is_restored(self) -> bool:
        """Whether the master's text counts, whatever became of the student's copy."""
        return self.role in ("given", "test", "task")


@dataclass(frozen=True)
class MasterNotebook:
    name: str
    cells: tuple[MasterCell, ...]
    # Its kernel's part of autotests.yml, if it has AUTOTEST lines.
    autotests: dict[str, Any] | None = None


@dataclass(frozen=True)
class Master(AnswerKey):
    """`support` holds the files that replace a student's. `files` are those of which students keep their own."""

    support: dict[str, bytes]
    notebooks: tuple[MasterNotebook, ...]

    @property
    def scored(self) -> list[MasterCell]:
        return [cell for notebook in self.notebooks for cell in notebook.cells if cell.is_scored]

    @property
    def max_score(self) -> float:
        return total(cell.points for cell in self.scored)

    def release(self) -> Release:
        cells = (cell for notebook in self.notebooks for cell in notebook.cells)
        code = "\n\n".join(cell.released for cell in cells if cell.is_code and not cell.is_restored)
        return Release({"cells.py": code.encode()}, "cells.py")

    def rubrics(self) -> dict[str, str]:
        return {cell.check_id: cell.mark_scheme for cell in self.scored}

    def open(self, launcher: Launcher, serve: Callable[[Examiner], None]) -> None:
        # By name, since that module imports this one.
        serve(importlib.import_module(f"{__package__}.upload").NotebookExaminer(self, launcher))

    def checks_hash(self) -> str:
        return self.digest()

    def digest(self) -> str:
        return digest_of({**self.files, **self.support, "": f"{self.config.limits} {self.notebooks}".encode()})


def libraries_for(code: str) -> tuple[str, ...]:
    """What the fork server should import for this code."""
    found = [name for name in _WORTH_PRELOADING if re.search(rf"^[ \t]*(import|from) +{name}\b", code, re.MULTILINE)]
    # The first use of an optimiser imports this, which takes seconds.
    optimisers = ["torch._dynamo"] if "torch" in found and re.search(r"\boptim\b", code) else []
    return (
        "autograder.integrations.nbgrader.cells.kernel",
        *(_SLOW_PARTS.get(name, name) for name in found),
        *optimisers,
    )
