"""Every file that leaves the gradebook."""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable

from autograder.assignments.folder import CourseFolder
from autograder.course.model import Assignment
from autograder.course.scales import number_on_scale
from autograder.gradebook.results import Hold
from autograder.kit.errors import UserError, count
from autograder.marks.final import Finals
from autograder.marks.records import Mark
from autograder.marks.term import Term
from autograder.people.groups import group_name
from autograder.reports.tables import Cell, finals_table, marks_table, results_json, to_csv
from autograder.reports.wording import hold_with_command, hold_words

LMS_FORMATS = ("canvas", "moodle", "brightspace", "blackboard")
# Words a hold for where it is read: a terminal names the command that settles it.
Words = Callable[[Hold], str]


def export(
    term: Term,
    assignments: list[Assignment],
    kind: str,
    *,
    per_check: bool = False,
    template: tuple[str, bytes] | None = None,
    words: Words = hold_with_command,
) -> tuple[bytes, list[str]]:
    """Return the file, and remarks for whoever asked for it. `template` is the LMS's own export, with its name."""
    remarks = list(map(words, term.notices(assignments)))
    if template and kind not in LMS_FORMATS:
        raise UserError(f"A template goes with an LMS's format, not with {kind}. Choose that format, or leave it out.")
    if kind == "csv":
        return to_csv(marks_table(term, assignments, per_check)).encode(), remarks
    if kind == "json":
        parts = [results_json(term, a, term.marks(a).values(), term.book(a).max_score or None) for a in assignments]
        return json.dumps({"course": term.course.title, "assignments": parts}).encode() + b"\n", remarks
    graded = [assignment for assignment in assignments if term.book(assignment).attempts]
    if kind == "xlsx":
        from autograder.reports.workbook import workbook

        finals = Finals(term)
        remarks = list(dict.fromkeys([*remarks, *map(words, finals.notices())]))
        sheets = {"Marks": marks_table(term, assignments), "Final grades": finals_table(finals)}
        sheets |= {a.id: marks_table(term, [a], per_check=True) for a in graded if per_check}
        return workbook(sheets | ({"Remarks": [["Remark"], *([line] for line in remarks)]} if remarks else {})), remarks
    if kind in LMS_FORMATS and (practice := [a.id for a in assignments if not a.graded]):
        raise UserError(f"{practice[0]} is practice, so it has no grades for an LMS.")
    if not graded:
        raise UserError("\n".join(["Nothing has been graded yet, so there is nothing to export.", *remarks]))
    if kind == "feedback":
        return _feedback(term, _only_one(graded, "A zip of feedback")), remarks
    from autograder.integrations.lms.grade_files import export_grades

    stored = next(filter(None, (term.book(assignment).worksheet for assignment in graded)), None)
    if kind == "moodle" and stored and not template:
        _only_one(graded, "A Moodle worksheet")
        template = (stored.name, term.gradebook.blob(stored.blob))
    file = export_grades(kind, term.course, term.roster, {a.id: term.marks(a) for a in graded}, template)
    return file.content, remarks + file.remarks


def export_finals(
    term: Term, lms: str, template: tuple[str, bytes] | None, words: Words = hold_with_command
) -> tuple[bytes, list[str]]:
    """As one more column of the LMS's gradebook. A letter goes as the percentage that earned it."""
    from autograder.integrations.lms.grade_files import export_grades

    settings, finals, marks = term.course.final, Finals(term), {}
    column = Assignment(id="final", title=settings.lms_column)
    most = 10 if settings.scale == "dutch" else 100
    for student in term.roster or term.students():
        share = finals.of(student).share
        score = None if share is None else float(number_on_scale(share, settings))
        # A download says which account is theirs. Moodle's numbers hold for one assignment only.
        own = (term.mark(assignment, student) for assignment in term.course.assignments)
        attempts = (mark.attempt for mark in own if not mark.is_from_other)
        attempt = next((a for a in attempts if a and a.arrival.lms == lms != "moodle"), None)
        marks[student] = Mark(student, column.id, "undecided" if score is None else "graded", most, score, attempt)
    # A roster that is a Moodle worksheet would put the grades in that assignment.
    roster = None if lms == "moodle" else term.course.roster
    course = term.course.model_copy(update={"assignments": [column], "roster": roster})
    file = export_grades(lms, course, term.roster, {column.id: marks}, template)
    return file.content, [*map(words, finals.notices()), *file.remarks]


def finals_remarks(finals: Finals, rows: list[list[Cell]], words: Words = hold_with_command) -> list[str]:
    """Return what to know about a table of final grades."""
    held = sum(bool(row[-1]) for row in rows[1:])
    without = [f"No final grade yet for {count(held, 'student')}. The last column says why."] if held else []
    return [*map(words, finals.notices()), *without]


def class_report_of(term: Term, assignment: Assignment, site: str = "") -> bytes:
    from autograder.reports.class_report import as_counted, class_report

    counted = term.each(assignment, as_counted)
    marks = term.book(assignment).once_each(term.marks(assignment).values())
    results = [counted[mark.student] for mark in marks if mark.state != "excused"]
    results = [result for result in results if assignment.graded or result.status == "graded"]
    return class_report(
        term.course.title,
        assignment.title,
        results,
        _names(term, assignment),
        list(map(hold_words, term.notices([assignment]))),
        site,
    )


def similarity_report_of(folder: CourseFolder, term: Term, assignment: Assignment, site: str = "") -> bytes:
    from autograder.reports.similarity_report import similarity_report

    listings = {m.student: term.listing(m) for m in term.book(assignment).once_each(term.marks(assignment).values())}
    sources = {student: listing for student, listing in listings.items() if listing}
    releases = folder.releases(assignment, term.gradebook)
    starters = [(name, text.decode(errors="replace")) for one in releases for name, text in one.starter.items()]
    return similarity_report(term.course.title, assignment.title, sources, starters, _names(term, assignment), site)


def _feedback(term: Term, assignment: Assignment) -> bytes:
    from autograder.integrations.lms.feedback_zip import feedback_zip
    from autograder.reports.feedback import feedback_page, group_page

    marks = [mark for mark in term.marks(assignment).values() if mark.attempt]
    pages = ((mark, feedback_page(term, assignment, mark)) for mark in marks)
    groups = (group_page(term, assignment, mark) for mark in term.book(assignment).once_each(marks) if mark.group)
    return feedback_zip(itertools.chain(pages, groups))


def _only_one(assignments: list[Assignment], what: str) -> Assignment:
    if len(assignments) > 1:
        raise UserError(f"{what} is for one assignment. Name it, as in: autograder export {assignments[-1].id} ...")
    return assignments[0]


def _names(term: Term, assignment: Assignment) -> dict[str, str]:
    """Return what a report calls each student. A member stands for their group."""
    book, names = term.book(assignment), {student.id: student.name for student in term.roster.values() if student.name}
    return names | {s: f"for {group_name(key)}" for s, key in book.groups.group_of.items() if s in book.attempts}
