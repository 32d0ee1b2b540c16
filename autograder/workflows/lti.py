"""Connects the site to one course of an LMS, lets that course's people in, and keeps its roster up to date."""

from __future__ import annotations

import contextlib
import secrets
import threading
from collections.abc import Callable
from datetime import UTC, datetime

from msgspec.structs import asdict, replace

from autograder.assignments.folder import CourseFolder
from autograder.course.model import Assignment
from autograder.gradebook.access import Access, Login
from autograder.gradebook.decisions import LMS, RENAME
from autograder.gradebook.lti import LmsCourse, LtiRecords
from autograder.gradebook.store import Gradebook, open_gradebook
from autograder.integrations.lti.client import Client, PlatformError
from autograder.integrations.lti.launch import Expiring, Launch, Launches, Refused
from autograder.integrations.lti.memberships import NoList, fetch_members
from autograder.integrations.lti.scores import GradeService, LineItem, is_same_place
from autograder.integrations.lti.tool import Tool
from autograder.kit.errors import UserError
from autograder.people.members import Member
from autograder.workflows.lms_members import LmsMembers

_ROSTER_SECONDS = 3600
# Without letters and digits that look alike.
_CODE_SIGNS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
# The refusal for a role in a launch from Moodle, with another in its list of members.
_BELIED = {("staff", "none"): "not_enrolled", ("student", "staff"): "role"}


class NotConnected(Exception):
    """An instructor came from a course that staff can connect with this code."""

    def __init__(self, code: str) -> None:
        self.code = code


