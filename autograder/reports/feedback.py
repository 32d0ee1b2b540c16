"""A student's page of feedback."""

from __future__ import annotations

import copy
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from autograder.course.model import Assignment, Course
from autograder.gradebook.decisions import OVERRIDE, standing
from autograder.gradebook.results import Result
from autograder.kit.files import safe_file_name, write_whole
from autograder.kit.results import CheckResult
from autograder.marks.records import Mark, State, Step
from autograder.marks.scoring import capped
from autograder.marks.term import Term
from autograder.reports.first_things import fixes, repeats
from autograder.reports.line_comments import by_line
from autograder.reports.pages import environment, render
from autograder.reports.wording import hold_words, step_words

_PUBLIC, _HIDDEN, _BY_HAND = "Public checks", "Hidden checks", "Marked by a person"


def feedback_folder(course: Course, assignment: Assignment) -> Path:
    return course.grades / "feedback" / assignment.id


def feedback_path(course: Course, assignment: Assignment, student: str) -> Path:
    return feedback_folder(course, assignment) / f"{safe_file_name(student)}.html"


def load_templates() -> None:
    """Do beforehand what the first page would wait for."""
    for name in ("base.html", "style.css", "feedback.html", "result.html", "parts.html"):
        environment().get_template(name)


def write_feedback(term: Term, assignment: Assignment, students: Iterable[str] | None = None) -> int:
    """For these students, or for all. Returns how many pages there were to write."""
    marks = term.marks(assignment)
    written = 0
    for student in marks if students is None else students:
        path = feedback_path(term.course, assignment, student)
        if student in marks and (marks[student].attempt or marks[student].score is not None):
            write_whole(path, feedback_page(term, assignment, marks[student]))
            written += 1
        elif students is not None:
            path.unlink(missing_ok=True)  # Their upload turned out to be someone else's.
    if students is None and term.only is None:  # A page may be under an id that its student no longer has.
        own = {feedback_path(term.course, assignment, student) for student in marks}
        for path in set(feedback_folder(term.course, assignment).glob("*.html")) - own:
            path.unlink(missing_ok=True)
    return written


def update_feedback(term: Term, assignment: Assignment, students: list[str] | None = None) -> None:
    """Also for the assignments due after this one, since it decides how many slip days are left for them."""
    write_feedback(term, assignment, students)
    for other in due_after(term.course, assignment):
        write_feedback(term, other, students and [s for s in students if _may_be_late(term, other, s)])


def due_after(course: Course, assignment: Assignment) -> list[Assignment]:
    """Return the assignments whose slip days can depend on this one's. Without slip days, there are none."""
    if not (course.slip_days and assignment.due):
        return []
    due = course.instant(assignment.due)
    return [a for a in course.assignments if a.id != assignment.id and a.due and course.instant(a.due) >= due]


def affected(term: Term, assignment: Assignment, students: Collection[str]) -> list[str]:
    """Return the students and their groups, also other groups whose best attempt depends on their slip days."""
    course, found = term.course, term.groups(assignment).around(students) | set(students)
    for other in course.assignments if course.slip_days else ():
        if (other.attempts or course.attempts) == "best":
            found |= term.groups(other).around(found)
    return sorted(found)


def _may_be_late(term: Term, assignment: Assignment, student: str) -> bool:
    book = term.book(assignment)
    return any(a.arrival.lateness or book.timeline.is_late(student, a) for a in book.attempts.get(student, ()))


def feedback_page(term: Term, assignment: Assignment, mark: Mark) -> bytes:
    book = term.book(assignment)
    moment = book.timeline.time_of(book.first_of(mark.student, mark.attempt)) if mark.attempt else None
    return _page(term, assignment, mark, term.result(mark), moment)


def group_page(term: Term, assignment: Assignment, member: Mark) -> tuple[Mark, bytes]:
    """Return a page that every member may read, with its mark: it has nothing that is about one of them alone."""
    book = copy.copy(term.book(assignment))
    group, student = book.group(member.student), member.student
    book.overrides = {student: standing(book.stored.decisions, OVERRIDE, lambda name: name).get(group, {})}
    result = replace(book.result(student, member.attempt), student=member.group)
    is_unmarked = any(check.status == "awaiting_mark" for check in result.checks) and result.overridden_score is None
    state: State = "undecided" if result.status != "graded" else "awaiting_mark" if is_unmarked else "graded"
    steps = [*(step for step in member.steps if step.code == "group"), Step("group_page")]
    so_far = None if state == "undecided" else capped(book, result.score or 0, member.max_score, steps)
    score = so_far if state == "graded" else None
    mark = Mark(group, assignment.id, state, member.max_score, score, member.attempt, earned=result.score)
    mark = msgspec.structs.replace(mark, group=member.group, steps=tuple(steps))
    return mark, _page(term, assignment, mark, result, None)


def _page(term: Term, assignment: Assignment, mark: Mark, result: Result, moment: datetime | None) -> bytes:
    view = student_view(result, term.listing(mark), with_examples=term.examples_are_open(assignment))
    return render(
        "feedback.html",
        course=term.course.title,
        assignment=assignment,
        name=term.name_of(mark.student),
        mark=msgspec.structs.replace(mark, hold=None),
        steps=[step_words(step, term.course) for step in mark.steps],
        handed_in=term.course.format_time(moment) if moment else "",
        figures=term.figures(result),
        **view,
    )


def student_view(result: Result, listing: dict[str, str], *, with_examples: bool) -> dict[str, Any]:
    """The template never gets what a student may not see."""
    checks = tuple(check.for_student(with_example=with_examples) for check in result.checks)
    to_fix, repeated = fixes(checks), repeats(checks)
    folded = {id(check) for fix in to_fix for check in fix.followed}
    sections: dict[str, list[tuple[CheckResult, bool]]] = {_PUBLIC: [], _HIDDEN: [], _BY_HAND: []}
    for place, check in enumerate(checks):
        if id(check) not in folded:
            heading = _BY_HAND if check.by_hand else _PUBLIC if check.public else _HIDDEN
            sections[heading].append((check, place in repeated))
    lines = {name: text.rstrip().split("\n") for name, text in listing.items()}
    return {
        "result": replace(result, checks=checks, hold=None),
        "problem": _problem(result),
        "fixes": to_fix,
        # Each check that is not folded under a function, and whether it repeats an error.
        "sections": sections,
        "listing": lines,
        "comments": by_line((c for check in checks if check.marking for c in check.marking.line_comments), lines),
        "marked": {(at.file, at.line) for at in [*(n.where for n in result.notes), *(c.where for c in checks)] if at},
    }


def _problem(result: Result) -> str:
    """Return what a student is told of why there is no mark. It is empty if the cause is ours."""
    if result.hold and result.hold.code == "not_judged":
        return "Some checks could not be judged by the computer. Each says why."
    return "" if result.our_fault else hold_words(result.hold)
