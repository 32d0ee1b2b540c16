"""Keeps the figures that the work draws with matplotlib, and gives them as PNG. Runs on the confined side."""

from __future__ import annotations

import contextlib
import functools
import io
import re
import sys
from types import ModuleType
from typing import Any

from autograder.kit.untrusted.imports import AfterImport

MOST_FIGURES = 12
_LONGEST_SIDE = 900
_PYPLOT = "matplotlib.pyplot"
_CELL = re.compile(r"# (Cell \d+$|%%)")
_drawn: list[Any] = []


class Figures:
    """A figure ends as it would in Jupyter: at `show`, or with its cell."""

    def __init__(self, source: str) -> None:
        self._cell_starts = [number for number, line in enumerate(source.split("\n"), 1) if _CELL.match(line)]
        self._line = 0
        AfterImport(_PYPLOT.__eq__, self._watch)
        if _PYPLOT in sys.modules:
            self._watch(sys.modules[_PYPLOT])

    def move_to(self, line: int) -> None:
        """Say which line of the entry runs next."""
        if any(self._line < start <= line for start in self._cell_starts):
            self.end()
        self._line = line

    def end(self, *args: Any, **options: Any) -> None:
        if _PYPLOT in sys.modules:
            sys.modules[_PYPLOT].close("all")

    def _watch(self, pyplot: ModuleType) -> None:
        real = pyplot.figure

        @functools.wraps(real)
        def figure(*args: Any, **options: Any) -> Any:
            if (made := real(*args, **options)) not in _drawn and len(_drawn) < 2 * MOST_FIGURES:
                _drawn.append(made)
            return made

        vars(pyplot).update(figure=figure, show=functools.wraps(pyplot.show)(lambda *args, **options: self.end()))


def as_png(module: ModuleType) -> list[bytes]:
    """Return the different figures that have been drawn. It is sent as a probe."""
    pictures: dict[bytes, None] = {}
    for figure in (figure for figure in _drawn if figure.axes and len(pictures) < MOST_FIGURES):
        with contextlib.suppress(Exception):
            content = io.BytesIO()
            figure.savefig(content, format="png", dpi=min(100, _LONGEST_SIDE / max(figure.get_size_inches())))
            pictures[content.getvalue()] = None
    return list(pictures)


def without_windows(matplotlib: Any) -> None:
    """Have `matplotlib.use` choose the backend that needs no screen, whichever is asked for."""
    use = matplotlib.use
    matplotlib.use = lambda *args, **kwargs: use("Agg")
