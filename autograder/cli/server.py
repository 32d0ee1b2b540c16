"""`serve`, and looking after it."""

from __future__ import annotations

import re
import socket
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import By, Output, Who, open_staff
from autograder.cli.grading import Jobs, Unconfined
from autograder.cli.terminal import deliver_table, say
from autograder.kit.errors import UserError

Staff = Annotated[bool, typer.Option("--staff", help="The names are of staff.")]
_ADDRESS = "http://127.0.0.1:8000"


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    host: Annotated[str, typer.Option(help="Anything else needs a TLS proxy in front.")] = "127.0.0.1",
    jobs: Jobs = None,
    unconfined: Unconfined = False,
) -> None:
    """Serve the pages on which students hand in and staff mark."""
    try:
        import python_multipart  # noqa: F401
        import uvicorn

        from autograder.web.app import create_app
    except ImportError as error:
        raise UserError(
            f'The server needs {error.name}. Install the extra: pip install "/path/to/the/clone[web]"'
        ) from None
    from autograder.grading.secrets import require_confinement
    from autograder.kit.student.submit import is_plain_loopback
    from autograder.web.state import Site
    from autograder.workflows.courses import read_solution

    site = Site(Path(), jobs, not unconfined)
    course, _ = site.current()
    for assignment in () if unconfined else course.assignments:
        require_confinement(read_solution(course, assignment), [course.root])
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise UserError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from None
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    say(f"Serving {course.title} at {address}")
    option = "" if address == _ADDRESS else f" --url {address if is_plain_loopback(address) else 'https://YOUR_PROXY'}"
    say(f"For a link to sign in with: autograder links --staff YOUR_NAME{option}")
    config = uvicorn.Config(create_app(site), log_level="warning", server_header=False, timeout_graceful_shutdown=10)
    uvicorn.Server(config).run([listener])


def links(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Default: all who have had no link.")
    ] = None,
    staff: Staff = False,
    url: Annotated[str, typer.Option(help="The server's address, as its users reach it.")] = _ADDRESS,
    output: Output = None,
    by: By = "",
) -> None:
    """Issue personal links, as a sheet for a mail merge. A new link replaces the old."""
    from autograder.gradebook.access import Access
    from autograder.kit.student.submit import is_plain_loopback

    is_address = re.fullmatch(r"https?://([\w.-]+|\[::1\])(:\d+)?/*", url)
    if not (is_address and (url.startswith("https:") or is_plain_loopback(url))):
        raise UserError("--url is the server's address, with https and without a path: https://grader.example.edu")
    if output and output.exists():
        raise UserError(f"{output} exists, and the links in it cannot be made again. Choose another name.")
    with open_staff(by, write=True) as desk, desk.gradebook.transaction():
        access, roster = Access(desk.gradebook.db), desk.term.roster
        if not (names if staff else roster):
            raise UserError(
                "Name the member of staff."
                if staff
                else "Links are issued from the roster. Add `roster:` to course.yml."
            )
        people = (
            names
            if staff
            else [desk.student(name) for name in names or sorted(roster.keys() - access.students_with_links())]
        )
        rows: list[list[str | float | None]] = [["id", "name", "email", "link"]]
        for person in dict.fromkeys(people or []):
            if not staff and person not in roster:
                raise UserError(f"`{person}` is not on the roster.")
            details = [person, ""] if staff else [roster[person].name, roster[person].email]
            rows.append([person, *details, f"{url.rstrip('/')}/sign-in#{access.issue(person, staff, desk.who)}"])
        if len(rows) == 1:
            raise UserError("Everyone on the roster has had a link. To replace one, name the student.")
        deliver_table("Links", rows, output)
    if output:
        output.chmod(0o600)


def revoke(name: Who, staff: Staff = False, by: By = "") -> None:
    """Stop a personal link from working, and sign its owner out."""
    from autograder.gradebook.access import Access

    with open_staff(by, write=True) as desk:
        access = Access(desk.gradebook.db)
        if not (
            access.revoke(name, staff, desk.who) or (not staff and access.revoke(desk.student(name), False, desk.who))
        ):
            raise UserError(f"{name} has no link that works.")
    say(f"The link of {name} no longer works.")


def backup(file: Path) -> None:
    """Copy the gradebook, submissions included, to one file. The server may keep running."""
    from autograder.gradebook.backup import back_up
    from autograder.workflows.courses import open_course

    back_up(open_course(Path()).grades, file)
    say(f"Wrote {file}.")


def restore(file: Path) -> None:
    """Bring a backup back, in a course that has no gradebook."""
    from autograder.gradebook.backup import restore as restore_into
    from autograder.workflows.courses import open_course

    restore_into(file, open_course(Path()).grades)
    say("Restored. To write the feedback pages again: autograder feedback ID")
