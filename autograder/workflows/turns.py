"""Which marker has which answer open, so that two are given different ones."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable, Sequence

_HELD_SECONDS = 15 * 60


class Turns:
    """The answers to one question. It is only advice: a save is checked against the gradebook whatever this says."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._open: dict[str, tuple[Hashable, float]] = {}

    def take(self, marker: str, wanted: Sequence[Hashable]) -> tuple[int, str]:
        """Give the marker the first answer that is free, or else the first. Return its place, and who else has it."""
        with self._lock:
            now = self._clock()
            taken = {answer: who for who, (answer, until) in self._open.items() if who != marker and until > now}
            place = next((place for place, answer in enumerate(wanted) if answer not in taken), 0)
            self._open[marker] = (wanted[place], now + _HELD_SECONDS)
            return place, taken.get(wanted[place], "")
