"""Runs a pure check once for all the students who give it the same answers. Lives in a worker process.

The transcripts of a check's passing runs form a tree. Later work gets the tree's questions, one at a time and under the
usual limits, for as long as its answers are in the tree. At the first that is not, the check itself takes over.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.grading.purity import state_of
from autograder.kit.checks.check import Check
from autograder.kit.checks.check_run import CheckRun
from autograder.kit.programs.connection import Connection
from autograder.kit.programs.tape import Strayed
from autograder.kit.protocol import messages, wire

_MOST_BYTES = 64 * 2**20
# What a turn takes besides its two messages.
_BYTES_OF_A_TURN = 500
_PLAIN_QUESTIONS = (messages.Call, messages.Get, messages.Probe)
# These give a check nothing but the work's answers, the reference's, and what its seed and language decide.
_PURE_FIXTURES = frozenset({"student", "reference", "rng", "probe", "language"})


@dataclass(frozen=True, eq=False)
class Candidate:
    check: Check
    # Its function and parameters, if pytest does no more than call it.
    code: tuple[Any, dict[str, Any]] | None
    fixtures: Set[str]


@dataclass
class _Turn:
    """A question, and what follows each answer to it. The last turn has no question, and says what the check asked."""

    question: bytes = b""
    # By the payload of the reply, since its line number differs from work to work.
    after: dict[Hashable, _Turn] = field(default_factory=dict)
    fingerprints: frozenset[int] = frozenset()
    reached: frozenset[str] = frozenset()


class Transcripts:
    def __init__(self, checks: Sequence[Candidate], reference: Sequence[Any] | None, folder: Path) -> None:
        """`checks` are all, in their order. `reference` has the modules that answer for it, if those are known."""
        knows_reference = reference is not None and state_of(reference, folder) is not None
        known = (one for one in checks if one.code and (knows_reference or not one.check.uses_reference))
        pure = [one for one in known if state_of(one.code, folder)]
        self.pure = {one.check for one in pure}
        # Any other check may leave something behind, out of sight, for those that follow it.
        first = [one for one in itertools.takewhile(pure.__contains__, checks) if one.fixtures <= _PURE_FIXTURES]
        self._eligible = {one.check for one in first}
        self._roots = [*(one.code for one in first), reference if knows_reference else None]
        self._folder = folder
        self._trees: dict[Hashable, _Turn] = {}
        self._size = 0
        self._state: bytes | None = None
        self._is_stale = True

    def expect_change(self) -> None:
        """Say that the course's code has run, and so may have changed its data."""
        self._is_stale = True

    def run(self, run: CheckRun, call: Callable[[], bool]) -> None:
        """Follow the check's transcripts, or else `call` it, which says whether it passed. Raises Strayed."""
        connection = run.program.plain_connection() if run.check in self._eligible and not run.fatal else None
        if not connection or not (state := self._current_state()):
            call()
            self.expect_change()
            return
        key = run.check, run.seed, run.program.config.dialect.name, state
        if key in self._trees and (last := _follow(run, connection, self._trees[key])):
            run.fingerprints |= last.fingerprints
            run.reached |= last.reached
            return
        tape, link = connection.tape, run.program.link
        crossings = link.crossings
        tape.start()
        has_passed = call()
        kept, tape.kept = tape.kept, None
        self.expect_change()
        if tape.ahead:
            self._eligible.remove(run.check)
            raise Strayed
        is_plain = link.crossings == crossings and run.program.plain_connection() is connection
        if has_passed and is_plain and kept and self._size < _MOST_BYTES and self._current_state() == state:
            self._add(key, kept, run)

    def _current_state(self) -> bytes | None:
        if self._is_stale:
            self._state, self._is_stale = state_of(self._roots, self._folder), False
        return self._state

    def _add(self, key: Hashable, kept: list[bytes], run: CheckRun) -> None:
        questions = kept[::2]
        try:
            answers = [messages.payload_of(reply, messages.Returned) for reply in kept[1::2]]
            for question in questions:
                messages.decode(question, _PLAIN_QUESTIONS)
        except wire.Malformed:
            return
        turn = self._trees.setdefault(key, _Turn(questions[0]))
        for question, answer, following in zip(questions, answers, [*questions[1:], b""]):
            if turn.question != question:
                return
            if answer not in turn.after:
                turn.after[answer] = _Turn(following)
                self._size += len(following) + len(answer[1]) + _BYTES_OF_A_TURN
            turn = turn.after[answer]
        turn.fingerprints, turn.reached = frozenset(run.fingerprints), frozenset(run.reached)


def _follow(run: CheckRun, connection: Connection, turn: _Turn) -> _Turn | None:
    """Return the last turn if the work gets there. Otherwise leave the messages for the check to catch up with."""
    passed: list[bytes | BaseException] = []
    try:
        run.program.start_allowance(connection)
        while turn.question:
            passed.append(turn.question)
            reply = connection.exchange(turn.question)
            passed.append(reply)
            turn = turn.after[messages.payload_of(reply, messages.Returned)]
    except BaseException as error:
        passed = passed or [turn.question]
        if len(passed) % 2:  # No reply came, so the check meets the error in its place.
            passed.append(error)
        connection.tape.ahead.extend(passed)
        return None
    return turn
