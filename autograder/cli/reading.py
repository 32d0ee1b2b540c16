"""Commands that read the gradebook."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import Id, Ids, Output, Who, open_staff, say_notices
from autograder.cli.decisions import say_mark
from autograder.cli.terminal import deliver, deliver_table, say, short_path
from autograder.kit.errors import UserError, count
from autograder.kit.results import Marking, format_points

if TYPE_CHECKING:
    from autograder.course.model import Course

Format = StrEnum("Format", "csv json xlsx feedback canvas moodle brightspace blackboard")
Lms = StrEnum("Lms", "canvas moodle brightspace blackboard")
Template = Annotated[Path | None, typer.Option(help="The LMS's own export, if that is not the roster.")]


def export(
    ids: Ids = None,
    kind: Annotated[Format, typer.Option("--format", help="`feedback` is a zip of pages to upload.")] = Format.csv,
    per_check: Annotated[bool, typer.Option("--per-check", help="Add a column for each check.")] = False,
    template: Template = None,
    output: Output = None,
) -> None:
    """Print the gradebook, or write it for an LMS."""
    from autograder.workflows.exports import export as export_as

    if kind == Format.csv and output and output.suffix.lower() == ".xlsx":
        kind = Format.xlsx
    with open_staff() as staff:
        _spare_inputs(staff.course, output, template)
        given = _read(template)
        assignments = staff.course.select_graded(ids)
        content, remarks = export_as(staff.term, assignments, kind, per_check=per_check, template=given)
    _hand_over(content, remarks, output)


def final(
    lms: Annotated[Lms | None, typer.Option("--format", help="Write a file for this LMS to import.")] = None,
    template: Template = None,
    output: Output = None,
) -> None:
    """Print the final grades as CSV, or write them as .xlsx or for an LMS."""
    from autograder.marks.final import Finals
    from autograder.reports.tables import finals_table
    from autograder.workflows.exports import export_finals, finals_remarks

    if template and not lms:
        raise UserError("A template goes with an LMS's --format.")
    with open_staff() as staff:
        _spare_inputs(staff.course, output, template)
        if lms:
            return _hand_over(*export_finals(staff.term, lms, _read(template)), output)
        rows = finals_table(finals := Finals(staff.term))
        remarks = finals_remarks(finals, rows)
    deliver_table("Final grades", rows, output)
    for remark in remarks:
        say(remark, "yellow", aside=True)


def explain(student: Who) -> None:
    """Work out a student's final grade, line by line."""
    from autograder.marks.final import Finals
    from autograder.reports.working import working

    with open_staff() as staff:
        student, finals = staff.student(student), Finals(staff.term)
        say("\n".join([f"{student} {staff.term.name_of(student)}".strip(), *working(finals, finals.of(student))]))
        say_notices(finals.notices())


def show(assignment_id: Id, student: Who) -> None:
    """Show why a student got a mark, hidden checks included."""
    from autograder.kit.checks.plain_text import check_lines, note_lines

    with open_staff() as staff:
        term, assignment = staff.term, staff.course.assignment(assignment_id)
        mark, book = term.mark(assignment, staff.student(student)), term.book(assignment)
        result, listing = term.result(mark), term.listing(mark)
        say_mark(staff.course, mark)
        for attempt in book.by_number(mark.student):
            moment = book.timeline.time_of(attempt)
            when = staff.course.format_time(moment) if moment else attempt.arrival.lateness or "no time"
            say(f"Attempt {attempt.number}: {attempt.arrival.origin}, {when}, submission {attempt.hash[:12]}")
            for at, old in staff.gradebook.history(attempt.id):
                checks, score = (old.checks_hash or old.digest)[:12], format_points(old.score) or "no score"
                say(f"  graded {staff.course.format_time(at)} with checks {checks}: {score}")
    if result.figures:
        say(f"The work drew {count(len(result.figures), 'figure')}, which its feedback page shows.")
    for note in result.notes:
        say("\n".join(["", *note_lines(note, listing)]), "yellow")
    say()
    for check in result.checks:
        points = f"{format_points(check.score) or '-'}/{format_points(check.max_score)}"
        label = f"{check.status_words:<14}{points:<10}{check.id}{'' if check.public else ' (hidden)'}"
        say(label, "green" if check.status == "passed" else "red")
        for line in [
            *check_lines(check, listing),
            *(check.answer or "").splitlines(),
            *_marking_lines(check.marking),
            *check.comment.splitlines(),
        ]:
            say(f"    {line}")


def _marking_lines(marking: Marking | None) -> list[str]:
    if not marking:
        return []
    return [
        *(f"{'earned' if line.is_earned else 'missed'}: {line.text} ({line.points:g})" for line in marking.lines),
        *([f"adjustment: {marking.adjustment:+g}"] if marking.adjustment else []),
        *(f"{comment.file}, line {comment.line}: {comment.text}" for comment in marking.line_comments),
    ]


def feedback(assignment_id: Id) -> None:
    """Write the feedback pages again, as things stand now."""
    from autograder.reports.feedback import feedback_folder, write_feedback

    with open_staff() as staff:
        assignment = staff.course.assignment(assignment_id)
        written = write_feedback(staff.term, assignment)
        say_notices(staff.term.notices([assignment]))
    say(f"Wrote {count(written, 'page')} in {short_path(feedback_folder(staff.course, assignment))}.")


def report(assignment_id: Id) -> None:
    """Write a report on how the class did."""
    from autograder.workflows.exports import class_report_of

    with open_staff(write=True) as staff:
        assignment = staff.course.assignment(assignment_id)
        deliver(class_report_of(staff.term, assignment), staff.course.grades / "reports" / f"{assignment.id}.html")


def similarity(assignment_id: Id) -> None:
    """Write a report of submissions that are alike."""
    from autograder.workflows.exports import similarity_report_of

    with open_staff(write=True) as staff:
        assignment = staff.course.assignment(assignment_id)
        path = staff.course.grades / "reports" / f"{assignment.id}-similarity.html"
        deliver(similarity_report_of(staff.folder, staff.term, assignment), path)


def _read(template: Path | None) -> tuple[str, bytes] | None:
    from autograder.course.tables import read_bytes

    return (template.name, read_bytes(template)) if template else None


def _hand_over(content: bytes, remarks: list[str], output: Path | None) -> None:
    deliver(content, output)
    for remark in remarks:
        say(remark, aside=True)


def _spare_inputs(course: Course, output: Path | None, template: Path | None = None) -> None:
    from autograder.gradebook.database import FILE

    names = ["course.yml", course.roster, *(category.file for category in course.final.categories.values())]
    inputs = [template, course.grades / FILE, *(course.root / name for name in names if name)]
    if output and output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise UserError(f"{output} is an input of this export. Choose another name.")
