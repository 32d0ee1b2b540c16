"""Grades as a file that an LMS imports as it is. Every cell in it is a grade of ours, so it erases nothing."""

from __future__ import annotations

import csv
import io
import re
import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from autograder.course.model import Course
from autograder.course.tables import Table, parse_table
from autograder.integrations.lms import blackboard, brightspace, canvas, moodle
from autograder.integrations.lms.grade_table import Column, GradeTable, Row
from autograder.integrations.lms.users import identify
from autograder.kit.errors import UserError, count, did_you_mean, listed
from autograder.kit.results import format_points
from autograder.marks.records import Mark
from autograder.people.roster import IDS_WANTED, Student, lists_students, lms_of, roster_table

_SHEETS = {
    "canvas": canvas.make_table,
    "moodle": moodle.make_table,
    "brightspace": brightspace.make_table,
    "blackboard": blackboard.make_table,
}
_WHY_NONE = {
    "missing": "missing",
    "undecided": "undecided",
    "awaiting_mark": "awaiting a mark",
    "excused": "excused (set that in the LMS)",
}


@dataclass(frozen=True)
class GradeFile:
    content: bytes
    # Lines for the TA.
    remarks: list[str]


def export_grades(
    lms: str,
    course: Course,
    roster: Mapping[str, Student],
    marks: Mapping[str, Mapping[str, Mark]],
    template: tuple[str, bytes] | None,
) -> GradeFile:
    """`marks` is by assignment, then by student. `template` is the name and content of the LMS's own export."""
    if lms not in _SHEETS:
        raise UserError(f"There is no format `{lms}`.{did_you_mean(lms, _SHEETS)}")
    table = _template(lms, course, template)
    graded = {name: own for name, own in marks.items() if any(mark.state == "graded" for mark in own.values())}
    # Without a roster, a label still holds the name that the LMS gave.
    people = roster or {s: Student(s, re.sub(r"-\d+$", "", s)) for own in graded.values() for s in own}
    # An upload may be on record under a label and, since, under its student. The later mark here gets the row.
    every_mark = sorted((mark for own in graded.values() for mark in own.values()), key=lambda m: m.student in roster)
    sheet = _SHEETS[lms](table, people, every_mark)
    remarks = [line for name, own in marks.items() for line in _without_grade(name, own.values(), sheet)]
    if not graded:
        raise UserError("\n".join(["There is no grade to export yet.", *remarks]))
    columns = {name: sheet.column_for(course.assignment(name)) for name in graded}
    for header, uses in Counter(column.header for column in columns.values()).items():
        if uses > 1:
            raise UserError(f"{uses} assignments would go in the column `{header}`. Give each its own `lms_column`.")
    rows, by_name = _rows_by_student(sheet, people)
    cells = {}
    for name, column in columns.items():
        given = {s: cell for s, mark in graded[name].items() if (cell := _cell(mark, column, sheet))}
        cells[name] = {s: cell for s, cell in given.items() if s in rows and not rows[s].is_locked}
        remarks += _scaling(name, [graded[name][student] for student in cells[name]], column, sheet)
        remarks += _listed(f"{name}: left out, as it is not known which row is theirs", given.keys() - rows.keys())
        remarks += _listed(f"{name}: left out, as the grade is locked", (given.keys() & rows) - cells[name].keys())
    options = f"--format {lms}" + (f" --template {shlex.quote(template[0])}" if template and template[0] else "")
    for name in _resits_with_blanks(course, cells):
        grades = count(len(cells[name]), "grade")
        remarks.append(f"{name}: left out with its {grades}, as not all sat it. {_how_to_send(name, options)}")
        del columns[name], cells[name]
    written = [student for student in rows if all(student in own for own in cells.values())]
    if left_out := _left_out_for_blanks(lms, written, cells, options):
        if not written:
            raise UserError("\n".join(["Nobody has a grade for all of these assignments.", *left_out]))
        remarks += left_out
    remarks += _listed("Matched to a row by name alone", by_name.intersection(written))
    if not table and lms != "moodle":
        remarks.append(
            f"The roster is not {lms.title()}'s export, so its ids are taken for the student numbers there, and the "
            "titles for its columns. Give an export as the template to have both checked."
        )
    at = len(sheet.header) if sheet.grades_at is None else sheet.grades_at
    lines = [(sheet.header, [column.header for column in columns.values()])]
    lines += [(rows[student].cells, [own[student] for own in cells.values()]) for student in written]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL if sheet.quotes_all else csv.QUOTE_MINIMAL)
    writer.writerows([*fixed[:at], *grades, *fixed[at:]] for fixed, grades in lines)
    return GradeFile(text.getvalue().encode(), [*remarks, *sheet.remarks])


