"""R as a Runtime."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from autograder.course.settings import Question
from autograder.kit.r.installation import INSTALL, installation
from autograder.kit.slips.slip import Slip, Symptom
from autograder.kit.work import Work
from autograder.languages.added_text import find_writing
from autograder.languages.finding import find_module
from autograder.languages.found import Found, Wanted, Writing
from autograder.languages.known_mistake import KnownMistake
from autograder.languages.outline import own_name
from autograder.languages.r.dialect import RDialect
from autograder.languages.r.outline import ROutline
from autograder.languages.r.packages import has_name, packages_in, why_idle
from autograder.languages.r.reading import R, claims, without_by_products
from autograder.languages.r.starter import require_valid, starter
from autograder.languages.r.tags import mistakes_in, signatures_in
from autograder.languages.r.words import bodies_of
from autograder.languages.release import Release
from autograder.languages.whole_upload import find_work
from autograder.languages.words import Bodies


class RRuntime:
    name, suffix, is_importable = "R", ".R", False
    lexer = "r"

    def lacks(self) -> str:
        return "" if installation() else INSTALL

    def debian_packages(self, reference: Work) -> list[str]:
        """Return R, the packages that the reference uses, and dplyr, which many students cannot do without."""
        code = "\n".join(text.decode(errors="replace") for name, text in reference.files.items() if name.endswith(".R"))
        return ["r-base-core", *(f"r-cran-{name.lower()}" for name in sorted({"dplyr", *packages_in(code)}))]

    def dialect(self, reference: Work, folder: str) -> RDialect:
        require_valid(reference.source, f"{folder}/{reference.entry}")
        return RDialect(signatures_in(reference, folder))

    def names(self, reference: Work) -> dict[str, bool]:
        outline = ROutline(reference)
        names = dict.fromkeys(outline.variables, False) | dict.fromkeys(outline.functions, True)
        return {own_name(name): is_function for name, is_function in names.items()}

    def mistakes(self, source: str, reference: Work, folder: str) -> list[KnownMistake]:
        require_valid(source, f"{folder}/mistakes.R")
        return mistakes_in(source, reference, folder)

    def starter(
        self,
        reference: Work,
        prepared: Mapping[str, bytes],
        checks: Sequence[str],
        questions: Sequence[Question],
        folder: str,
    ) -> Release:
        return starter(reference, prepared, checks, questions, folder)

    def claims(self, name: str, content: bytes) -> bool:
        return claims(name, content)

    def find_work(self, files: dict[str, bytes], wanted: Wanted) -> Found:
        return find_work(without_by_products(files), wanted, _find_code, _unstarted)

    def outline(self, work: Work) -> ROutline:
        return ROutline(work)

    def slips(self, work: Work, symptom: Symptom, reference: Work) -> Iterable[Slip]:
        from autograder.languages.r.slips.proposals import propose  # It needs numpy.

        return propose(work, symptom, reference)

    def has_name(self, name: str) -> bool:
        return bool(self.lacks()) or has_name(name)

    def why_idle(self, name: str) -> str | None:
        return why_idle(name)

    def bodies(self, source: str) -> Bodies:
        return bodies_of(source)

    def find_writing(self, files: dict[str, bytes], found: Found, wanted: Wanted) -> Writing:
        return find_writing(without_by_products(files), found, wanted, R)


def _find_code(files: dict[str, bytes], wanted: Wanted) -> Found:
    return find_module(files, wanted, R)


def _unstarted(release: Release, name: str) -> bytes:
    return release.starter.get(name, b"")
