"""Output for a terminal. Other people's text is never read as markup or control codes."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import typer

from autograder.kit.errors import UserError, printable


def say(text: str = "", colour: str | None = None, *, aside: bool = False) -> None:
    """`aside` writes to standard error, which keeps standard output for data."""
    typer.secho(printable(text), fg=colour, err=aside)


def say_table(rows: Sequence[Sequence[str]], text_columns: int = 1) -> None:
    """The first row is the header. Columns after the text ones are numbers."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    for number, row in enumerate(rows):
        cells = [cell.ljust(w) if i < text_columns else cell.rjust(w) for i, (cell, w) in enumerate(zip(row, widths))]
        typer.secho(printable("  ".join(cells).rstrip()), bold=number == 0)


def short_path(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


@contextlib.contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[], None]]:
    """Yields a function to call after each step. A log gets a line for every hundred."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
            task = bar.add_task(label, total=total)
            yield lambda: bar.advance(task)
        return
    steps = iter(range(1, total + 1))

    def advance() -> None:
        if (done := next(steps, total)) % 100 == 0 or done == total:
            say(f"{label}: {done}/{total}", aside=True)

    yield advance


def deliver(content: bytes, output: Path | None) -> None:
    """To the file, or else to standard output."""
    from autograder.kit.files import write_whole

    if output and output.is_dir():
        raise UserError(f"{output} is a folder. Name a file.")
    if output and output.suffix.lower() == ".xlsx" and not content.startswith(b"PK"):
        raise UserError(f"This file is text, which Excel would not open as {output.name}. Choose another ending.")
    if output:
        write_whole(output, content)
        say(f"Wrote {short_path(output)}.", aside=True)
    elif not sys.stdout.isatty():
        sys.stdout.buffer.write(content)
    elif content.startswith((b"PK", b"\xff\xfe")):
        raise UserError("This file is not for reading in a terminal. Add --output FILE.")
    else:
        say(content.decode("utf-8-sig", "replace").replace("\r\n", "\n").rstrip("\n"))


def deliver_table(title: str, rows: list[list[str | float | None]], output: Path | None) -> None:
    if output and output.suffix.lower() == ".xlsx":
        from autograder.reports.workbook import workbook

        deliver(workbook({title: rows}), output)
    else:
        from autograder.reports.tables import to_csv

        # Excel needs the mark to know UTF-8.
        deliver(to_csv(rows).encode("utf-8-sig" if output else "utf-8"), output)
