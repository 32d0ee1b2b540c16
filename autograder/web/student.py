"""A student's home page, and each assignment's page with what they can download."""

from __future__ import annotations

import io
import mimetypes
import zipfile

from fastapi import APIRouter, HTTPException
from fastapi.responses import Response

from autograder.assignments.handout import with_deadline
from autograder.course.model import Assignment
from autograder.course.scales import as_percent
from autograder.gradebook.decisions import TurnedBack
from autograder.kit.files import read_tree, zip_bytes
from autograder.languages.runtime import RUNTIMES
from autograder.marks.final import Finals
from autograder.marks.standing import Standings, slip_days_spent
from autograder.reports.markdown import handout_html
from autograder.reports.student_words import (
    cost_words,
    missing_words,
    no_mark_words,
    problem_words,
    result_words,
    sender_words,
    standing_words,
)
from autograder.web.highlight import highlighted
from autograder.web.pages import attachment, go_to
from autograder.web.visit import AnyVisit, StudentVisit, Visit
from autograder.workflows.appeals import threads
from autograder.workflows.handing_in import (
    CONFIRM_MINUTES,
    can_confirm,
    last_turned_back,
    standing_if_confirmed,
    visible_result,
)

router = APIRouter()
_MOST_LISTED = 30
# By the file of a bundle that sends the work.
_WAYS_TO_HAND_IN = {
    "handin.py": {"command": "python handin.py --submit", "files": [".py", ".ipynb"]},
    "handin.R": {"command": 'source("handin.R")', "files": [".R", ".Rmd", ".qmd"]},
}


@router.get("/")
def home(visit: AnyVisit) -> Response:
    if visit.person.is_staff:
        return go_to("/staff")
    term, student, assignments = visit.term, visit.person.id, visit.folder.open_assignments()
    out = {assignment.id for assignment in assignments if term.results_are_out(assignment)}
    finals, slip_days = Finals(term, out), dict(slip_days_spent(term, student))
    late = (term.mark(assignment, student) for assignment in assignments if slip_days.get(assignment.id))
    return visit.page(
        "home.html",
        rows=[(a, term.mark(a, student), a.id in out, last_turned_back(term, a, student)) for a in assignments],
        replies=[(a, t) for a in assignments if a.id in out for t in threads(term, a, student) if t.unseen_replies],
        slip_days=slip_days,
        unsettled={m.assignment for m in late if m.state == "undecided" and m.attempt and m.attempt.result_id},
        categories=finals.categories,
        running=finals.of(student),
        as_percent=as_percent,
    )


@router.get("/assignments/{name}/")
def assignment_page(visit: StudentVisit, name: str, everything: bool = False) -> Response:
    term, assignment, student = visit.term, visit.assignment(name), visit.person.id
    _warm(visit, assignment)
    book, mark, standings = term.book(assignment), term.mark(assignment, student), Standings(term, assignment, student)
    folder, deadline = visit.folder.released_folder(assignment), book.timeline.deadline(student)
    readme = {path.name: path.read_bytes() for path in folder.glob("README.md")}
    readme = with_deadline(readme, visit.course, assignment, deadline)
    listed = book.by_number(student)[::-1][: None if everything else _MOST_LISTED]
    upload, forecast = last_turned_back(term, assignment, student), standings.of_upload(term.now)
    return visit.page(
        "assignment.html",
        assignment=assignment,
        book=book,
        deadline=deadline,
        mark=mark,
        is_out=term.results_are_out(assignment),
        is_after_results=book.timeline.is_after_results(student, term.now),
        no_mark=no_mark_words(mark),
        forecast=forecast,
        forecast_words=standing_words(forecast, visit.course, assignment, "An upload now"),
        turned_back=upload,
        why=upload and why_turned_back(visit, assignment, upload),
        can_confirm=upload and can_confirm(term, assignment, student, upload),
        confirm_minutes=CONFIRM_MINUTES,
        attempts=[(a, standings.of(a), visible_result(term, assignment, student, a)) for a in listed],
        cost_words=cost_words,
        sender_words=sender_words,
        result_words=result_words,
        ways=[way for file, way in _WAYS_TO_HAND_IN.items() if (folder / file).is_file()],
        has_notebook=(folder / f"{assignment.stem}.ipynb").is_file(),
        notebooks=sorted(path.name for path in folder.glob("*.ipynb")),
        handout=handout_html(readme["README.md"].decode(errors="replace")) if readme else "",
    )


