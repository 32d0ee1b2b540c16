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
from autograder.kit.objects.handles import Running
from autograder.kit.objects.link import Classes
from autograder.kit.programs.connection import Connection
from autograder.kit.programs.tape import Exchange, Strayed
from autograder.kit.protocol import messages, wire

_MOST_BYTES = 64 * 2**20
# What a turn takes besides its messages.
_BYTES_OF_A_TURN = 500
_ASKED = (messages.Call, messages.Get, messages.Probe, messages.Apply, messages.Release, messages.Changed)
_ANSWERED = (messages.Returned, messages.Raised, messages.Class, messages.Changed)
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
    """What a check sends before it waits, and what follows each answer. The last turn has what the check left."""

    requests: tuple[bytes, ...] = ()
    # By `messages.gist_of` the answer.
    after: dict[Hashable, _Turn] = field(default_factory=dict)
    fingerprints: frozenset[int] = frozenset()
    reached: frozenset[str] = frozenset()
    # None if only data has crossed.
    classes: Classes | None = None


class Transcripts:
    def __init__(self, checks: Sequence[Candidate], reference: Sequence[Any] | None, folder: Path) -> None:
        """`checks` are all, in their order. `reference` has the modules that answer for it, if those are known."""
        knows_reference = reference is not None and state_of(reference, folder) is not None
        known = (one for one in checks if one.code and (knows_reference or not one.check.uses_reference))
        pure = [one for one in known if state_of(one.code, folder)]
        self.pure = {one.check for one in pure}
        # Any other check may leave something behind, out of sight, for those that follow it.
        first = [one for one in itertools.takewhile(pure.__contains__, checks) if one.fixtures <= _PURE_FIXTURES]
        self._eligible = {one.check: (one.code, reference if one.check.uses_reference else None) for one in first}
        self._roots = [*(one.code for one in first), reference if knows_reference else None]
        # For each check, the hash of all the data, and that of its own part at the time.
        self._parts: dict[Check, tuple[bytes, bytes | None]] = {}
        self._folder = folder
        self._trees: dict[Hashable, _Turn] = {}
        self._size = 0
        self._state: bytes | None = None
        self._is_stale = True
        self._last: CheckRun | None = None

    def expect_change(self) -> None:
        """Say that the course's code runs, and so may change its data."""
        self._is_stale = True

    def run(self, run: CheckRun, call: Callable[[], bool]) -> None:
        """Follow the check's transcripts, or else `call` it, which says whether it passed. Raises Strayed."""
        # A Reset must come before the first question, and imported names may have taken that already.
        is_fresh = not (run.fatal or run.reached)
        connection = run.program.plain_connection() if run.check in self._eligible and is_fresh else None
        if self._last:  # Only a pure check's, as another's frames may belong to a fixture that is still in use.
            self._last.let_go()
        link, self._last = run.program.link, run if connection else None
        if not (connection and link.reset() and (state := self._current_state())):
            call()
            return
        key = run.check, run.seed, run.program.config.dialect.name, state, link.classes(), run.permits.is_learning
        if key in self._trees and (last := _follow(run, connection, self._trees[key])):
            run.fingerprints |= last.fingerprints
            run.reached |= last.reached
            if last.classes:
                link.skip_to(last.classes)
            return
        tape, crossings = connection.tape, link.crossings
        tape.start()
        has_passed = self._watched(run.check, state, call)
        kept, tape.kept = tape.kept, None
        if tape.ahead:
            del self._eligible[run.check]
            raise Strayed
        has_objects = link.crossings != crossings or bool(link.shared)
        if not (has_passed and run.program.plain_connection() is connection):
            return
        if has_objects:
            run.let_go()  # Its transcript will leave nothing behind, so neither may the check.
            if link.lender.lent or run.permits.is_learning or not link.reset():
                return
        if kept and self._size < _MOST_BYTES and self._current_state() == state:
            self._add(key, kept, run, link.classes() if has_objects else None)

    def _watched(self, check: Check, state: bytes, call: Callable[[], bool]) -> bool:
        """Call a check. It can change only the data that it reaches, which is much quicker to hash than all."""
        if check not in self._parts or self._parts[check][0] != state:
            self._parts[check] = state, self._hash_of(self._eligible[check])
        has_passed, before = call(), self._parts[check][1]
        self._is_stale = not before or before != self._hash_of(self._eligible[check])
        return has_passed

    def _current_state(self) -> bytes | None:
        if self._is_stale:
            self._state, self._is_stale = self._hash_of(self._roots), False
        return self._state

    def _hash_of(self, roots: Any) -> bytes | None:
        with Running.paused():
            return state_of(roots, self._folder)

    def _add(self, key: Hashable, kept: list[Exchange], run: CheckRun, classes: Classes | None) -> None:
        # Whether a Reset comes first depends on the check before.
        kept[0] = kept[0][0][-1:], kept[0][1]
        if not all(map(_is_repeatable, kept)):
            return
        turn = self._trees.setdefault(key, _Turn(kept[0][0]))
        for (requests, answer), (following, _) in zip(kept, [*kept[1:], ((), b"")]):
            if turn.requests != requests:
                return
            if (gist := messages.gist_of(answer)) not in turn.after:
                turn.after[gist] = _Turn(following)
                self._size += sum(map(len, following)) + len(answer) + _BYTES_OF_A_TURN
            turn = turn.after[gist]
        turn.fingerprints, turn.reached, turn.classes = frozenset(run.fingerprints), frozenset(run.reached), classes


def _is_repeatable(exchange: Exchange) -> bool:
    try:
        asked = [messages.decode(request, _ASKED) for request in exchange[0]]
        messages.decode(exchange[1], _ANSWERED)
    except wire.Malformed:
        return False
    # What a check shares of its own can be changed by a later call.
    return not any(getattr(request, "shares", False) for request in asked)


def _follow(run: CheckRun, connection: Connection, turn: _Turn) -> _Turn | None:
    """Return the last turn if the work gets there. Otherwise leave the messages for the check to catch up with."""
    passed: list[bytes | BaseException] = []
    try:
        run.program.start_allowance(connection)
        while turn.after:
            passed += turn.requests
            passed.append(answer := connection.exchange(turn.requests))
            try:
                turn = turn.after[messages.gist_of(answer)]
            except (KeyError, wire.Malformed):
                break
        else:
            return turn
    except BaseException as error:  # No answer came, so the check meets the error in its place.
        passed = [*(passed or turn.requests), error]
    connection.tape.ahead.extend(passed)
    return None
