"""Python as a Runtime."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from autograder.course.settings import Question
from autograder.kit.dialect import Dialect
from autograder.kit.errors import UserError
from autograder.kit.slips.slip import Slip, Symptom
from autograder.kit.work import Work, module_name
from autograder.languages.added_text import find_writing
from autograder.languages.finding import find_module
from autograder.languages.found import Found, Wanted, Writing
from autograder.languages.known_mistake import KnownMistake
from autograder.languages.markers import BEGIN, find_regions
from autograder.languages.notebook import is_in_r
from autograder.languages.python.asked import asked_by
from autograder.languages.python.file_set import find_file_set, unstarted
from autograder.languages.python.outline import PythonOutline
from autograder.languages.python.packages import has_name, why_idle
from autograder.languages.python.reading import PYTHON
from autograder.languages.python.sources import is_python
from autograder.languages.python.starter import holds_no_solution, make_stub
from autograder.languages.python.words import bodies_of
from autograder.languages.python.written_answers import answer_spaces
from autograder.languages.reading import is_notebook
from autograder.languages.release import Release
from autograder.languages.whole_upload import find_work
from autograder.languages.words import Bodies


class PythonRuntime:
    name, suffix, is_importable = "Python", ".py", True
    lexer = "python"

    def lacks(self) -> str:
        return ""

    def debian_packages(self, reference: Work) -> list[str]:
        return []

    def dialect(self, reference: Work, folder: str) -> Dialect:
        return Dialect()

    def names(self, reference: Work) -> dict[str, bool]:
        from autograder.kit.objects.imports import names_in

        return names_in({reference.entry: reference.files[reference.entry]})[reference.module]

    def mistakes(self, source: str, reference: Work, folder: str) -> list[KnownMistake]:
        """Return those that mistakes.py declared when the checks imported it."""
        from autograder.kit.checks.mistakes import declared
        from autograder.languages.python.mistakes import with_mistake

        return [
            KnownMistake(one.name, one.target, one.hints, partial(with_mistake, reference, source.encode(), index))
            for index, one in enumerate(declared)
        ]

    def starter(
        self,
        reference: Work,
        prepared: Mapping[str, bytes],
        checks: Sequence[str],
        questions: Sequence[Question],
        folder: str,
    ) -> Release:
        asked, files = asked_by(checks, list(map(module_name, reference.listing))), {}
        for name, text in reference.listing.items():
            if name in prepared:
                files[name] = prepared[name]
            elif name.endswith(".py") and find_regions(text, f"{folder}/{name}"):
                own = replace(asked, is_script=asked.is_script and name == reference.entry)
                files[name] = f"{make_stub(text, f'{folder}/{name}', own).rstrip()}\n".encode()
            elif len(reference.listing) > 1 and name.endswith(".py") and holds_no_solution(text):
                files[name] = text.encode()
            else:
                problem = f"{folder}/{name} has no `{BEGIN}` marker, so students would get the whole solution."
                fix = f"To release it, mark the solution, or put what students start from in starter/{name}."
                raise UserError(f"{problem} Work can be graded as it is. {fix}")
        files[reference.entry] += answer_spaces(questions).encode()
        return Release(files, reference.entry)

    def claims(self, name: str, content: bytes) -> bool:
        return is_python(name) and not (is_notebook(name, content) and is_in_r(content))

    def find_work(self, files: dict[str, bytes], wanted: Wanted) -> Found:
        return find_work(files, wanted, _find_code, unstarted)

    def outline(self, work: Work) -> PythonOutline:
        return PythonOutline(work)

    def slips(self, work: Work, symptom: Symptom, reference: Work) -> Iterable[Slip]:
        from autograder.kit.slips.proposals import propose  # It needs numpy.

        return propose(work, symptom, reference)

    def has_name(self, name: str) -> bool:
        return has_name(name)

    def why_idle(self, name: str) -> str | None:
        return why_idle(name)

    def bodies(self, source: str) -> Bodies:
        return bodies_of(source)

    def find_writing(self, files: dict[str, bytes], found: Found, wanted: Wanted) -> Writing:
        return find_writing(files, found, wanted, PYTHON)


def _find_code(files: dict[str, bytes], wanted: Wanted) -> Found:
    return find_file_set(files, wanted) if wanted.written else find_module(files, wanted, PYTHON)
