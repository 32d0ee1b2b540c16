"""All in a course that waits for a person, each with what settles it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from typing import Literal

from autograder.course.model import Assignment
from autograder.gradebook.results import Hold
from autograder.kit.errors import UserError
from autograder.languages.unusable import UNUSABLE_WORDS
from autograder.marks.final import Finals
from autograder.marks.term import Term
from autograder.workflows import lms_marks
from autograder.workflows.answers import progress
from autograder.workflows.appeals import Thread, threads

# The first ten are forms. The others are links, to where it is settled.
Remedy = Literal[
    "upload", "override", "confirm", "match", "dismiss", "rename", "time", "choose", "reply", "group",
    "regrade", "marking", "rubric", "inbox", "assignment", "gradebook", "sending",
]  # fmt: skip

REMEDIES: dict[str, tuple[Remedy, ...]] = {
    **dict.fromkeys((*UNUSABLE_WORDS, "not_judged"), ("upload", "override")),
    **dict.fromkeys(("ungraded", "outdated", "checks_changed"), ("regrade",)),
    **dict.fromkeys(("fault", "broken_checks", "recorded_fault"), ("regrade",)),
    **dict.fromkeys(("namesake", "unclaimed"), ("match", "dismiss")),
    **dict.fromkeys(("may_own", "may_be_lost", "slip_days", "unclaimed_work"), ("inbox",)),
    "download_waits": ("inbox",),
    "lost_work": ("rename", "dismiss"),
    "unknown_last": ("choose",),
    "which_group": ("group",),
    **dict.fromkeys(("no_groups", "large_groups"), ("assignment",)),
    **dict.fromkeys(("flagged_late", "unknown_time"), ("time",)),
    "imported_penalty": ("override",),
    **dict.fromkeys(("override_lapsed", "override_too_high", "override_was_full", "override_orphaned"), ("confirm",)),
    "appeal": ("reply",),
    **dict.fromkeys(("lms_differs", "lms_fails"), ("sending",)),
    "unmarked": ("marking",),
    "rubric_changed": ("rubric",),
    **dict.fromkeys(("nobody_graded", "still_open", "no_due_date"), ("assignment",)),
    **dict.fromkeys(("no_cutoff", "not_due", "late_window", "extended", "same_checks_open"), ("assignment",)),
    **dict.fromkeys(
        (
            "no_exam_mark",
            "nothing_counts",
            "resit_open",
            "no_section",
            "resit_after_solutions",
            "extra_row",
            "bad_exam_file",
        ),
        ("gradebook",),
    ),
}


@dataclass(frozen=True)
class Task:
    """One thing to settle. It has no assignment if it is about an exam's file, or work under an id that is gone."""

    assignment: Assignment | None
    hold: Hold
    # Whom it holds up. A task with a form has one, or none.
    students: tuple[str, ...] = ()
    thread: Thread | None = None

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return REMEDIES[self.hold.code]

    @property
    def is_shared(self) -> bool:
        """Whether it is settled once for all whom it holds up."""
        return self.remedies[0] in ("rename", "regrade", "marking", "rubric", "gradebook", "sending")

    def question(self, term: Term, is_shown: Callable[[str], bool]) -> tuple[str, int]:
        """Return the title of its question, and how many distinct answers of the students shown have no mark."""
        assert self.assignment
        left = progress(term, self.assignment, lambda answer: answer.state == "unmarked" and is_shown(answer.student))
        return left[self.hold.facts["questions"][0]]


def tasks(term: Term, queued: Container[int | None] = ()) -> list[Task]:
    """Return all that waits: what concerns many students first, and then each student's own.

    `queued` has the ids of the submissions that are about to be graded, and so need nobody. No result is decoded.
    """
    found = [Task(None, hold) for hold in (*term.notices([]), *_exam_notices(term))]
    found += [task for assignment in term.course.graded_assignments for task in _tasks_of(term, assignment, queued)]
    found += [Task(assignment, hold) for assignment, hold in lms_marks.holds(term)]
    return sorted(found, key=lambda task: not task.is_shared)


def _exam_notices(term: Term) -> list[Hold]:
    try:
        return [hold for hold in Finals(term).notices() if hold.code == "extra_row"]
    except UserError as error:
        return [Hold("bad_exam_file", {"detail": str(error)})]


def _tasks_of(term: Term, assignment: Assignment, queued: Container[int | None]) -> Iterator[Task]:
    """A mark that only waits for another task, such as a match, is no task of its own."""
    book = term.book(assignment)
    if book.checks_have_changed:
        yield Task(assignment, Hold("checks_changed", {"assignment": assignment.id}))
    by_question, by_code, examples = defaultdict(list), defaultdict(list), dict[str, Hold]()
    asked = set()
    for student, mark in term.marks(assignment).items():
        is_queued = mark.attempt and not mark.attempt.result_id and mark.attempt.id in queued
        if student in book.unclaimed:
            fits = book.unclaimed[student]
            yield Task(assignment, Hold("namesake", {"candidates": fits}) if fits else Hold("unclaimed"), (student,))
        elif is_queued or not (hold := mark.hold) or REMEDIES[hold.code] == ("inbox",):
            continue
        elif "questions" in hold.facts:
            for question in hold.facts["questions"]:
                by_question[hold.code, question].append(student)
        elif REMEDIES[hold.code][0] == "regrade":
            by_code[hold.code].append(student)
            examples.setdefault(hold.code, hold)
        elif not (mark.group and mark.attempt) or REMEDIES[hold.code] == ("group",):
            yield Task(assignment, hold, (student,))
        elif (task := (mark.attempt.id, hold.code)) not in asked:  # A group's upload is one task.
            asked.add(task)
            yield Task(assignment, hold, (student,))
    for code, students in by_code.items():
        yield Task(assignment, examples[code], tuple(students))
    for (code, question), students in by_question.items():
        yield Task(assignment, Hold(code, {"questions": [question]}), tuple(students))
    for thread in threads(term, assignment):
        if thread.waits_for_staff:
            yield Task(assignment, Hold("appeal", {"title": thread.title}), (thread.student,), thread)
