"""Finds the work in an upload for an assignment that takes more than one language."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from autograder.languages.found import Found, Wanted, Writing
from autograder.languages.runtime import runtime_for
from autograder.languages.unusable import HOLDS_NO_WORK, Unusable


def find(files: dict[str, bytes], languages: Sequence[Wanted], with_writing: bool) -> tuple[Found, Writing]:
    """Return the work, in the language that the student has used. Raises Unusable rather than guess."""
    claimed = [{name for name in files if runtime_for(w.entry).claims(name, files[name])} for w in languages]
    present = [(wanted, own) for wanted, own in zip(languages, claimed) if own] or [(languages[0], set())]
    finds, problems = [], []
    for wanted, own in present:
        runtime, others = runtime_for(wanted.entry), set().union(*claimed) - own
        part = {name: content for name, content in files.items() if name not in others}
        try:
            found = runtime.find_work(part, wanted)
            finds.append((found, runtime.find_writing(part, found, wanted) if with_writing else Writing()))
        except Unusable as refusal:
            problems.append(refusal)
    finds.sort(key=lambda find: (not _has_code(find[0]), not any(find[1].answers.values())))
    for problem in problems:
        # Another language's work may be what one of them cannot read.
        if problem.code not in (*HOLDS_NO_WORK, "other_format") or not (finds and finds[0][0].is_started):
            raise next((other for other in problems if other.code not in HOLDS_NO_WORK), problem)
    (found, writing), *rest = finds
    for other, words in rest:
        if _has_code(other):
            raise Unusable("several_works", files=[found.file, other.file])
        # The bundle has a place for each written answer in both starters.
        writing = replace(writing, answers=words.answers | {q: text for q, text in writing.answers.items() if text})
    return found, writing


def _has_code(found: Found) -> bool:
    """A collected file makes work in every language count as started."""
    starter = found.release.starter.get(found.work.entry, b"")
    return found.is_started and not (found.work.collected and found.work.files[found.work.entry] == starter)
