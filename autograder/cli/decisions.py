"""Commands that record a person's judgement."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import By, Id, Reason, Remove, Who, open_staff, require_one, say_notices
from autograder.cli.terminal import say, short_path
from autograder.course.numbers import points_from
from autograder.kit.errors import count
from autograder.kit.results import format_points

if TYPE_CHECKING:
    from autograder.course.model import Course
    from autograder.marks.records import Mark

WholeGroup = Annotated[bool, typer.Option("--group", help="For the student's whole group, not for them alone.")]


def extend(
    assignment_id: Id,
    student: Who,
    until: Annotated[str, typer.Argument(help="The new due date, or a number of days.")] = "",
    reason: Reason = "",
    remove: Remove = False,
    by: By = "",
) -> None:
    """Give a student a later due date."""
    require_one(until, remove, "the new due date or a number of days")
    with open_staff(by, write=True) as staff:
        assignment = staff.course.assignment(assignment_id)
        say_mark(staff.course, staff.extend(assignment, staff.student(student, may_be_new=True), until or None, reason))
        if staff.term.book(assignment).solutions and not staff.term.open_solutions(assignment):
            say("The model solutions are hidden while anybody can hand in, but students may have copies.", "yellow")


def accommodate(
    student: Who,
    days: Annotated[int, typer.Argument(help="The extra days.")] = 0,
    reason: Reason = "",
    remove: Remove = False,
    by: By = "",
) -> None:
    """Give a student extra days on every assignment."""
    require_one(days, remove, "the number of days")
    with open_staff(by, write=True) as staff:
        student = staff.student(student, may_be_new=True)
        staff.accommodate(student, days, reason)
        say(f"{student} has {count(days, 'extra day')} on every assignment.")


def excuse(
    assignment_id: Id, student: Who, reason: Reason = "", group: WholeGroup = False, remove: Remove = False, by: By = ""
) -> None:
    """Leave an assignment out of a student's grade."""
    with open_staff(by, write=True) as staff:
        say_mark(
            staff.course,
            staff.excuse(
                staff.course.assignment(assignment_id),
                staff.student(student, may_be_new=True),
                not remove,
                reason,
                group,
            ),
        )


def override(
    assignment_id: Id,
    student: Who,
    points: Annotated[str, typer.Argument(help="The score, before any late penalty.")] = "",
    reason: Annotated[str, typer.Option(help="Required. The student sees it.")] = "",
    check: Annotated[str, typer.Option(help="Override this check alone.")] = "",
    extra_credit: Annotated[bool, typer.Option("--extra-credit", help="Allow more than the maximum.")] = False,
    group: WholeGroup = False,
    remove: Remove = False,
    by: By = "",
) -> None:
    """Set a score by hand."""
    require_one(points, remove, "the points")
    with open_staff(by, write=True) as staff:
        assignment, value = staff.course.assignment(assignment_id), None if remove else points_from(points)
        say_mark(
            staff.course, staff.override(assignment, staff.student(student), value, reason, check, extra_credit, group)
        )


def time(
    assignment_id: Id, student: Who, when: Annotated[str, typer.Argument()] = "", remove: Remove = False, by: By = ""
) -> None:
    """Say when work was handed in, where the LMS does not."""
    require_one(when, remove, "the time")
    with open_staff(by, write=True) as staff:
        say_mark(
            staff.course, staff.set_time(staff.course.assignment(assignment_id), staff.student(student), when or None)
        )


def choose(
    assignment_id: Id,
    student: Who,
    number: Annotated[int | None, typer.Argument(help="As `show` numbers them.")] = None,
    reason: Reason = "",
    remove: Remove = False,
    by: By = "",
) -> None:
    """Choose which of a student's attempts counts."""
    require_one(number is not None, remove, "the attempt's number")
    with open_staff(by, write=True) as staff:
        say_mark(
            staff.course,
            staff.choose_attempt(staff.course.assignment(assignment_id), staff.student(student), number, reason),
        )


def publish(assignment_id: Id, remove: Remove = False, by: By = "") -> None:
    """Let students see all their results, with failing examples."""
    from autograder.workflows.staff_decisions import Unchanged

    with open_staff(by, write=True) as staff:
        assignment = staff.course.assignment(assignment_id)
        try:
            staff.publish(assignment, not remove)
            outcome = f"{assignment.id} is {'no longer ' if remove else ''}published."
        except Unchanged as unchanged:
            outcome = str(unchanged)
        say(f"{outcome} The feedback pages were written again.")
        if not (remove or staff.term.book(assignment).timeline.is_over(staff.term.now)):
            say("Some students can still hand in, and use their results to improve. To undo it: --remove", "yellow")
        say_notices(staff.term.notices([assignment]))


def solutions(assignment_id: Id, remove: Remove = False, by: By = "") -> None:
    """Publish the model solutions, once nobody can hand in any more."""
    with open_staff(by, write=True) as staff:
        assignment = staff.course.assignment(assignment_id)
        if remove:
            staff.withdraw_solutions(assignment)
            return say(f"The solutions of {assignment.id} are no longer published.")
        staff.publish_solutions(assignment)
        say(f"The solutions of {assignment.id} are published. If you run the server, students see them there.")
        say(f"If not, hand out {short_path(staff.solutions_path(assignment))}.")


def say_mark(course: Course, mark: Mark) -> None:
    from autograder.reports.wording import hold_with_command, step_words

    outcome = (
        f"{format_points(mark.score)} of {format_points(mark.max_score)}" if mark.score is not None else mark.state
    )
    say(f"{mark.student}, {mark.assignment}: {outcome.replace('_', ' ')}. {hold_with_command(mark.hold, mark)}".strip())
    for step in mark.steps:
        say(f"  {step_words(step, course)}")
