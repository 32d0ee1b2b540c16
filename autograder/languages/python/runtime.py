"""Python as a Runtime."""

from __future__ import annotations

from collections.abc import Sequence

from autograder.course.settings import Question
from autograder.kit.work import Work
from autograder.languages.found import Found, Wanted, Writing
from autograder.languages.python.added_text import find_writing
from autograder.languages.python.finding import find_work
from autograder.languages.python.starter import make_stub
from autograder.languages.python.written_answers import answer_spaces
from autograder.languages.release import Release


class PythonRuntime:
    def starter(self, reference: Work, questions: Sequence[Question], folder: str) -> Release:
        stub = make_stub(reference.source, f"{folder}/{reference.entry}").rstrip()
        return Release({reference.entry: f"{stub}\n{answer_spaces(questions)}".encode()}, reference.entry)

    def find_work(self, files: dict[str, bytes], wanted: Wanted) -> Found:
        return find_work(files, wanted)

    def find_writing(self, files: dict[str, bytes], found: Found, wanted: Wanted) -> Writing:
        return find_writing(files, found, wanted)
