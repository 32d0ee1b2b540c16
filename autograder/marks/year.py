"""Notices a gradebook that is left over from an earlier run of the course."""

from __future__ import annotations

import contextlib
import sqlite3
from datetime import datetime, timedelta
from pathlib import Path

from autograder.course.model import Course
from autograder.gradebook.store import Gradebook
from autograder.kit.errors import UserError
from autograder.kit.files import write_whole

# A course that runs each semester moves by 17 weeks or more, which no postponement does.
_NEXT_RUN = timedelta(days=110)
# For a gradebook that has no dates on record: no work comes in this long before it is due.
_FAR_AHEAD = timedelta(days=300)
# The folder in grades/ that has the settings as they last were for the gradebook's class.
KEPT_SETTINGS = "settings"


class EarlierYear(UserError):
    """The course's dates are those of a later run than the gradebook's work."""


def due_dates(course: Course) -> dict[str, datetime]:
    return {a.id: course.instant(moment) for a in course.assignments if (moment := a.due or a.cutoff)}


def moved_on(course: Course, gradebook: Gradebook) -> list[str]:
    """Return the assignments whose work is from an earlier run, if that is most of those that have dates and work."""
    dates, recorded = due_dates(course), gradebook.due_dates()
    if dates.items() <= recorded.items():
        return []

    def has_moved(name: str) -> bool:
        if name in recorded:
            return dates[name] - recorded[name] > _NEXT_RUN
        times = sorted(a.arrival.submitted_at or a.stored_at for a in gradebook.attempts(name))
        return dates[name] - times[len(times) // 2] > _FAR_AHEAD

    with_work = [name for name in gradebook.assignments() if name in dates]
    moved = list(filter(has_moved, with_work))
    return moved if 2 * len(moved) > len(with_work) else []


def require_this_year(course: Course, gradebook: Gradebook) -> None:
    """Raise EarlierYear, or else let the gradebook remember the dates."""
    if moved := moved_on(course, gradebook):
        raise EarlierYear(
            f"The gradebook in {course.grades.name}/ holds the work of an earlier run of this course: {moved[0]} "
            f"is now due on {course.format_time(due_dates(course)[moved[0]])}, long after it was. That work and "
            "its published results must not count again. To archive them and start afresh, run: autograder next-year\n"
            "If this is still the same class, run: autograder same-year"
        )
    dates, recorded = due_dates(course), gradebook.due_dates()
    if far := [name for name in dates.keys() & recorded.keys() if dates[name] - recorded[name] > _NEXT_RUN]:
        # Their old dates stay on record, so that moving the others one by one is noticed too.
        dates |= {name: recorded[name] for name in set(far).intersection(gradebook.assignments())}
    with contextlib.suppress(sqlite3.OperationalError):  # A full or read-only disk must not stop an export.
        gradebook.record_due_dates(dates)


def keep_settings(course: Course, gradebook: Gradebook) -> bool:
    """Copy course.yml and the roster, for an archive that is made after they were changed for the next class.

    Return whether there is a gradebook to keep them with.
    """
    if not course.grades.is_dir():
        return False
    if due_dates(course).items() <= gradebook.due_dates().items():
        for name in filter(None, ("course.yml", course.roster)):
            copy = course.grades / KEPT_SETTINGS / Path(name).name
            with contextlib.suppress(OSError):
                content = (course.root / name).read_bytes()
                if not copy.exists() or copy.read_bytes() != content:
                    write_whole(copy, content)
    return True