class Lti:
    """One course's dealings with its LMS. A server keeps one, and each command makes its own."""

    def __init__(self, current: Callable[[], CourseFolder]) -> None:
        self._current, self.tool = current, Tool(current().course.root)
        self.launches, self.registering = Launches(self.tool), threading.Lock()
        # Launches that wait for their browser's cookie, and those whose instructor is choosing assignments.
        self.arriving: Expiring[Launch] = Expiring(60)
        self.choosing: Expiring[Launch] = Expiring(3600)
        self.roster_fetched: datetime | None = None
        self.roster_problem = ""
        self._client: Client | None = None
        self._fetching, self._wake, self._is_stopped = threading.Lock(), threading.Event(), False

    def client(self, course: LmsCourse) -> Client:
        if not (platform := self.tool.platform(course.issuer, course.client_id)):
            raise UserError(f"The registration with {course.issuer} is gone. Register again, or disconnect the course.")
        if not self._client or self._client.platform != platform:
            self._client = Client(self.tool, platform)
        return self._client

    def unregister(self, gradebook: Gradebook, client_id: str, issuer: str = "") -> None:
        found = [p for p in self.tool.platforms() if p.client_id == client_id and issuer in ("", p.issuer)]
        if not found:
            raise UserError(f"No registration has the client id `{client_id}`.")
        course = LtiRecords(gradebook.db).course()
        if course and self.tool.platform(course.issuer, course.client_id) in found:
            raise UserError("A course is connected through that registration. Disconnect it first.")
        for platform in found:
            self.tool.remove(platform)

    def connect(self, gradebook: Gradebook, code: str, who: str) -> LmsCourse:
        """Connect the course whose instructor was shown this code. A title would not do, as anyone can copy one."""
        records = LtiRecords(gradebook.db)
        with gradebook.transaction():
            if present := records.course():
                raise UserError(f"This site is connected to {present.title or present.context} already.")
            if not (course := records.offered("".join(filter(str.isalnum, code.upper())))):
                raise UserError("No course has that code. Open the tool in the LMS's course, as a teacher, to get one.")
            records.connect(course)
            gradebook.decisions.add(LMS, "connected", who, item=course.title)
        return course

    def admit(self, gradebook: Gradebook, launch: Launch) -> Login:
        """Return who a checked launch signs in, or raise Refused or NotConnected."""
        records = LtiRecords(gradebook.db)
        if not (course := records.course()):
            if launch.member.role != "staff":
                raise Refused("not_connected")
            code = "".join(secrets.choice(_CODE_SIGNS) for _ in range(8))
            records.offer(code, launch.course)
            raise NotConnected(f"{code[:4]}-{code[4:]}")
        if launch.course.identity != course.identity:
            raise Refused("course" if launch.course.deployment == course.deployment else "deployment")
        if launch.member.role == "none" and not records.member(launch.member.user_id):
            raise Refused("role")
        if (updated := replace(course, **{k: v for k, v in asdict(launch.course).items() if v})) != course:
            with gradebook.transaction():
                if records.course() == course:
                    records.connect(updated)
            self._wake.set()
        if updated.product == "moodle":
            self._require_listed_role(gradebook, updated, launch.member)
        member = LmsMembers(self._current(), gradebook).take_launch(launch.member)
        if launch.line_item and (assignment := self.assignment_of(gradebook, launch)):
            records.put_line_item(assignment.id, launch.line_item)
        if member.role == "none" or member.is_unmatched:
            raise Refused("role" if member.role == "none" else "unmatched")
        is_staff = member.role == "staff"
        if not (login := Access(gradebook.db).by_launch(member.staff_name if is_staff else member.key, is_staff)):
            raise Refused("revoked")
        return login

    def _require_listed_role(self, gradebook: Gradebook, course: LmsCourse, told: Member) -> None:
        """Refuse a role that Moodle's list of members belies.

        Moodle launches its administrators and managers as instructors of every course, and a teacher who has
        switched roles as a learner.
        """
        known = LtiRecords(gradebook.db).member(told.user_id) or told
        if (told.role, known.listed_as) not in _BELIED:
            return
        with contextlib.suppress(NoList):  # The stored list can be an hour old.
            roles = {member.user_id: member.role for member in fetch_members(self.client(course), course)}
            if code := _BELIED.get((told.role, roles.get(told.user_id, "none"))):
                raise Refused(code)
            self._wake.set()

    def columns(self, gradebook: Gradebook, assignments: list[Assignment]) -> dict[str, list[LineItem]]:
        """Return the columns that these assignments have in the LMS now, or none if it does not let us know."""
        records, items = LtiRecords(gradebook.db), []
        if course := records.course():
            try:
                items = GradeService(self.client(course), course).line_items
            except PlatformError as error:
                if error.may_pass:
                    raise

        def is_of(item: LineItem, name: str) -> bool:
            return item.resource_id == name or any(is_same_place(item.id, url) for url in records.line_items(name))

        return {a.id: [item for item in items if is_of(item, a.id)] for a in assignments}

    def assignment_of(self, gradebook: Gradebook, launch: Launch) -> Assignment | None:
        """Return the assignment that a link was made for, also if it has been renamed since."""
        name, assignments = launch.assignment, {a.id: a for a in self._current().course.assignments}
        for rename in gradebook.decisions.of_kind(RENAME) if name and name not in assignments else ():
            name = rename.assignment if rename.item == name else name
        return assignments.get(name)

    def fetch_roster(self, gradebook: Gradebook) -> None:
        """Fetch the course's members, and store them. If that fails, nothing changes."""
        records = LtiRecords(gradebook.db)
        with self._fetching:
            if not (course := records.course()):
                raise UserError("No course of an LMS is connected.")
            try:
                students = [user for user, member in records.members().items() if member.role != "none"]
                listed = fetch_members(self.client(course), course)
                if (now := records.course()) and now.identity == course.identity:
                    LmsMembers(self._current(), gradebook).take_list(listed, students)
            except UserError as error:
                self.roster_problem = str(error)
                raise
            self.roster_fetched, self.roster_problem = datetime.now(UTC), ""

    def start(self) -> None:
        threading.Thread(target=self._keep_roster, daemon=True).start()

    def stop(self) -> None:
        self._is_stopped = True
        self._wake.set()

    def _keep_roster(self) -> None:
        while not self._is_stopped:
            try:
                with open_gradebook(self._current().course.grades) as gradebook:
                    if LtiRecords(gradebook.db).course():
                        self.fetch_roster(gradebook)
            except (UserError, OSError) as error:
                self.roster_problem = str(error)
            self._wake.wait(_ROSTER_SECONDS)
            self._wake.clear()
