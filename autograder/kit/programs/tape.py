"""Passes messages to and from a process. It can keep them, and it can ask a question before the check does."""

from __future__ import annotations

from collections import deque
from typing import Callable

from autograder.kit.programs.launcher import Process

_MOST_KEPT_BYTES = 4 * 2**20
# A message that has come, after those that were sent since the one before it.
Exchange = tuple[tuple[bytes, ...], bytes]


class Strayed(BaseException):
    """A check did not ask what had been asked in its name."""


class Tape:
    def __init__(self, process: Process) -> None:
        self._process = process
        # All since `start`. None once they are too large.
        self.kept: list[Exchange] | None = None
        self._sent: list[bytes] = []
        self._room = 0
        # The messages that the check has yet to catch up with. The last may be the error that came instead.
        self.ahead: deque[bytes | BaseException] = deque()

    def start(self) -> None:
        """Keep the messages from now on."""
        self.kept, self._sent, self._room = [], [], _MOST_KEPT_BYTES

    def send(self, message: bytes, tick: Callable[[], None]) -> None:
        if not self.ahead:
            self._process.send(message, tick)
        elif self.ahead[0] == message:
            self.ahead.popleft()
        else:
            raise Strayed
        if self.kept is not None:
            self._sent.append(message)

    def receive(self, tick: Callable[[], None]) -> bytes:
        message = self.ahead.popleft() if self.ahead else self._process.receive(tick)
        if isinstance(message, BaseException):
            raise message
        if self.kept is not None:
            self.kept.append((tuple(self._sent), message))
            self._room -= len(message) + sum(map(len, self._sent))
            self._sent.clear()
            if self._room < 0:
                self.kept = None
        return message
