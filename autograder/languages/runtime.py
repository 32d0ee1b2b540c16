"""What grading needs from a language, and the one place that chooses the language."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from autograder.course.settings import Question
from autograder.kit.dialect import Dialect
from autograder.kit.slips.slip import Slip, Symptom
from autograder.kit.work import Work
from autograder.languages.found import Found, Wanted, Writing
from autograder.languages.known_mistake import KnownMistake
from autograder.languages.outline import Outline
from autograder.languages.python.runtime import PythonRuntime
from autograder.languages.r.runtime import RRuntime
from autograder.languages.release import Release
from autograder.languages.words import Bodies


class Runtime(Protocol):
    name: str
    suffix: str
    # Its name in Pygments.
    lexer: str
    # Whether the checks can import a reference. If not, it answers from a process of its own.
    is_importable: bool

    def lacks(self) -> str:
        """Return the command that installs the language, if this machine cannot run it."""

    def debian_packages(self, reference: Work) -> list[str]:
        """Return what a machine that has only Python needs to grade this language."""

    def dialect(self, reference: Work, folder: str) -> Dialect:
        """Return what the checks need to run such work. Raises UserError, which names the file in `folder`."""

    def names(self, reference: Work) -> dict[str, bool]:
        """Return whether each name that the entry defines is a function's."""

    def mistakes(self, source: str, reference: Work, folder: str) -> list[KnownMistake]:
        """Return the mistakes in the text of the language's own file of them. Raises UserError."""

    def claims(self, name: str, content: bytes) -> bool:
        """Return whether this file of an upload is code in this language."""

    def starter(
        self,
        reference: Work,
        prepared: Mapping[str, bytes],
        checks: Sequence[str],
        questions: Sequence[Question],
        folder: str,
    ) -> Release:
        """Return what students start from: the `prepared` files, and a stub of each other file that they write.

        Raises UserError, which names the file in `folder`, for a bad marker or a file that has no starter.
        """

    def find_work(self, files: dict[str, bytes], wanted: Wanted) -> Found:
        """Return the work among the unpacked files of an upload. Raises Unusable rather than guess."""

    def outline(self, work: Work) -> Outline:
        """Return what the work defines and what calls what, without running it."""

    def slips(self, work: Work, symptom: Symptom, reference: Work) -> Iterable[Slip]:
        """Return the general slips that could explain a failed check, likeliest first, without running the work."""

    def has_name(self, name: str) -> bool:
        """Return whether a rule could forbid this function or package. Where that cannot be told, it could."""

    def why_idle(self, name: str) -> str | None:
        """Return why a rule about a name that the language lacks is a slip, in words that follow "which"."""

    def bodies(self, source: str) -> Bodies:
        """Return the code as the report on similarity compares it."""

    def find_writing(self, files: dict[str, bytes], found: Found, wanted: Wanted) -> Writing:
        """Return the written answers of an upload, and all other text that the student added."""


# An assignment's first reference, in this order, is the one that the checks compare with.
RUNTIMES: tuple[Runtime, ...] = (PythonRuntime(), RRuntime())
_BY_SUFFIX = {runtime.suffix: runtime for runtime in RUNTIMES}


def runtime_for(entry: str) -> Runtime:
    """Return the Runtime that loads a file of this name."""
    return _BY_SUFFIX[posixpath.splitext(entry)[1]]


def runtime_of_listed(file: str) -> Runtime:
    """Return the Runtime in whose language a file of a listing is shown. One without a known suffix gets the first."""
    suffix = posixpath.splitext(file)[1].lower()
    return next((runtime for runtime in RUNTIMES if runtime.suffix.lower() == suffix), RUNTIMES[0])
