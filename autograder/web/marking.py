"""The marking view: one question across the class, each distinct answer once."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import Response

from autograder.course.numbers import points_from
from autograder.kit.errors import UserError
from autograder.web.highlight import highlighted
from autograder.web.pages import go_to
from autograder.web.visit import Posted, StaffVisit, Visit
from autograder.workflows.marking import give_marks, groups_of
from autograder.workflows.versions import Conflict

router = APIRouter(prefix="/staff/assignments/{name}/mark/{question}")

_REUSABLE_COMMENTS = 9


@router.get("")
def marking_page(
    visit: StaffVisit, name: str, question: str, answer: str = "", blind: bool = False, saved: bool = False
) -> Response:
    return _show(visit, name, question, answer, blind, saved=saved)


@router.post("")
def save(visit: StaffVisit, name: str, question: str, answer: str, fields: Posted, blind: bool = False) -> Response:
    assignment = visit.assignment(name)
    groups = groups_of(visit.term, assignment, question)
    try:
        group = next((group for group in groups if group.key == answer), None)
        if not group:
            unsaved = f" Your comment was: {fields['comment']}" if fields["comment"] else ""
            raise Conflict(f"That answer was replaced by a new submission. Nothing was stored.{unsaved}")
        entries = group.entries(points_from(fields["points"]), fields["comment"], fields["version"])
        give_marks(visit.staff, assignment, entries, name_students=False)
    except UserError as error:
        typed = {"points": fields["points"], "comment": fields["comment"]} if group else None
        # A fresh visit, to show a mark that came in during this very request.
        return _show(
            replace(visit),
            name,
            question,
            answer,
            blind,
            409 if isinstance(error, Conflict) else 400,
            str(error),
            typed,
        )
    position = groups.index(group)
    following = next((p for p in groups[position + 1 :] + groups[:position] if not p.is_marked), group)
    return go_to(f"/staff/assignments/{name}/mark/{question}", answer=following.key, blind=blind, saved=True)


def _show(
    visit: Visit,
    name: str,
    question: str,
    key: str,
    blind: bool,
    status: int = 200,
    error: str = "",
    typed: Any = None,
    saved: bool = False,
) -> Response:
    term, assignment = visit.term, visit.assignment(name)
    groups = groups_of(term, assignment, question)
    if not groups:
        raise HTTPException(404, "There are no answers to this question yet.")
    group = next((p for p in groups if p.key == key), None) or next((p for p in groups if not p.is_marked), groups[0])
    mark, position = term.mark(assignment, group.answers[0].student), groups.index(group)
    comments = Counter(p.shown.check.comment for p in groups if p.shown.marker and p.shown.check.comment)
    return visit.page(
        "marking.html",
        status,
        assignment=assignment,
        question=next((q for q in assignment.questions if q.id == question), None),
        group=group,
        position=position,
        before=groups[position - 1],
        after=groups[(position + 1) % len(groups)],
        total=len(groups),
        marked=sum(p.is_marked for p in groups),
        checks=[check for check in term.result(mark).checks if not check.by_hand],
        attempt=mark.attempt,
        figures=term.figures(term.result(mark)),
        code=highlighted(term.listing(mark)),
        comments=[text for text, _ in comments.most_common(_REUSABLE_COMMENTS)],
        blind=blind,
        error=error,
        typed=typed,
        saved=saved,
    )
