"""What an assignment is graded by, whatever format its course is kept in."""

from __future__ import annotations

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol

from autograder.course.model import Assignment
from autograder.kit.programs.launcher import Launcher
from autograder.kit.results import CheckResult, Note
from autograder.kit.work import RunConfig
from autograder.languages.release import Release


@dataclass(frozen=True)
class Findings:
    """What the checks found in one upload."""

    # The name in the upload of the file that was graded.
    file: str
    # The text of each file of the work, which locations refer to. The entry comes first.
    listing: dict[str, str]
    checks: tuple[CheckResult, ...]
    notes: tuple[Note, ...]
    # Equal for two uploads of the same work, however they were named, packed or saved.
    work_hash: str = ""
    # Whether nothing in it is the student's own: an untouched starter, or another assignment's file.
    is_blank: bool = False
    # The id of the release that the work started from.
    release: str = ""
    # What the work drew, and the pictures of its answers.
    figures: tuple[bytes, ...] = ()


@dataclass(frozen=True)
class Brief:
    """What a marker reads beside the answers to a question. The first two are Markdown."""

    prompt: str = ""
    mark_scheme: str = ""
    # Whether the answers are code.
    is_code: bool = False


class Examiner(Protocol):
    """Grades uploads in a worker process, so that no student's text can stall the coordinator or the server."""

    def max_score(self) -> float: ...

    def examine(self, files: dict[str, bytes], releases: Sequence[Release]) -> Findings:
        """Find the work in an upload and run every check. `releases` is oldest first. Raises Unusable."""

    def preview(self, files: dict[str, bytes], releases: Sequence[Release]) -> Findings | None:
        """Run the public checks alone, if they can run apart from the others."""

    def warm(self) -> None:
        """Do beforehand what the first preview would wait for."""


@dataclass(frozen=True)
class AnswerKey(ABC):
    """An assignment's folder, read once. It is pickled for the workers."""

    assignment: Assignment
    folder: Path
    files: dict[str, bytes]
    config: RunConfig
    # The function that opens this kind of key, as `module:name`. Only a worker imports it, and pytest with it.
    opener: ClassVar[str]

    @property
    def id(self) -> str:
        return self.assignment.id

    @abstractmethod
    def checks_hash(self) -> str:
        """Return the version of the checks: a hash of all in the course that can change a score, and nothing else."""

    @abstractmethod
    def digest(self) -> str:
        """Return a hash of all in the course that can change a result, its hints and titles included."""

    @abstractmethod
    def release(self) -> Release:
        """Return what students would be given if the assignment were released now."""

    @abstractmethod
    def screen(self, files: dict[str, bytes], releases: Sequence[Release]) -> tuple[str, list[str]]:
        """Return an upload's `work_hash`, and the files to hand in that it lacks, without running it.

        Raises Unusable, also if it seems to hold no work.
        """

    def briefs(self) -> dict[str, Brief]:
        """Return what a marker goes by, for each question that course.yml does not describe."""
        return {}

    def open(self, launcher: Launcher, serve: Callable[[Examiner], None]) -> None:
        """Call `serve` with an Examiner. This takes over the process, so only a worker calls it."""
        pkgutil.resolve_name(self.opener)(self, launcher, serve)
