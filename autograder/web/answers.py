"""All the answers to one question, and its rubric."""

from __future__ import annotations

from collections import Counter
from urllib.parse import quote

from fastapi import APIRouter, HTTPException
from fastapi.responses import Response

from autograder.assignments.handout import has_other_rubric
from autograder.kit.errors import UserError
from autograder.web.marking import readable
from autograder.web.pages import go_to
from autograder.web.refusals import refused_on
from autograder.web.visit import Posted, StaffVisit, Visit
from autograder.workflows.answers import Answer, answers_once, has_words
from autograder.workflows.marking import signed_points
from autograder.workflows.rubrics import RubricEditor
from autograder.workflows.versions import Conflict

router = APIRouter(prefix="/staff/assignments/{name}")

_ROWS = 100
_SHOWN_CHARACTERS = 160


@router.get("/answers/{question:path}")
def answers_page(
    visit: StaffVisit,
    name: str,
    question: str,
    find: str = "",
    line: str = "",
    marker: str = "",
    state: str = "",
    blind: bool = False,
    start: int = 0,
) -> Response:
    """`line` is a line's key, after `+` for the marks that earned it or `-` for those that did not."""
    term, assignment, start = visit.term, visit.assignment(name), max(start, 0)
    every = _answers(visit, name, question)

    def fits(answer: Answer) -> bool:
        if not visit.in_section(answer.student):
            return False
        if line and not (answer.has_lines and (line[1:] in answer.earned) == (line[0] == "+")):
            return False
        if state not in ("", answer.state) or marker not in ("", answer.marker):
            return False
        names = [] if blind else [answer.student, term.name_of(answer.student)]
        return not find or has_words("\n".join([answer.check.answer or "", *answer.comments, *names]), find)

    found = answers_once(term, assignment, question, fits)
    # The latest mark comes first, to go back to.
    found.sort(key=lambda answer: (-(answer.given.id if answer.given else 0), answer.check.answer_hash))
    excerpts = [
        (answer, readable(term, assignment, [answer], blind, (answer.check.answer or "")[: 4 * _SHOWN_CHARACTERS]))
        for answer in found[start : start + _ROWS]
    ]
    return visit.page(
        "answers.html",
        assignment=assignment,
        check=every[0].check,
        rubric=every[0].rubric,
        rows=excerpts,
        longest=_SHOWN_CHARACTERS,
        markers=sorted({answer.marker for answer in every} - {""}),
        states=Counter(answer.state for answer in every),
        query={"find": find, "line": line, "marker": marker, "state": state, "blind": blind},
        start=start,
        step=_ROWS,
        total=len(found),
    )


@router.get("/rubric/{question:path}")
def rubric_page(visit: StaffVisit, name: str, question: str, saved: bool = False, blind: bool = False) -> Response:
    every, assignment = _answers(visit, name, question), visit.assignment(name)
    bundle = visit.folder.released_folder(assignment)
    return visit.page(
        "rubric.html",
        assignment=assignment,
        check=every[0].check,
        rubric=every[0].rubric,
        shifts=RubricEditor(visit.staff, assignment, question).shifts(),
        used=Counter(key for answer in every for key in answer.earned),
        is_handout_behind=any(
            has_other_rubric(bundle, asked) for asked in assignment.questions if asked.id == question
        ),
        saved=saved,
        blind=blind,
    )


@router.post("/rubric/{question:path}", dependencies=refused_on(rubric_page, "rubric"))
def edit_rubric(visit: StaffVisit, name: str, question: str, fields: Posted, blind: bool = False) -> Response:
    editor, key = RubricEditor(visit.staff, visit.assignment(name), question), fields["key"]
    if fields["version"] != editor.rubric().version:
        raise Conflict("The rubric changed after you opened the page, so nothing was stored. This is how it is now.")
    match fields["action"]:
        case "add":
            editor.add(fields["text"], signed_points(fields["points"]), flags_marks=bool(fields["flag"]))
        case "change":
            editor.change(key, fields["text"], signed_points(fields["points"]))
        case "remove":
            editor.remove(key)
        case "settle":
            editor.settle(fields["kind"], key, fields["now-called"])
        case "unsettle":
            editor.unsettle()
        case _:
            raise UserError("That request was incomplete.")
    return go_to(f"/staff/assignments/{name}/rubric/{quote(question)}", saved=True, blind=blind)


def _answers(visit: Visit, name: str, question: str) -> list[Answer]:
    if not (every := answers_once(visit.term, visit.assignment(name), question)):
        raise HTTPException(404, "There are no answers to this question yet.")
    return every
