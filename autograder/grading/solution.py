"""An assignment's folder under `solutions/`, read once."""

from __future__ import annotations

import ast
import importlib.util
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autograder.course.model import Assignment, Course
from autograder.grading.answer_key import AnswerKey, Examiner
from autograder.kit.errors import UserError
from autograder.kit.files import decode_text, digest_of, read_tree
from autograder.kit.programs.launcher import Launcher
from autograder.kit.programs.limits import Limits
from autograder.kit.statements import DEFINITIONS
from autograder.kit.work import RunConfig, Work
from autograder.languages.python.starter import make_stub
from autograder.languages.python.written_answers import answer_spaces
from autograder.languages.release import Release

# Slow to import, and safe to fork once imported. Naming one to the fork server gives nothing away.
_WORTH_PRELOADING = ("torch", "scipy", "pandas", "sklearn")
_NOT_GRADED_ON = re.compile(r"README\.md|explore\.py|figures/.*|[^/]*\.png")


@dataclass(frozen=True)
class Solution(AnswerKey):
    """A reference and its pytest checks."""

    work: Work
    seed: int | str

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
        config = RunConfig(limits, _libraries(source + checks), data, tuple(assignment.forbid))
        return cls(assignment, folder, files, config, Work.of(name, source), course.seed)

    @property
    def path(self) -> Path:
        return self.folder / f"{self.id}.py"

    @property
    def checks_path(self) -> Path:
        return self.folder / f"test_{self.id}.py"

    def text(self, name: str) -> str:
        text = decode_text(self.files[name])
        if text is None:
            raise UserError(f"solutions/{self.id}/{name} is not a text file.")
        return text

    def stub(self) -> str:
        """What students start from."""
        stub = make_stub(self.work.source, f"solutions/{self.id}/{self.path.name}")
        return stub.rstrip() + "\n" + answer_spaces(self.assignment.questions)

    def names(self) -> list[str]:
        """The functions and classes that the reference offers."""
        names = [node.name for node in ast.parse(self.work.source).body if isinstance(node, DEFINITIONS)]
        return [name for name in names if not name.startswith("_")]

    def release(self) -> Release:
        try:
            stub = self.stub()
        except UserError:  # Bad markers are for `verify` to report; they change no mark.
            stub = ""
        return Release({self.work.entry: stub.encode()}, self.work.entry)

    def rubrics(self) -> dict[str, str]:
        questions = self.assignment.questions
        return {q.id: "; ".join(f"{points}: {text}" for text, points in q.rubric.items()) for q in questions}

    def open(self, launcher: Launcher, serve: Callable[[Examiner], None]) -> None:
        # By name, since those modules import this one, and the coordinator has no use for pytest.
        importlib.import_module("autograder.grading.examiner").open_examiner(self, launcher, serve)

    def checks_hash(self) -> str:
        return self.digest()

    def digest(self) -> str:
        """Changes whenever a mark could."""
        files = {name: content for name, content in self.files.items() if not _NOT_GRADED_ON.fullmatch(name)}
        return digest_of(
            {
                **files,
                "": f"{self.seed} {self.config.limits} {self.config.forbid} {self.assignment.questions}".encode(),
            }
        )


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


def _libraries(source: str) -> tuple[str, ...]:
    found = [name for name in _WORTH_PRELOADING if re.search(rf"^\s*(import|from) {name}\b", source, re.MULTILINE)]
    # The first use of an optimiser imports this, which takes seconds.
    return (*found, "torch._dynamo") if "torch" in found and re.search(r"\boptim\b", source) else tuple(found)
