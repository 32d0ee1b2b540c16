"""`serve`, and looking after it."""

from __future__ import annotations

import socket
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import By, Output, Who, open_staff
from autograder.cli.grading import Jobs, Unconfined
from autograder.cli.terminal import deliver_table, say
from autograder.kit.errors import UserError, count

Staff = Annotated[bool, typer.Option("--staff", help="The names are of staff.")]
ADDRESS = "http://127.0.0.1:8000"


def missing_extra(error: ImportError) -> UserError:
    return UserError(f'The server needs {error.name}. Install the extra: pip install "/path/to/the/clone[web]"')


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
        raise missing_extra(error) from None
    from autograder.grading.secrets import require_confinement
    from autograder.kit.student.submit import is_plain_loopback
    from autograder.web.state import Site

    site = Site(Path(), jobs, not unconfined)
    folder = site.current()
    course = folder.course
    for assignment in () if unconfined else course.assignments:
        require_confinement(folder.answer_key(assignment), [course.root])
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise UserError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from None
    # asyncio does this only for sockets of its own making. Without it, a short page waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    say(f"Serving {course.title} at {address}")
    option = "" if address == ADDRESS else f" --url {address if is_plain_loopback(address) else 'https://YOUR_PROXY'}"
    say(f"For a link to sign in with: autograder links --staff YOUR_NAME{option}")
    config = uvicorn.Config(create_app(site), log_level="warning", server_header=False, timeout_graceful_shutdown=10)
    uvicorn.Server(config).run([listener])


def links(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Default: all who have had no link.")
    ] = None,
    for_staff: Staff = False,
    url: Annotated[str, typer.Option(help="The server's address, as its users reach it.")] = ADDRESS,
    output: Output = None,
    by: By = "",
) -> None:
    """Issue personal links, as a sheet for a mail merge. A new link replaces the old."""
    from autograder.workflows.links import issue_links

    if output and output.exists():
        raise UserError(f"{output} exists, and the links in it cannot be made again. Choose another name.")
    with open_staff(by, write=True) as staff, staff.gradebook.transaction():
        deliver_table("Links", issue_links(staff, names or [], for_staff, url), output)
    if output:
        output.chmod(0o600)
        say("Each link in it is a password. Keep the file out of git, and delete it once they are sent.", aside=True)


def revoke(name: Who, for_staff: Staff = False, by: By = "") -> None:
    """Stop a personal link from working, and sign its owner out."""
    from autograder.workflows.links import revoke_link

    with open_staff(by, write=True) as staff:
        revoke_link(staff, name, for_staff)
    say(f"The link of {name} no longer works.")


def backup(file: Path) -> None:
    """Copy the gradebook, submissions included, to one file. The server may keep running."""
    from autograder.gradebook.backup import back_up
    from autograder.workflows.courses import open_course

    back_up(open_course(Path()).course.grades, file)
    say(f"Wrote {file}.")


def restore(
    file: Path,
    links_from: Annotated[
        Path | None, typer.Option(help="The old gradebook.sqlite, to keep its links working.")
    ] = None,
    by: By = "",
) -> None:
    """Bring a backup back, in a course that has no gradebook."""
    from autograder.gradebook.backup import restore as restore_into
    from autograder.workflows.courses import open_course

    ended = restore_into(file, open_course(Path()).course.grades, by or "restore", links_from)
    say("Restored. To write the feedback pages again: autograder feedback ID")
    if ended:
        say(f"Ended {count(ended, 'link')} that may have been revoked since. To issue new ones:", "yellow")
        say("  autograder links --url https://YOUR_PROXY --output grades/links.csv")
        say("  autograder links --url https://YOUR_PROXY --staff YOUR_NAME")
