"""The marking view: one question across the class, each distinct answer once."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException
from fastapi.responses import Response
from pydantic import BaseModel

from autograder.course.model import Assignment
from autograder.course.numbers import points_from
from autograder.grading.answer_key import Brief
from autograder.kit.errors import UserError
from autograder.kit.results import CheckResult, LineComment
from autograder.marks.term import Term
from autograder.people.roster import Student
from autograder.reports.anonymous import without_names
from autograder.reports.legible import legible
from autograder.reports.line_comments import by_line, place_of
from autograder.reports.markdown import answer_html
from autograder.web.highlight import changed_lines, highlighted, lines_of
from autograder.web.pages import go_to
from autograder.web.visit import Fields, Posted, StaffVisit, Visit, whole_number
from autograder.workflows.answers import Answer, Version, answers, brief_of, comment_bank, earlier_mark, groups_of
from autograder.workflows.marking import GivenMark, give_marks, signed_points
from autograder.workflows.turns import Turns
from autograder.workflows.versions import Conflict

# The id of an nbgrader question can have a slash.
router = APIRouter(prefix="/staff/assignments/{name}")

_COMMENTS_OFFERED = 50
_MOST_ID = 2**63


class Place(BaseModel):
    """Which answer is wanted. An attempt stands for its student, so that an address names nobody."""

    attempt: int = 0
    alone: bool = False
    student: str = ""
    # In place of those: the next one to mark after this attempt's.
    after: int = 0
    blind: bool = False


Wanted = Annotated[Place, Depends()]


@router.get("/mark/{question:path}")
def marking_page(visit: StaffVisit, name: str, question: str, place: Wanted, saved: str = "") -> Response:
    return _show(visit, visit.assignment(name), question, place, saved=saved)


@router.get("/comments/{question:path}")
def find_comments(visit: StaffVisit, name: str, question: str, find: str = "") -> list[str]:
    return comment_bank(answers(visit.term, visit.assignment(name), question), find)[:_COMMENTS_OFFERED]


@router.post("/mark/{question:path}")
def save(visit: StaffVisit, name: str, question: str, place: Wanted, fields: Posted) -> Response:
    assignment, here = visit.assignment(name), f"/staff/assignments/{name}/mark/{quote(question)}"
    try:
        versions = [Version.parse(text) for text in fields["version"].split(" ")]
    except ValueError:
        raise HTTPException(400, "That request was incomplete.") from None
    # A Term reads the class's marks only once it is asked for them.
    seen = {_owner(visit.term, assignment, version.attempt): version for version in versions}
    staff = visit.about(next(iter(seen)))
    try:
        mark = _typed_mark(fields, question)
        entries = [replace(mark, student=student, version=version) for student, version in seen.items()]
        if fields["may-comment"]:
            entries = _with_line_comments(staff.term, entries, fields)
        stored = give_marks(staff, assignment, entries, name_students=False)
    except UserError as error:
        status = 409 if isinstance(error, Conflict) else 400
        return _show(replace(visit), assignment, question, place, status, error=str(error), typed=fields)
    saved = "same" if not stored.changed else "overridden" if stored.overridden else "yes"
    saved = "withdrawn" if mark.is_withdrawal and stored.changed else saved
    if place.alone or saved in ("overridden", "withdrawn"):
        return go_to(here, attempt=versions[0].attempt, alone=place.alone, blind=place.blind, saved=saved)
    return go_to(here, after=versions[0].attempt, blind=place.blind, saved=saved)


def readable(term: Term, assignment: Assignment, group: list[Answer], blind: bool, text: str) -> str:
    """Return some of these students' work as a page may show it."""
    mates = term.groups(assignment).mates
    students = (term.roster.get(mate) or Student(mate) for answer in group for mate in mates(answer.student))
    return without_names(text, students) if blind else text


