"""Python as a Runtime."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from autograder.course.settings import Question
from autograder.kit.errors import UserError
from autograder.kit.slips.proposals import propose
from autograder.kit.slips.slip import Slip, Symptom
from autograder.kit.work import Work, module_name
from autograder.languages.found import Found, Wanted, Writing
from autograder.languages.other_files import find_collected, without_given
from autograder.languages.python.added_text import find_writing
from autograder.languages.python.asked import asked_by
from autograder.languages.python.file_set import find_file_set, unstarted
from autograder.languages.python.finding import find_module, folder_of
from autograder.languages.python.outline import PythonOutline
from autograder.languages.python.starter import BEGIN, find_regions, holds_no_solution, make_stub
from autograder.languages.python.written_answers import answer_spaces
from autograder.languages.release import Release
from autograder.languages.unusable import HOLDS_NO_WORK, Unusable

_MAY_HOLD_WORDS = (".py", ".ipynb", ".md", ".txt", ".pdf", ".doc", ".docx", ".odt")


class PythonRuntime:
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

    def find_work(self, files: dict[str, bytes], wanted: Wanted) -> Found:
        own = without_given(files, wanted)
        if files and not own:
            raise Unusable("no_work", entry=wanted.entry, files=list(files))
        try:
            found = _find_code(own, wanted)
        except Unusable:
            if not (collected := find_collected(own, wanted, "")):
                raise
            found = _without_code({name: own[name] for name in own.keys() - collected.values()}, collected, wanted)
        # The folder in the upload that stands for the assignment's.
        name, file = next(iter(found.origins.items()), ("", ""))
        root = folder_of(file).removesuffix(folder_of(name))
        collected = find_collected(own, wanted, root)
        work = replace(
            found.work.with_files(wanted.given),
            collected={name: own[file] for name, file in collected.items()},
            given=tuple(wanted.given),
        )
        is_started = found.is_started or any(work.collected.values())
        return replace(found, work=work, is_started=is_started, origins={**found.origins, **collected})

    def outline(self, work: Work) -> PythonOutline:
        return PythonOutline(work)

    def slips(self, work: Work, symptom: Symptom, reference: Work) -> Iterable[Slip]:
        return propose(work, symptom, reference)

    def find_writing(self, files: dict[str, bytes], found: Found, wanted: Wanted) -> Writing:
        # A collected table or model holds no answer in words.
        data = {found.origins[name] for name in found.work.collected if not name.endswith(_MAY_HOLD_WORDS)}
        own = {name: content for name, content in without_given(files, wanted).items() if name not in data}
        return find_writing(own, found, wanted)


def _find_code(files: dict[str, bytes], wanted: Wanted) -> Found:
    return (find_file_set if wanted.written else find_module)(files, wanted)


def _without_code(others: dict[str, bytes], collected: dict[str, str], wanted: Wanted) -> Found:
    """Return the work of an upload that has only files to collect. Raises Unusable if another file may be code."""
    try:
        return _find_code(others, wanted)
    except Unusable as problem:
        if problem.code not in HOLDS_NO_WORK:
            raise
    release = wanted.releases[-1]
    files = {name: unstarted(release, name) for name in wanted.written or [wanted.entry]}
    work = Work(files, wanted.entry, written=tuple(wanted.written))
    return Found(min(collected.values()), work, release, "", "", is_started=False, is_foreign=False)
