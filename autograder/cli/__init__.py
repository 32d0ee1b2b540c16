"""The command line: parse, call, show. Commands import what they need when they run, so that starting is quick."""

from __future__ import annotations

import atexit
import gc
import io
import os
import pkgutil
import sys

import typer

from autograder.kit.errors import UserError, printable

app = typer.Typer(
    help="Release, check and grade programming exercises. Run it in a course's folder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
# Each command's module and function, in the order of the help.
_COMMANDS = """
    teaching:init teaching:verify teaching:release demo:demo
    grading:grade grading:regrade reading:show reading:feedback decisions:publish decisions:solutions
    ownership:match ownership:dismiss ownership:rename groups:groups groups:group
    decisions:time decisions:choose decisions:extend decisions:accommodate decisions:excuse decisions:override
    marking:sheet marking:mark record:log record:undo
    reading:export reading:final reading:explain reading:report reading:similarity
    server:serve server:links server:revoke server:backup server:restore year:next_year year:same_year
    gradescope:gradescope nbgrader:to_nbgrader
"""

_INTERRUPTED = 130
_KEPT = {
    "grade": "Every result that was finished is kept. Run it again to grade the rest and write the feedback.",
    "regrade": "Every result that was finished is kept, and the others have their old ones. Run it again to finish.",
}


def add_commands(program: typer.Typer, asked: str = "") -> None:
    """Add the command that was asked for, or else all. Importing and preparing them all takes a tenth of a second."""
    # The demo runs the others.
    named = [place for place in _COMMANDS.split() if place.endswith(f":{asked}") and asked != "demo"]
    for place in named or _COMMANDS.split():
        program.command()(pkgutil.resolve_name(f"{__name__}.{place}"))
    if not named:
        program.add_typer(pkgutil.resolve_name(f"{__name__}.lti:app"), name="lti")
    program.callback()(lambda: None)


def _run() -> None:
    try:
        app(prog_name="autograder")
    except BaseException as ending:
        if not _is_interrupt(ending):
            raise
        print("Stopped.", _KEPT.get("".join(sys.argv[1:2]), "What was stored before is kept."), file=sys.stderr)
        # If it came inside an `exec`, as of a dataclass, `python -m` ends by the signal unless another one runs.
        exec("")
        sys.exit(_INTERRUPTED)


def _is_interrupt(error: BaseException | None) -> bool:
    """Return whether it came of Ctrl-C, which Typer, an import or a clean-up may have turned into another error."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or _is_interrupt(error.__context__))


def main() -> None:
    # A tenth of a short command: collecting garbage among imports and at exit, and looking for pydantic's plugins.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    add_commands(app, "".join(sys.argv[1:2]))
    try:
        _run()
    except UserError as error:
        sys.exit(f"Error: {printable(str(error))}")
    except UnicodeEncodeError as error:
        sys.exit(f"Error: {printable(error.object[:100])} is not valid text. Is the terminal set to UTF-8?")
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        sys.exit(f"Error: {printable(place)}{error.strerror or error}.")
