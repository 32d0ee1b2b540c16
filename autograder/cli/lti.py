"""`autograder lti ...`: registering with an LMS, connecting its course, and its roster."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import By, open_staff
from autograder.cli.lti_marks import marks
from autograder.cli.server import missing_extra
from autograder.cli.terminal import say
from autograder.kit.errors import UserError, count

if TYPE_CHECKING:
    from autograder.workflows.lti import Lti

app = typer.Typer(
    help="Sign people in from an LMS and send it marks, by LTI 1.3.", no_args_is_help=True, rich_markup_mode=None
)
Url = Annotated[str, typer.Option(help="The server's address, as its users reach it. It is needed the first time.")]
Usual = Annotated[str, typer.Option(help="Default: the product's usual one.")]


@app.command()
def invite(site: Annotated[str, typer.Argument(help="The LMS's address.")], url: Url = "") -> None:
    """Print an address from which the LMS's administrator registers this site."""
    tool = open_lti().tool
    from autograder.integrations.lti.tool import INVITATION_DAYS

    say(tool.invite(url or tool.url, site))
    say(f"It works once, within {INVITATION_DAYS} days, while the server runs.", aside=True)


@app.command()
def addresses(
    url: Url = "", canvas: Annotated[bool, typer.Option("--canvas", help="As Canvas's JSON.")] = False
) -> None:
    """Print what an administrator needs to register this site by hand."""
    tool = open_lti().tool
    from autograder.integrations.lti import registration
    from autograder.workflows.courses import open_course

    tool.set_up(url or tool.url)
    if canvas:
        say(registration.canvas_configuration(tool.url, open_course(Path()).course.title))
    else:
        say("\n".join(f"{name}: {address}" for name, address in registration.addresses(tool.url).items()))


@app.command()
def register(
    product: Annotated[str, typer.Argument(help="canvas, brightspace, blackboard, moodle or other.")],
    sites: Annotated[list[str], typer.Argument(metavar="SITE...", help="Each address at which the LMS is used.")],
    client_id: Annotated[str, typer.Option()],
    deployment: Annotated[list[str] | None, typer.Option(help="Default: that of the course that you connect.")] = None,
    url: Url = "",
    issuer: Usual = "",
    login_url: Usual = "",
    token_url: Usual = "",
    keys_url: Usual = "",
    audience: Usual = "",
) -> None:
    """Store a registration that an administrator has made by hand."""
    tool = open_lti().tool
    from autograder.integrations.lti.registration import ENDPOINTS, by_hand

    given = dict(zip(ENDPOINTS, (issuer, login_url, token_url, keys_url, audience)))
    platform = by_hand(product, sites, client_id, deployment or [], **given)
    tool.set_up(url or tool.url)
    tool.register(platform)
    say("Registered. Open the tool in your course there, as a teacher, and then run: autograder lti connect CODE")


@app.command()
def unregister(client_id: str) -> None:
    """Forget a registration."""
    with open_staff() as staff:
        open_lti().unregister(staff.gradebook, client_id)
    say("Removed.")


@app.command()
def connect(code: Annotated[str, typer.Argument(help="What the tool showed you in the LMS.")], by: By = "") -> None:
    """Connect the LMS's course. Its teachers become staff here."""
    with open_staff(by, write=True) as staff:
        course = open_lti().connect(staff.gradebook, code, staff.who)
    say(f"Connected to {course.title or course.context}.")
    try:
        roster()
    except UserError as error:
        say(f"The roster was not fetched. {error}", "yellow", aside=True)


@app.command()
def disconnect(by: By = "") -> None:
    """Sign out all who came from the LMS's course, and take its students off the roster. Their work is kept."""
    from autograder.workflows.lms_members import LmsMembers

    with open_staff(by, write=True) as staff:
        LmsMembers(staff.folder, staff.gradebook).forget(staff.who)
    say("Disconnected.")


@app.command()
def roster() -> None:
    """Fetch the roster from the LMS now, and say whom it could not place."""
    from autograder.workflows.lms_members import LmsMembers

    with open_staff(write=True) as staff:
        open_lti().fetch_roster(staff.gradebook)
        staff.folder.enrol(staff.gradebook)
        enrolment, matcher = staff.folder.enrolment, LmsMembers(staff.folder, staff.gradebook).matcher()
    say(f"The roster has {count(len(enrolment.roster), 'student')}, of whom {len(enrolment.user_ids)} from the LMS.")
    for member in enrolment.unmatched:
        told, candidates = ", ".join(filter(None, (member.name, *member.identifiers))), matcher.candidates(member)
        guess = f" This may be {' or '.join(candidates[:5])}." if candidates else ""
        say(f"Who is the LMS's user {member.user_id} ({told or 'no details'})?{guess}", "yellow")
    if enrolment.unmatched:
        say("Say so with: autograder lti match USER STUDENT, or autograder lti match USER --new")


@app.command()
def match(
    user: Annotated[str, typer.Argument(help="The LMS's id for them.")],
    student: Annotated[str, typer.Argument(help="An id, email address or name.")] = "",
    new: Annotated[bool, typer.Option("--new", help="They are none of the students that you have.")] = False,
    by: By = "",
) -> None:
    """Say which student a user of the LMS is."""
    from autograder.workflows.lms_members import LmsMembers

    if bool(student) == new:
        raise UserError("Give either the student, or --new.")
    with open_staff(by, write=True) as staff:
        members = LmsMembers(staff.folder, staff.gradebook)
        if new:
            members.add_as_new([user], staff.who)
        else:
            members.match(user, student := staff.student(student), staff.who)
    say(f"The LMS's user {user} is {student or 'a new student'}.")


app.command()(marks)


def open_lti() -> Lti:
    from autograder.workflows.courses import open_course

    try:
        from autograder.workflows.lti import Lti
    except ImportError as error:
        raise missing_extra(error) from None
    folder = open_course(Path())
    return Lti(lambda: folder)