def _owner(term: Term, assignment: Assignment, attempt: int) -> str:
    try:
        stored = term.gradebook.attempt(attempt % _MOST_ID)
        taken = term.groups(assignment).taken_along.get(stored.id)
        members = term.owners(assignment.id, taken[0] if taken else stored.filed_under)
        return term.book(assignment).member_for_group(members[0], item=None)
    except IndexError:
        raise HTTPException(404, "There is no such answer.") from None


def _typed_mark(fields: Fields, question: str) -> GivenMark:
    if fields["withdraw"]:
        return GivenMark("", question, None, None, is_withdrawal=True)
    lines = tuple(filter(None, (whole_number(number, 3) for number in fields.starting("line:").values())))
    # A mark of bare points stays as it is until something is ticked or typed.
    typed = fields["points"] or ("" if lines or fields["adjustment"] else fields["bare-points"])
    if not (lines or typed or fields["adjustment"]):
        raise UserError("Tick a line or give points. For no points, give 0.")
    points, adjustment = points_from(typed) if typed else None, signed_points(fields["adjustment"] or "0")
    # Points without a tick are bare points, and do not say that every line was missed.
    is_bare = not lines and bool(adjustment if points is None else points)
    return GivenMark("", question, points, fields["comment"], lines=None if is_bare else lines, adjustment=adjustment)


def _typed_comments(fields: Fields, files: list[str]) -> dict[tuple[str, int], str]:
    """Return the form's comments by file and line. Their fields are named `at:<file's place>:<line>`."""
    typed = [*fields.starting("at:").items(), (f"{fields['new-file'] or 0}:{fields['new-line']}", fields["new-text"])]
    found: dict[tuple[str, int], str] = {}
    for where, text in typed:
        file, _, line = where.partition(":")
        if text and file in map(str, range(len(files))):
            key = (files[int(file)], whole_number(line, 7))
            found[key] = f"{found.get(key, '')}\n{text}".strip()
    return found


def _with_line_comments(term: Term, entries: list[GivenMark], fields: Fields) -> list[GivenMark]:
    """Each student gets the comments whose lines they have, so that none is shown a line of another's."""

    def listing_of(entry: GivenMark) -> dict[str, list[str]]:
        result = term.gradebook.attempt(entry.version.attempt).result_id if entry.version else None
        return _lines(term.gradebook.listing(result) if result else {})

    shown, comments = listing_of(entries[0]), []
    for (file, line), text in sorted(_typed_comments(fields, list(shown)).items()):
        if not 1 <= line <= len(shown[file]):
            raise UserError("A comment on the code needs the number of one of its lines.")
        comments.append(LineComment(file, line, shown[file][line - 1].strip(), text))
    listings = (listing_of(entry) if comments else {} for entry in entries)
    return [
        replace(entry, line_comments=tuple(comment for comment in comments if place_of(comment, own)))
        for entry, own in zip(entries, listings)
    ]


def _lines(listing: dict[str, str]) -> dict[str, list[str]]:
    return {name: text.rstrip().split("\n") for name, text in listing.items()}


@functools.cache
def _turns(course: Path, assignment: str, question: str) -> Turns:
    return Turns()


def _choose(
    visit: Visit, assignment: Assignment, groups: list[list[Answer]], place: Place
) -> tuple[int, list[Answer], str]:
    """Return the place of the group to show, who of it is marked now, and which other marker has it open."""
    attempt = place.attempt or place.after
    student = place.student or (_owner(visit.term, assignment, attempt) if attempt else "")
    mates = visit.term.groups(assignment).mates
    theirs = mates(student)
    at = next((n for n, group in enumerate(groups) for answer in group if answer.student in theirs), -1)
    if place.student or place.attempt:
        if at < 0:
            raise HTTPException(404, "This student has no answer to mark now. Their page says why.")
        wanted = [at]
    else:
        onward = [*range(at + 1, len(groups)), *range(at + 1)]
        if visit.section:
            onward = [n for n in onward if any(visit.in_section(s) for a in groups[n] for s in mates(a.student))]
        wanted = [n for n in onward if groups[n][0].is_to_do] or [max(at, 0)]
    turns = _turns(visit.course.root, assignment.id, groups[0][0].check.id)
    taken, other = turns.take(visit.person.id, [groups[n][0].content for n in wanted])
    group = groups[wanted[taken]]
    is_alone = place.student or (place.alone and place.attempt)
    return wanted[taken], [answer for answer in group if answer.student in theirs or not is_alone], other