def _template(lms: str, course: Course, template: tuple[str, bytes] | None) -> Table | None:
    table = parse_table(*template, lists_students, IDS_WANTED) if template else roster_table(course)
    if table and lms_of(table) == lms:
        return table
    if template:
        raise UserError(
            f"{template[0]} is not an export from {lms.title()}. Use it as downloaded, in English or Dutch."
        )
    return None


def _rows_by_student(sheet: GradeTable, people: Mapping[str, Student]) -> tuple[dict[str, Row], set[str]]:
    """The row of each student who has exactly one, and the students whose row was found by name alone."""
    rows = {row.person: row for row in sheet.rows}
    found = {person: who for person, who in identify(rows, people, sheet.matches).items() if not who.candidates}
    found = {person: who for person, who in found.items() if who.student in people or person.label in sheet.matches}
    claims = Counter(who.student for who in found.values())
    sure = {found[p].student: row for p, row in rows.items() if p in found and claims[found[p].student] == 1}
    return sure, {who.student for who in found.values() if who.by_name}


def _cell(mark: Mark, column: Column, sheet: GradeTable) -> str:
    if mark.state != "graded" or mark.score is None:
        return sheet.excused if mark.state == "excused" else ""
    score = mark.score * column.maximum / mark.max_score if column.maximum and mark.max_score else mark.score
    if column.maximum and sheet.refuses_extra_credit:
        score = min(score, column.maximum)
    return format_points(score).replace(".", sheet.decimal_mark)


def _resits_with_blanks(course: Course, cells: Mapping[str, Mapping[str, str]]) -> list[str]:
    """Return the resits whose columns would cost the file the rows of students who did not sit them."""
    resits = [name for name in cells if course.assignment(name).resit_of]
    others = [set(own) for name, own in cells.items() if name not in resits]
    return [name for name in resits if others and set.intersection(*others) - cells[name].keys()]


def _how_to_send(name: str, options: str) -> str:
    return f"To send them, export it on its own: autograder export {name} {options} --output {name}.csv"


def _left_out_for_blanks(
    lms: str, written: list[str], cells: Mapping[str, Mapping[str, str]], options: str
) -> list[str]:
    """An export says what the LMS held when it was made, not now. So no cell can stand for `leave as it is`."""
    unsent = {name: students for name, own in cells.items() if (students := own.keys() - set(written))}
    if not unsent:
        return []
    students = set().union(*unsent.values())
    why = f"Left out, as a blank for one assignment could erase what {lms.title()} holds ({len(students)})"
    return [
        *_listed(why, students),
        *(
            f"{name}: that leaves out {count(len(own), 'grade')}. {_how_to_send(name, options)}"
            for name, own in unsent.items()
        ),
    ]


def _without_grade(name: str, marks: Collection[Mark], sheet: GradeTable) -> Iterator[str]:
    states = Counter[str](mark.state for mark in marks if mark.state != "excused" or not sheet.excused)
    if total := sum(states[state] for state in _WHY_NONE):
        reasons = ", ".join(f"{states[state]} {why}" for state, why in _WHY_NONE.items() if states[state])
        yield f"{name}: no grade for {count(total, 'student')}: {reasons}."


def _scaling(name: str, marks: list[Mark], column: Column, sheet: GradeTable) -> Iterator[str]:
    scored = [mark for mark in marks if mark.score is not None]
    for most in sorted({mark.max_score for mark in scored}):
        if not column.maximum:
            yield f"{name}: not scaled, as the LMS's maximum is not known. The scores are out of {most:g}."
        elif most and most != column.maximum:
            yield f"{name}: scaled from {most:g} to {column.maximum:g} points."
    if column.maximum and sheet.refuses_extra_credit:
        over = [mark.student for mark in scored if (mark.score or 0) > mark.max_score]
        yield from _listed(f"{name}: lowered to {column.maximum:g}, as the LMS skips a grade above its maximum", over)


def _listed(what: str, students: Collection[str]) -> list[str]:
    return [f"{what}: {listed(sorted(students))}."] if students else []
