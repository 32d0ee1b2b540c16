"""Makes a course ready for its next run: archives the gradebook, shifts the dates and picks a new seed."""

from __future__ import annotations

import itertools
import re
import secrets
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import yaml

from autograder.course.dates import parse_moment
from autograder.course.model import Course
from autograder.gradebook.database import FILE, make_folder
from autograder.gradebook.store import open_gradebook
from autograder.kit.errors import UserError
from autograder.kit.files import decode_text, write_whole
from autograder.marks.year import KEPT_SETTINGS, due_dates, moved_on

_DATES = ("opens", "due", "cutoff")
# It keeps each date's day of the week.
_YEAR = timedelta(weeks=52)


@dataclass(frozen=True)
class NewYear:
    archive: Path
    shift: timedelta
    # The exams' files, which went to the archive with the gradebook.
    exams: list[str]
    has_new_seed: bool
    # The assignments whose dates were not moved by hand with the others.
    left_behind: list[str]


def start_next_year(course: Course, first_due: date | None = None, *, is_forced: bool = False) -> NewYear:
    """Dates that were changed by hand already stay, unless `first_due` gives the day of the first due date."""
    with open_gradebook(course.grades) as gradebook:
        is_moved, recorded = bool(moved_on(course, gradebook)), gradebook.due_dates()
        if not gradebook.assignments():
            raise UserError("The gradebook holds no work, so the course is ready for a new class. Nothing was changed.")
    dates, settings = due_dates(course), course.root / "course.yml"
    if not (is_moved or is_forced) and (to_come := [name for name, due in dates.items() if due > datetime.now(UTC)]):
        when = course.format_time(dates[to_come[-1]])
        raise UserError(f"This run is not over: {to_come[-1]} is due on {when}. To archive it all the same, add --now.")
    days = [
        moment.date()
        for a in course.assignments
        for moment in (a.due or a.cutoff, *a.due_by_section.values())
        if moment
    ]
    shift = first_due - min(days) if first_due and days else timedelta(0) if is_moved else _YEAR
    if first_due and not settings.exists():
        raise UserError("An nbgrader course keeps its dates in nbgrader's own gradebook. Leave out --first-due.")
    old = decode_text(settings.read_bytes()) if settings.exists() else None
    new = old and _for_next_year(old, shift, ZoneInfo(course.timezone))
    year = min((recorded if is_moved and recorded else dates).values(), default=datetime.now(UTC)).year
    archive = _new_archive(course.root / "archive", str(year - (is_moved and not recorded)))
    exams = [c.file for c in course.final.categories.values() if c.file and (course.root / c.file).is_file()]
    # With these, `autograder explain` and the rest still work in the archive.
    for name in filter(None, ("course.yml", course.roster, *exams)):
        if (source := course.root / name).is_file() and source.resolve().is_relative_to(course.root):
            (archive / name).parent.mkdir(parents=True, exist_ok=True)
            kept = course.grades / KEPT_SETTINGS / source.name
            shutil.copy2(kept if is_moved and name not in exams and kept.is_file() else source, archive / name)
    if (course.root / "solutions").is_dir():
        shutil.copytree(course.root / "solutions", archive / "solutions", ignore=shutil.ignore_patterns("__pycache__"))
    with open_gradebook(course.grades) as gradebook, gradebook.transaction():  # Nobody is writing meanwhile.
        shutil.move(course.grades, archive / course.grades.name)
    assert (archive / course.grades.name / FILE).exists()
    exams = [name for name in dict.fromkeys(exams) if (archive / name).is_file()]
    for name in exams:  # A student who repeats the course must not keep last year's exam.
        (course.root / name).unlink()
    if new:
        write_whole(settings, new.encode())
    left_behind = [name for name, due in dates.items() if not shift and due == recorded.get(name)]
    return NewYear(archive, shift if new else timedelta(0), exams, bool(new), left_behind)


def _new_archive(parent: Path, name: str) -> Path:
    make_folder(parent)  # It holds students' work and marks, so git must not see it.
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    folder = parent / next(name for name in names if not (parent / name).exists())
    folder.mkdir()
    return folder


def _for_next_year(text: str, shift: timedelta, zone: ZoneInfo) -> str:
    """Return course.yml with other dates and another seed. Its comments and layout stay."""
    top = _entries(yaml.compose(text, yaml.BaseLoader))
    edits = {
        node: _shifted(node.value, shift, zone)
        for item in top["assignments"].value
        for node in _dates_in(item)
        if shift
    }
    seed = str(secrets.randbits(62))
    if has_seed := bool(top.get("seed") and top["seed"].value):
        edits[top["seed"]] = seed
    for node in sorted(edits, key=lambda node: -node.start_mark.index):
        written = text[node.start_mark.index : node.end_mark.index]
        anchor = re.match(r"(&\S+\s+)?", written)[0]  # type: ignore[index]
        text = text[: node.start_mark.index] + anchor + edits[node] + text[node.end_mark.index :]
    return text if has_seed else re.sub(r"(?m)^seed:.*\n", "", text).rstrip("\n") + f"\nseed: {seed}\n"


def _entries(mapping: Any) -> dict[str, yaml.Node]:
    return {key.value: value for key, value in mapping.value}


def _dates_in(assignment: yaml.Node) -> Iterator[yaml.Node]:
    for node in (node for key, node in _entries(assignment).items() if key in _DATES):
        parts = _entries(node).values() if isinstance(node, yaml.MappingNode) else [node]
        yield from (part for part in parts if part.value not in ("", "~", "null"))


def _shifted(text: str, shift: timedelta, zone: ZoneInfo) -> str:
    moment = parse_moment(text)
    # An offset from UTC would be wrong after the clocks have changed.
    moment = (moment.astimezone(zone).replace(tzinfo=None) if moment.tzinfo else moment) + shift
    return moment.isoformat(" ", "seconds" if moment.second else "minutes")
