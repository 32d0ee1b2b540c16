"""Puts a piece of work together from an upload's code, the files to collect and the given files."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from autograder.kit.work import Work
from autograder.languages.found import Found, Wanted
from autograder.languages.other_files import find_collected, folder_of, without_given
from autograder.languages.release import Release
from autograder.languages.unusable import HOLDS_NO_WORK, Unusable

_FindCode = Callable[[dict[str, bytes], Wanted], Found]
_Unstarted = Callable[[Release, str], bytes]


def find_work(files: dict[str, bytes], wanted: Wanted, find_code: _FindCode, unstarted: _Unstarted) -> Found:
    """Return the work in an upload. `unstarted` gives what stands for a file that is missing. Raises Unusable."""
    own = without_given(files, wanted)
    if files and not own:
        raise Unusable("no_work", entry=wanted.entry, files=list(files))
    try:
        found = find_code(own, wanted)
    except Unusable:
        if not (collected := find_collected(own, wanted, "")):
            raise
        others = {name: own[name] for name in own.keys() - collected.values()}
        found = _without_code(others, collected, wanted, find_code, unstarted)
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


def _without_code(
    others: dict[str, bytes], collected: dict[str, str], wanted: Wanted, find_code: _FindCode, unstarted: _Unstarted
) -> Found:
    """Return the work of an upload that has only files to collect. Raises Unusable if another file may be code."""
    try:
        return find_code(others, wanted)
    except Unusable as problem:
        if problem.code not in HOLDS_NO_WORK:
            raise
    release = wanted.releases[-1]
    files = {name: unstarted(release, name) for name in wanted.written or [wanted.entry]}
    work = Work(files, wanted.entry, written=tuple(wanted.written))
    return Found(min(collected.values()), work, release, "", "", is_started=False, is_foreign=False)