@router.get("/api/assignments/{name}")
def expect_upload(visit: StudentVisit, name: str) -> dict[str, str]:
    _warm(visit, assignment := visit.assignment(name))
    forecast = Standings(visit.term, assignment, visit.person.id).of_upload(visit.term.now)
    return {"forecast": " ".join(standing_words(forecast, visit.course, assignment, "An upload now"))}


def _warm(visit: Visit, assignment: Assignment) -> None:
    visit.site.queue.warm(assignment)
    visit.site.screener.warm()


def why_turned_back(visit: Visit, assignment: Assignment, upload: TurnedBack) -> list[str]:
    """Return what is wrong with the upload, and then what confirming it would do."""
    standing = standing_if_confirmed(Standings(visit.term, assignment, visit.person.id), upload)
    outcome = standing_words(standing, visit.course, assignment, "This file")
    if upload.missing:
        return [missing_words(upload.missing), *outcome]
    if not upload.problem:
        whose = "your group's" if standing.is_for_others else "yours"
        return [f"It is late, so it could lower a mark of {whose}.", *outcome]
    if standing.outcome == "counts":
        outcome.append("You would have no mark until staff have looked at it.")
    elif upload.problem.code == "no_work" and any(question.prompt for question in assignment.questions):
        outcome.append("If it holds your written answers, hand it in anyway, and your code as well.")
    return [problem_words(upload.problem), *outcome]


@router.get("/assignments/{name}/figures/{file:path}")
def figure(visit: StudentVisit, name: str, file: str) -> Response:
    figures = read_tree(visit.folder.released_folder(visit.assignment(name)) / "figures")
    kind = mimetypes.guess_type(file)[0] or ""
    if file not in figures or not kind.startswith("image/"):
        raise HTTPException(404, "There is no such picture.")
    return Response(figures[file], media_type=kind)


@router.get("/assignments/{name}/bundle")
def bundle(visit: StudentVisit, name: str) -> Response:
    return attachment(zip_bytes({f"{name}/{n}": content for n, content in _own(visit, name).items()}), f"{name}.zip")


@router.get("/assignments/{name}/notebook")
def notebook(visit: StudentVisit, name: str, file: str = "") -> Response:
    files, file = _own(visit, name), file or f"{visit.assignment(name).stem}.ipynb"
    if file not in files or not file.endswith(".ipynb"):
        raise HTTPException(404, "This assignment has no such notebook. Download its bundle.")
    return attachment(files[file], file)


def _own(visit: Visit, name: str) -> dict[str, bytes]:
    """Return the released files, with this student's dates."""
    assignment = visit.assignment(name)
    deadline = visit.term.book(assignment).timeline.deadline(visit.person.id)
    return with_deadline(read_tree(visit.folder.released_folder(assignment)), visit.course, assignment, deadline)


@router.get("/assignments/{name}/solutions")
def solutions_page(visit: StudentVisit, name: str) -> Response:
    with zipfile.ZipFile(io.BytesIO(visit.solutions(name))) as files:
        listed = (file for file in files.namelist() if file.endswith(tuple(runtime.suffix for runtime in RUNTIMES)))
        code = {file: files.read(file).decode(errors="replace") for file in listed}
    return visit.page("solutions.html", assignment=visit.assignment(name), code=highlighted(code))


@router.get("/assignments/{name}/solutions.zip")
def solutions_zip(visit: StudentVisit, name: str) -> Response:
    return attachment(visit.solutions(name), f"{name}-solutions.zip")