def _show(
    visit: Visit,
    assignment: Assignment,
    question: str,
    place: Place,
    status: int = 200,
    *,
    saved: str = "",
    error: str = "",
    typed: Fields | None = None,
) -> Response:
    term = visit.term
    if not (groups := groups_of(term, assignment, question)):
        raise HTTPException(404, "There are no answers to this question yet.")
    position, group, other_marker = _choose(visit, assignment, groups, place)
    answer, alike = group[0], [g for g in groups if g[0].content == group[0].content and g is not groups[position]]
    return visit.page(
        "marking.html",
        status,
        assignment=assignment,
        group=group,
        book=term.book(assignment),
        alone=bool(place.student or place.alone),
        twins=len(groups[position]) - len(group),
        alike=alike,
        other_marker=other_marker,
        position=position,
        before=groups[position - 1][0],
        after=groups[(position + 1) % len(groups)][0],
        total=len(groups),
        marked=sum(not group[0].is_to_do for group in groups),
        version=" ".join(str(member.version) for member in group),
        comments=comment_bank(member for group in groups for member in group)[:_COMMENTS_OFFERED],
        blind=place.blind,
        error=error,
        typed=typed,
        saved=saved,
        **_work(
            visit, assignment, answer, functools.partial(readable, term, assignment, group[:50], place.blind), typed
        ),
    )


def _work(
    visit: Visit, assignment: Assignment, answer: Answer, hide: Callable[[str], str], typed: Fields | None
) -> dict[str, Any]:
    """Return what the page shows of the question and of one student's work."""
    term, check = visit.term, answer.check
    mark, brief = term.mark(assignment, answer.student), brief_of(visit.folder, assignment).get(check.id, Brief())
    result, listing, earlier = term.result(mark), term.listing(mark), earlier_mark(term, assignment, answer)

    def shown(text: str | None) -> Any:
        return (
            lines_of(hide(text or ""), next(iter(listing), ""))
            if brief.is_code
            else answer_html(legible(hide(text or "")))
        )

    def pictures(of: CheckResult, drawn: tuple[str, ...] = ()) -> dict[str, list[str]]:
        kinds = {"pasted": of.pictures, "plots": of.plots, "drawn": drawn, "others": of.other_pictures}
        return {kind: term.figures(replace(result, figures=blobs)) for kind, blobs in kinds.items() if blobs}

    stored = {at: "\n".join(texts) for at, texts in by_line(answer.marking.line_comments, _lines(listing)).items()}
    comments = _typed_comments(typed, list(listing)) if typed else stored
    lengths = {name: len(lines) for name, lines in _lines(listing).items()}
    return {
        "brief": brief,
        "prompt": answer_html(brief.prompt),
        "mark_scheme": answer_html(brief.mark_scheme),
        "text": shown(check.answer),
        "figures": pictures(check, answer.drawn),
        "checks": [other for other in result.checks if not other.by_hand],
        "code": highlighted({name: hide(text) for name, text in listing.items()}),
        "file_names": [hide(name) for name in listing],
        "line_comments": comments,
        "unplaced": " ".join(text for (file, line), text in comments.items() if not 0 < line <= lengths.get(file, 0))
        if typed
        else "",
        "earlier": earlier,
        "earlier_text": earlier and shown(earlier.check.answer),
        "earlier_figures": pictures(earlier.check) if earlier else {},
        "changes": [hide(line) for line in changed_lines(earlier.listing, listing)] if earlier else [],
    }
