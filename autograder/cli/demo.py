"""`demo`."""

from __future__ import annotations

import contextlib
import shlex
import shutil
import sys
from pathlib import Path

import typer

from autograder.cli.common import open_staff
from autograder.cli.server import ADDRESS
from autograder.cli.teaching import release
from autograder.cli.terminal import say, say_table, short_path
from autograder.kit.results import format_points


def demo(context: typer.Context) -> None:
    """Release the course and run a small term with a simulated class, in demo/."""
    from autograder.course.loading import load_course
    from autograder.isolation.confinement import why_unavailable
    from autograder.workflows.demo.folder import make_demo_course, term_in_commands
    from autograder.workflows.demo.simulate import CLASS_SIZE

    release()
    course = make_demo_course(load_course(Path()))
    obstacle = why_unavailable()
    manner = f"unconfined ({obstacle}); its code is the course's own" if obstacle else "in confinement"
    say(f"\nIn demo/, grading a simulated class of {CLASS_SIZE} {manner}.")
    with contextlib.chdir(course.root):
        for command in term_in_commands(course, ["--unconfined"] if obstacle else []):
            say(f"\n$ autograder {shlex.join(command)}", "cyan")
            context.find_root().command.main(command, standalone_mode=False)
    _show_marks(course.root)
    _invite(course.root, bool(obstacle))


def _invite(folder: Path, unconfined: bool) -> None:
    from autograder.workflows.demo.folder import VISITOR, add_appeals
    from autograder.workflows.links import issue_links

    with open_staff("TA", write=True, root=folder) as staff:
        add_appeals(staff)
        as_ta = issue_links(staff, ["TA"], True, ADDRESS)[1][-1]
        as_student = issue_links(staff, [VISITOR], False, ADDRESS)[1][-1]
    say("\nTo open this class in the browser, start its server:")
    command = [_program(), "serve", *["--unconfined"] * unconfined]
    say(f"  cd {shlex.quote(short_path(folder))} && {shlex.join(command)}", "cyan")
    say("Then open one of these links. To use both at once, open the second in a private window.")
    say(f"  As a TA:      {as_ta}\n  As a student: {as_student}")


def _program() -> str:
    """Return the command that runs us, as `make demo` does not put it on the PATH."""
    return "autograder" if shutil.which("autograder") else str(Path(sys.executable).with_name("autograder"))


def _show_marks(folder: Path) -> None:
    from autograder.marks.final import Finals
    from autograder.reports.feedback import feedback_path

    with open_staff(root=folder) as staff:
        term, assignments = staff.term, staff.course.assignments
        finals = Finals(term)
        rows = [["student", *(assignment.id for assignment in assignments), "final"]]
        for student in term.roster:
            marks = [term.mark(assignment, student) for assignment in assignments]
            rows.append(
                [student, *(format_points(m.score) or m.state for m in marks), finals.of(student).grade or "held"]
            )
        shown = assignments[len(assignments) // 2]
        hinted = (s for s, mark in term.marks(shown).items() if any(check.hints for check in term.result(mark).checks))
        example = next(hinted, "s001")
    say()
    say_table(rows)
    say(f"\nOpen a page of feedback, such as {short_path(feedback_path(staff.course, shown, example))}")
    say(f"The class's reports are in {short_path(staff.course.grades / 'reports')}.")
    say(f"{short_path(folder)}/ is a course of its own. Go there and try: autograder show {shown.id} {example}")
