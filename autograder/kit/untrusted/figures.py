"""Ends the figures that the work draws with matplotlib, and may keep them as PNG. Runs on the confined side."""

from __future__ import annotations

import contextlib
import functools
import io
import sys
from types import ModuleType
from typing import Any

from autograder.kit.as_meant import CELL
from autograder.kit.untrusted.imports import AfterImport

MOST_FIGURES = 12
_LONGEST_SIDE = 900
_PYPLOT = "matplotlib.pyplot"
_drawn: list[Any] = []


class Figures:
    """A figure ends as it would in Jupyter: at `show`, or with its cell. So no plot is drawn on top of an earlier one.

    Unless figures are kept, each ends only once more of the work runs, since a probe may still ask pyplot for it.
    """

    def __init__(self, source: str, *, keeps: bool) -> None:
        self._cell_starts = [number for number, line in enumerate(source.split("\n"), 1) if CELL.match(line)]
        self._line, self._keeps = 0, keeps
        self._is_shown = self._has_called = False
        # The numbers of the figures that loading left open.
        self._loaded: set[int] | None = None
        AfterImport(_PYPLOT.__eq__, self._watch)
        if _PYPLOT in sys.modules:
            self._watch(sys.modules[_PYPLOT])

    def move_to(self, line: int) -> None:
        """Say which line of the entry runs next."""
        if self._is_shown or any(self._line < start <= line for start in self._cell_starts):
            self.end()
        self._line = line

    def begin_check(self) -> None:
        self._has_called = False
        if self._loaded is None:
            self._loaded = set() if self._keeps else _open_figures()
        for number in _open_figures() - self._loaded:
            sys.modules[_PYPLOT].close(number)

    def begin_call(self) -> None:
        if not self._has_called:
            self._has_called, self._loaded = True, set()
            self.end()

    def end(self) -> None:
        self._is_shown = False
        if _open_figures():
            sys.modules[_PYPLOT].close("all")

    def _watch(self, pyplot: ModuleType) -> None:
        real = pyplot.figure

        @functools.wraps(real)
        def figure(*args: Any, **options: Any) -> Any:
            if (made := real(*args, **options)) not in _drawn and len(_drawn) < 2 * MOST_FIGURES:
                _drawn.append(made)
            return made

        @functools.wraps(pyplot.show)
        def show(*args: Any, **options: Any) -> None:
            self._is_shown = True
            if self._keeps:
                self.end()

        vars(pyplot).update(figure=figure if self._keeps else real, show=show)


def _open_figures() -> set[int]:
    return set(getattr(sys.modules.get(_PYPLOT), "get_fignums", set)())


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
