"""An nbgrader assignment, read once: its master notebooks and the files around them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from autograder.grading.answer_key import AnswerKey, Brief
from autograder.integrations.nbgrader.cells.kernels import PYTHON, Kernel
from autograder.kit.files import digest_of
from autograder.kit.r.installation import stamp
from autograder.kit.results import total
from autograder.languages.notebook import Cell
from autograder.languages.release import Release

# `plain` has no id, `given` is read-only, and `written` is an answer that a person marks.
Role = Literal["plain", "given", "answer", "test", "written", "task"]

AUTOTEST = re.compile(r"^[ \t]*#(.*?)AUTOTEST(.*)$", re.MULTILINE)
# The file of a Release that lists each cell's role and text.
_CELLS_FILE = "cells.json"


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
    # What people call it, if it is scored.
    title: str = ""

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
    kernel: Kernel = field(default=PYTHON, repr=False)


@dataclass(frozen=True)
class Given:
    """The text of the cells that some releases gave out, without spacing."""

    stubs: frozenset[str] = frozenset()
    others: frozenset[str] = frozenset()

    @classmethod
    def of(cls, releases: Iterable[Release]) -> Given:
        cells = [cell for release in releases for cell in json.loads(release.starter.get(_CELLS_FILE, b"[]"))]
        stubs = frozenset(bare(text) for role, text in cells if role in ("answer", "written"))
        return cls(stubs, frozenset(bare(text) for _, text in cells) - stubs - {""})

    def has(self, cell: Cell) -> bool:
        """Return whether the student left this cell as it was given."""
        return (text := bare(cell.text)) in self.stubs or text in self.others or cell.is_as_released


@dataclass(frozen=True)
class Master(AnswerKey):
    """`support` holds the files that replace a student's. `files` are those of which students keep their own."""

    support: dict[str, bytes]
    notebooks: tuple[MasterNotebook, ...]
    opener = "autograder.integrations.nbgrader.cells.upload:open_examiner"

    @property
    def kernel(self) -> Kernel:
        return self.notebooks[0].kernel if self.notebooks else PYTHON

    @property
    def scored(self) -> list[MasterCell]:
        return [cell for notebook in self.notebooks for cell in notebook.cells if cell.is_scored]

    @property
    def max_score(self) -> float:
        return total(cell.points for cell in self.scored)

    def edited(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """Return a student's copies of the course's source files, where their code is not the master's."""

        def code(content: bytes) -> str:
            return self.kernel.bare_code(content.decode("utf-8-sig", "replace"))

        copies = {name: files[name] for name in self.support if name.endswith(self.kernel.suffix) and name in files}
        return {n: own for n, own in copies.items() if own != self.support[n] and code(own) != code(self.support[n])}

    def release(self) -> Release:
        cells = [cell for notebook in self.notebooks for cell in notebook.cells]
        code = "\n\n".join(cell.released for cell in cells if cell.is_code and not cell.is_restored)
        listed = json.dumps([(cell.role, cell.released) for cell in cells])
        entry = f"cells{self.kernel.suffix}"
        return Release({entry: code.encode(), _CELLS_FILE: listed.encode()}, entry)

    def screen(self, files: dict[str, bytes], releases: Sequence[Release]) -> tuple[str, list[str]]:
        from autograder.integrations.nbgrader.cells.upload import screen

        return screen(self, files, releases)

    def briefs(self) -> dict[str, Brief]:
        briefs = {}
        for notebook in self.notebooks:
            # A question is the text above its answer, back to the answer or test before it.
            above: list[str] = []
            for cell in notebook.cells:
                if cell.role == "task":
                    briefs[cell.check_id] = Brief(cell.released, cell.mark_scheme)
                elif cell.role == "written":
                    briefs[cell.check_id] = Brief("\n\n".join(above), cell.mark_scheme, cell.is_code)
                if cell.role not in ("plain", "given"):
                    above = []
                elif not cell.is_code:
                    above.append(cell.released)
        return briefs

    def checks_hash(self) -> str:
        def scored_by(cell: MasterCell) -> object:
            # An AUTOTEST line is a comment that becomes a test.
            code = (self.kernel.bare_code(cell.text), AUTOTEST.findall(cell.text)) if cell.is_code else None
            return cell.role, cell.check_id, cell.points, code

        cells = [
            (n.name, n.autotests, [scored_by(c) for c in n.cells if c.is_code or c.is_scored]) for n in self.notebooks
        ]
        files = {name: content for name, content in (self.files | self.support).items() if name != "README.md"}
        limits = self.assignment.limits
        return digest_of(files | {"": ascii([float(limits.seconds), limits.memory_mb, cells]).encode()})

    def digest(self) -> str:
        settings = f"{self.config.limits} {self.notebooks}{'' if self.kernel == PYTHON else stamp()}"
        return digest_of({**self.files, **self.support, "": settings.encode()})


def bare(text: str) -> str:
    """Return a cell's text without any spacing."""
    return "".join(text.split())
