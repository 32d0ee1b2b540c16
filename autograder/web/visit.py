"""Who is asking. Every route but signing in takes one of these, so none can forget to check."""

from __future__ import annotations

import hashlib
import hmac
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse
from starlette.datastructures import FormData, UploadFile
from starlette.types import Message

from autograder.course.model import Assignment
from autograder.gradebook.access import Access, Login
from autograder.gradebook.decisions import VIEW
from autograder.gradebook.store import Gradebook, open_gradebook
from autograder.kit.student.submit import is_plain_loopback
from autograder.marks.term import Term
from autograder.reports.wording import hold_words
from autograder.web.pages import page
from autograder.web.state import Site
from autograder.workflows.staff_decisions import StaffDecisions

COOKIE = "session"
SECTION_COOKIE = "section"
VIEW_COOKIE, VIEW_SECONDS = "viewing", 3600
MAX_DOWNLOAD_MB = 2000
FORM_BYTES = 100_000


@dataclass(frozen=True)
class Refusal:
    status: int
    message: str
    # Which of the page's forms was sent, and what was in it if that was read.
    form: str
    fields: Fields | None


@dataclass
class Visit:
    request: Request
    site: Site
    gradebook: Gradebook
    person: Login
    refusal: Refusal | None = None
    # The member of staff who sees the site as `person`, if that is so.
    viewer: Login | None = None

    def __post_init__(self) -> None:
        self.folder = self.site.current()
        self.course, self.roster = self.folder.course, self.folder.roster

    @cached_property
    def term(self) -> Term:
        """A student's holds no one else's work."""
        return Term(self.folder, self.gradebook, only=None if self.person.is_staff else self.person.id)

    @cached_property
    def staff(self) -> StaffDecisions:
        return StaffDecisions(self.folder, self.gradebook, self.person.id, self.term)

    def about(self, student: str) -> StaffDecisions:
        """Return what staff decide with for one student. Its `term` has them alone, so the class's size is no cost."""
        return StaffDecisions(self.folder, self.gradebook, self.person.id, Term(self.folder, self.gradebook, student))

    @cached_property
    def section(self) -> str:
        """The section that this member of staff has narrowed the class to, if it is still there."""
        chosen = unquote(self.request.cookies.get(SECTION_COOKIE, ""))
        return chosen if chosen and self.person.is_staff and chosen in self.folder.sections else ""

    def in_section(self, student: str) -> bool:
        """Work that is nobody's yet may be of any section."""
        return not self.section or student not in self.roster or student in self.folder.sections[self.section]

    @property
    def own_address(self) -> str:
        """Anything but loopback has a TLS proxy in front, as the session's cookie needs."""
        url = self.request.url
        return f"{'http' if is_plain_loopback(str(url)) else 'https'}://{url.netloc}"

    @property
    def csrf(self) -> str:
        return hmac.new(
            self.request.cookies.get(COOKIE, "").encode(errors="replace"), b"csrf", hashlib.sha256
        ).hexdigest()

    def assignment(self, name: str) -> Assignment:
        for assignment in self.course.assignments if self.person.is_staff else self.folder.open_assignments():
            if assignment.id == name:
                return assignment
        raise HTTPException(404, "There is no such assignment.")

    def solutions(self, name: str) -> bytes:
        """Return the zip of an assignment's model solutions, if students may see it now."""
        if not (file := self.term.open_solutions(self.assignment(name))):
            raise HTTPException(404, "The model solutions are not published.")
        return self.gradebook.blob(file.blob)

    def refused(self, form: str) -> str:
        """Why that form was just refused, if it was."""
        return self.refusal.message if self.refusal and self.refusal.form == form else ""

    def typed(self, name: str) -> str:
        """What the refused form had in this field."""
        return self.refusal.fields[name] if self.refusal and self.refusal.fields else ""

    def notices(self, *assignments: Assignment) -> list[str]:
        return [hold_words(notice) for notice in self.term.notices(assignments)]

    def page(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        return page(template, self.refusal.status if self.refusal else status, visit=self, course=self.course, **values)


def gradebook_of(request: Request) -> Iterator[Gradebook]:
    with open_gradebook(request.app.state.site.current().course.grades, create=True) as gradebook:
        yield gradebook


OpenGradebook = Annotated[Gradebook, Depends(gradebook_of)]


def as_enrolled(request: Request, gradebook: Gradebook, login: Login | None) -> Login | None:
    """Return a student's login under their present id, or None if they have left the roster."""
    if not login or login.is_staff:
        return login
    student = Term(request.app.state.site.current(), gradebook).people.identities.enrolled(login.id)
    return replace(login, id=student) if student else None


def anyone(request: Request, gradebook: OpenGradebook) -> Visit:
    """The terminal sends the link's token, and a browser its session. Neither works in the other's place."""
    access = Access(gradebook.db)
    if request.url.path.startswith("/api/"):
        person = access.by_link(request.headers.get("authorization", "").removeprefix("Bearer "))
    else:
        person = access.by_session(request.cookies.get(COOKIE, ""))
    if not (person := as_enrolled(request, gradebook, person)):
        raise HTTPException(401, "This link does not work. It may have been replaced: ask the course's staff.")
    visit = Visit(request, request.app.state.site, gradebook, person)
    is_students_page = not request.url.path.startswith(("/staff", "/api/", "/sign-out"))
    if person.is_staff and is_students_page and (viewed := _viewed(request, gradebook, person)):
        visit = replace(visit, person=viewed, viewer=person)
    request.state.visit = visit
    if visit.viewer and request.method != "GET":
        raise HTTPException(403, "You are only looking: nothing can be handed in or sent for a student from here.")
    return visit


def _viewed(request: Request, gradebook: Gradebook, staff: Login) -> Login | None:
    """Return the student whom this member of staff has lately asked, on record, to see the site as."""
    view = gradebook.decisions.by_id(whole_number(request.cookies.get(VIEW_COOKIE, ""), 17))
    if (
        view
        and view.kind is VIEW
        and view.who == staff.id
        and (datetime.now(UTC) - view.moment).total_seconds() < VIEW_SECONDS
    ):
        return as_enrolled(request, gradebook, Login(view.filed_under, False, staff.link))
    return None


AnyVisit = Annotated[Visit, Depends(anyone)]


async def student(visit: AnyVisit) -> Visit:
    if visit.person.is_staff:
        raise HTTPException(403, "This page is for students.")
    return visit


async def staff(visit: AnyVisit) -> Visit:
    if not visit.person.is_staff:
        raise HTTPException(403, "This page is for staff.")
    return visit


StudentVisit = Annotated[Visit, Depends(student)]
StaffVisit = Annotated[Visit, Depends(staff)]


def limited(request: Request, most_bytes: int, refusal: str) -> Request:
    """The request, with a body that is refused as soon as it is known to be too large."""
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > most_bytes:
            raise HTTPException(413, refusal)
        return message

    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise HTTPException(413, refusal)
    return Request(request.scope, receive)


def require_same_site(request: Request) -> None:
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    is_ours = (
        site == "same-origin" if site else origin is None or origin.partition("://")[2] == request.headers.get("host")
    )
    if not is_ours:
        raise HTTPException(403, "This form was sent from another site.")


def too_large(most_mb: int) -> str:
    return f"That is larger than {most_mb} MB, so it was not accepted."


def whole_number(text: str, digits: int, otherwise: int = 0) -> int:
    """Return the number in a field, cookie or address, if it has at most so many digits."""
    return int(text) if text.isdecimal() and len(text) <= digits else otherwise


class Fields:
    def __init__(self, form: FormData) -> None:
        self._form = form

    def __getitem__(self, name: str) -> str:
        value = self._form.get(name, "")
        return value.replace("\r\n", "\n").strip() if isinstance(value, str) else ""

    def starting(self, prefix: str) -> dict[str, str]:
        """Return the fields whose names start so, by the rest of their names."""
        return {name.removeprefix(prefix): self[name] for name in self._form if name.startswith(prefix)}

    def file(self, name: str) -> UploadFile | None:
        return next(iter(self.files(name)), None)

    def files(self, name: str) -> list[UploadFile]:
        return [value for value in self._form.getlist(name) if isinstance(value, UploadFile) and value.filename]


async def posted(visit: AnyVisit) -> AsyncIterator[Fields]:
    """The body is read only once the sender is known."""
    require_same_site(visit.request)
    most_mb = MAX_DOWNLOAD_MB if visit.person.is_staff else visit.course.uploads.max_mb
    async with limited(visit.request, most_mb * 2**20 + FORM_BYTES, too_large(most_mb)).form(
        max_files=100, max_fields=500
    ) as form:
        fields = Fields(form)
        if not hmac.compare_digest(fields["csrf"].encode(errors="replace"), visit.csrf.encode()):
            raise HTTPException(403, "This form has expired. Go back, reload the page and try again.")
        visit.request.state.fields = fields
        yield fields


Posted = Annotated[Fields, Depends(posted)]
