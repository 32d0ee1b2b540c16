"""What grading needs from a language, and the one place that chooses the language."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from autograder.course.settings import Question
from autograder.kit.slips.slip import Slip, Symptom
from autograder.kit.work import Work
from autograder.languages.found import Found, Wanted, Writing
from autograder.languages.outline import Outline
from autograder.languages.python.runtime import PythonRuntime
from autograder.languages.release import Release


class Runtime(Protocol):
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

    def find_writing(self, files: dict[str, bytes], found: Found, wanted: Wanted) -> Writing:
        """Return the written answers of an upload, and all other text that the student added."""


_BY_SUFFIX: dict[str, Runtime] = {".py": PythonRuntime()}


def runtime_for(entry: str) -> Runtime:
    """Return the Runtime that loads a file of this name."""
    return _BY_SUFFIX[posixpath.splitext(entry)[1]]
