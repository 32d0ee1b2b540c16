"""The record of decisions, and undoing one."""

from __future__ import annotations

from typing import Any, NamedTuple

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.gradebook.decisions import APPEAL, Decision
from autograder.kit.errors import UserError
from autograder.marks.term import Term
from autograder.reports.decision_wording import decision_summary
from autograder.web.pages import go_to
from autograder.web.refusals import refused_on
from autograder.web.visit import Fields, Posted, StaffVisit, Visit, whole_number
from autograder.workflows.undo import History, record, subject_of, undo

router = APIRouter(prefix="/staff")

PAGE_ROWS = 100


class Entry(NamedTuple):
    """A row of the record, as record.html shows it."""

    decision: Decision[Any]
    # Whom it is about now, if anyone.
    student: str
    summary: str
    # As `History.state` says.
    state: str


def entries(term: Term, decisions: list[Decision[Any]]) -> list[Entry]:
    """Return the rows for these decisions. A check goes by its title in the first result that is to hand."""
    history, rows, titles = History(term), [], dict[str, dict[str, str]]()
    assignments = {assignment.id: assignment for assignment in term.course.assignments}
    for decision in decisions:
        name, student = decision.assignment, _student(term, decision)
        if student and decision.item and name in assignments and not titles.get(name):
            book = term.book(assignments[name])
            titles[name] = {check.id: check.title for check in book.result(student, book.counted(student)).checks}
        rows.append(
            Entry(decision, student, decision_summary(decision, term, titles.get(name)), history.state(decision))
        )
    return rows


def _student(term: Term, decision: Decision[Any]) -> str:
    name = subject_of(decision)
    owners = term.owners(decision.assignment, name) if name else ("",)
    return decision.who if decision.kind is APPEAL and decision.who in owners else owners[0]


@router.get("/log")
def log(visit: StaffVisit, student: str = "", start: int = 0, undone: int = 0) -> Response:
    start = max(start, 0)
    if student:
        term = visit.about(student).term
        own = record(term, student)[::-1]
        decisions, total = own[start : start + PAGE_ROWS], len(own)
    else:
        term, (decisions, total) = visit.term, visit.gradebook.decisions.page(start, PAGE_ROWS)
    rows = entries(term, decisions)
    return visit.page(
        "log.html", entries=rows, student=student, undone=undone, start=start, total=total, step=PAGE_ROWS
    )


def _log_again(visit: Visit) -> Response:
    return log(visit, visit.request.query_params.get("student", ""))


@router.post("/log", dependencies=refused_on(_log_again, "undo"))
def undo_decision(visit: StaffVisit, fields: Posted, student: str = "") -> Response:
    return go_to("/staff/log", student=student, undone=undo_posted(visit, fields))


def undo_posted(visit: Visit, fields: Fields) -> int:
    """Undo the decision whose button was pressed, and return its number."""
    if not (number := whole_number(fields["undo"], 18)):
        raise UserError("Choose a decision to undo.")
    decision = visit.gradebook.decisions.by_id(number)
    student = _student(visit.term, decision) if decision else ""
    return undo(visit.about(student) if student else visit.staff, number).id
