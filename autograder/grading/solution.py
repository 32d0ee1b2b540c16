"""An assignment's folder under `solutions/`, read once."""

from __future__ import annotations

import ast
import importlib.util
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.course.model import Assignment, Course
from autograder.grading.answer_key import AnswerKey
from autograder.kit.errors import UserError
from autograder.kit.files import decode_source, decode_text, digest_of, read_tree
from autograder.kit.programs.limits import Limits
from autograder.kit.statements import DEFINITIONS
from autograder.kit.work import RunConfig, Work
from autograder.languages.found import Wanted
from autograder.languages.python.libraries import libraries_for
from autograder.languages.python.pieces import bare_code
from autograder.languages.release import Release
from autograder.languages.runtime import Runtime, runtime_for

_NOT_GRADED_ON = re.compile(r"README\.md|explore\.py|figures/.*|[^/]*\.png")


@dataclass(frozen=True)
class Solution(AnswerKey):
    """A reference and its pytest checks."""

    work: Work
    seed: int | str
    # The ids of the course's other assignments.
    others: tuple[str, ...] = ()
    opener = "autograder.grading.examiner:open_examiner"

    @classmethod
    def read(cls, course: Course, name: str) -> Solution:
        """An assignment that `course.yml` does not list yet gets the default limits."""
        assignment = next((a for a in course.assignments if a.id == name), None) or Assignment(id=name, title=name)
        folder = course.root / "solutions" / name
        if not folder.is_dir():
            raise UserError(f"course.yml lists `{name}`, but there is no folder solutions/{name}.")
        files = read_tree(folder)
        source, checks = (_python_text(files, name, file) for file in (f"{name}.py", f"test_{name}.py"))
        limits = Limits(assignment.limits.seconds, assignment.limits.memory_mb)
        data = (folder / "data").resolve() if (folder / "data").is_dir() else None
        config = RunConfig(limits, libraries_for(f"{source}\n{checks}"), data, tuple(assignment.forbid))
        others = tuple(other.id for other in course.assignments if other.id != name)
        return cls(assignment, folder, files, config, Work.of(name, source), course.seed, others)

    @property
    def path(self) -> Path:
        return self.folder / f"{self.id}.py"

    @property
    def checks_path(self) -> Path:
        return self.folder / f"test_{self.id}.py"

    @property
    def check_files(self) -> list[str]:
        """The files that pytest collects checks from."""
        return [self.checks_path.name]

    @property
    def written(self) -> list[str]:
        """The files of `work` that students write."""
        return [self.work.entry]

    def text(self, name: str) -> str:
        text = (decode_source if name.endswith(".py") else decode_text)(self.files[name])
        if text is None:
            raise UserError(f"solutions/{self.id}/{name} is not a text file.")
        return text

    @property
    def runtime(self) -> Runtime:
        return runtime_for(self.work.entry)

    def stub(self) -> str:
        """Return the file that students start from. Raises UserError for a bad marker."""
        return self._starter().starter[self.work.entry].decode()

    def wanted(self, releases: Sequence[Release]) -> Wanted:
        """Return what this assignment's work is recognised by."""
        return Wanted(self.work.entry, releases, self._asked)

    @cached_property
    def _asked(self) -> tuple[str, ...]:
        words = set(re.findall(r"\w+", self.text(self.checks_path.name)))
        return tuple(name for name in self.names() if name in words)

    def _starter(self) -> Release:
        return self.runtime.starter(self.work, self.assignment.questions, f"solutions/{self.id}")

    def names(self) -> list[str]:
        """The functions and classes that the reference offers."""
        names = [node.name for node in ast.parse(self.work.source).body if isinstance(node, DEFINITIONS)]
        return [name for name in names if not name.startswith("_")]

    def release(self) -> Release:
        try:
            return self._starter()
        except UserError:  # Bad markers are for `verify` to report; they change no mark.
            return Release({self.work.entry: b""}, self.work.entry)

    def rubrics(self) -> dict[str, str]:
        questions = self.assignment.questions
        return {q.id: "; ".join(f"{points}: {text}" for text, points in q.rubric.items()) for q in questions}

    def checks_hash(self) -> str:
        # Renaming an assignment changes no score, so its two files count under fixed names.
        fixed = {self.path.name: "/reference", self.checks_path.name: "/checks"}
        files = {
            fixed.get(name, name): _bare(content) if name.endswith(".py") and "/" not in name else content
            for name, content in self._graded_on().items()
            if name != "mistakes.py"
        }
        questions = sorted((q.id, q.points, bool(q.prompt)) for q in self.assignment.questions)
        limits = self.assignment.limits
        settings = [self.seed, float(limits.seconds), limits.memory_mb, sorted(self.config.forbid), questions]
        return digest_of(files | {"": repr(settings).encode()})

    def digest(self) -> str:
        settings = f"{self.seed} {self.config.limits} {self.config.forbid} {self.assignment.questions} {self.others}"
        return digest_of(self._graded_on() | {"": settings.encode()})

    def _graded_on(self) -> dict[str, bytes]:
        return {name: content for name, content in self.files.items() if not _NOT_GRADED_ON.fullmatch(name)}


def _bare(content: bytes) -> bytes:
    try:
        return bare_code(importlib.util.decode_source(content)).encode(errors="backslashreplace")
    except (SyntaxError, ValueError):
        return content


def _python_text(files: dict[str, bytes], assignment: str, name: str) -> str:
    place = f"solutions/{assignment}/{name}"
    if name not in files:
        raise UserError(f"{place} is missing. Each assignment needs {assignment}.py and test_{assignment}.py.")
    try:
        text = importlib.util.decode_source(files[name])
        ast.parse(text)
    except SyntaxError as error:
        raise UserError(f"{place}, line {error.lineno or 1}: {error.msg}.") from None
    except ValueError:
        raise UserError(f"{place} is not saved as UTF-8.") from None
    return text
