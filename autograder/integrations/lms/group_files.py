"""Files that say who is in which group: Canvas's export of a group set, Moodle's worksheet, or a plain table."""

from __future__ import annotations

from autograder.course.model import Assignment
from autograder.course.tables import Table, key_of, parse_table
from autograder.integrations.lms import moodle
from autograder.integrations.lms.users import LmsUser, identify, make_label
from autograder.kit.errors import UserError
from autograder.marks.term import Term
from autograder.people.roster import lists_students, students_in

_TITLES = ("groupname", "group", "team", "groep")


def read_group_file(name: str, content: bytes, assignment: Assignment, term: Term) -> tuple[dict[str, str], list[str]]:
    """Return the name of each student's group, and the people in the file who are not on the roster."""
    titles = (*([key_of(assignment.groups)] if assignment.groups else []), *_TITLES)

    def is_header(keys: list[str]) -> bool:
        return (lists_students(keys) or "canvasuserid" in keys) and not set(titles).isdisjoint(keys)

    wanted = "the columns `id` and `Group`. You can also give Canvas's export of a group set, or Moodle's worksheet"
    table = parse_table(name, content, is_header, wanted)
    if moodle.is_worksheet(table):
        people = moodle.Worksheet(table).groups()
    elif table.column("canvasuserid") is not None:
        people = _from_canvas(table)
    else:
        people = {
            LmsUser(row.id, row.name, (row.id, *row.keys, row.email), row.canvas_id): _cell(table, number, *titles)
            for number, row in students_in(table).items()
        }
    found = identify(people, term.roster, term.people.matches(assignment.id))
    known = {person for person in people if found[person].student in term.roster or not term.roster}
    if not any(people[person] for person in known):
        raise UserError(f"{name} puts no student of this course in a group.")
    unknown = [person.name or person.label for person, group in people.items() if group and person not in known]
    return {found[person].student: group for person, group in people.items() if person in known}, unknown


def _from_canvas(table: Table) -> dict[LmsUser, str]:
    """Two groups may have one name there, so the later one gets its number too."""
    people, numbers = {}, dict[str, str]()
    for row in table.rows:
        # The title of the first column, the name, is translated.
        name, account, group = table.rows[row][0], _cell(table, row, "canvasuserid"), _cell(table, row, "groupname")
        if group and numbers.setdefault(group.casefold(), number := _cell(table, row, "canvasgroupid")) != number:
            group = f"{group} ({number})"
        identifiers = tuple(filter(None, (_cell(table, row, "userid"), _cell(table, row, "loginid"))))
        people[LmsUser(make_label(key_of(name), account), name, identifiers, account)] = group
    return people


def _cell(table: Table, row: int, *titles: str) -> str:
    column = table.column(*titles)
    return "" if column is None else " ".join(table.rows[row][column].split())
