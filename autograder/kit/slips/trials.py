"""Tries proposed edits of a student's code on the checks, in any language. No trial changes a score."""

from __future__ import annotations

import itertools
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Callable, Protocol

from autograder.kit.checks.check import Check
from autograder.kit.checks.check_run import CheckRun
from autograder.kit.programs.program import Program
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol.messages import Question, Returned
from autograder.kit.results import CheckResult
from autograder.kit.slips.slip import Edit, Slip
from autograder.kit.work import Work

# For one function: the edits that are tried, those that get a process of their own, and those that may end one.
_MOST_EDITS, _MOST_CONFIRMED, _MOST_STOPS = 250, 5, 6
_MOST_REMEMBERED = 2000
# Once no edit has mended so many works with the same wrong answers, later ones get only a few edits, and then none.
_ENOUGH_TO_DOUBT, _FEW_EDITS, _ENOUGH_TO_GIVE_UP = 2, 12, 5
# Yields the slips to consider: those whose edits have one of these hints, or else all.
Proposer = Callable[[frozenset[str]], Iterator[Slip]]


class Bench(Protocol):
    """Where checks can be run again: grading, or a laptop."""

    def start(self, work: Work) -> AbstractContextManager[Program]: ...

    def run(self, program: Program, check: Check) -> tuple[CheckResult, CheckRun]: ...


@dataclass
class Experience:
    """What the trials for a class have shown so far."""

    # The texts of definitions, each with the edited text that has passed.
    mended: dict[str, str] = field(default_factory=dict)
    # By the hash of some wrong answers: the hints of the edits that have mended such work, and how often none has.
    hints: dict[str, set[str]] = field(default_factory=dict)
    misses: Counter[str] = field(default_factory=Counter)
    # By the same hash: the changes that have not helped. See `_change_in`.
    in_vain: dict[str, set[int]] = field(default_factory=dict)
    # The changes that have mended some work.
    helped: set[int] = field(default_factory=set)


class Trials:
    """Serves one piece of work. No trial starts once `seconds` have been spent on them."""

    def __init__(self, bench: Bench, seconds: float, experience: Experience) -> None:
        self._bench, self._seconds, self._experience, self._mended = bench, seconds, experience, experience.mended

    def find(
        self, work: Work, propose: Proposer, failed: list[Check], passed: list[Check], answers: str = ""
    ) -> Slip | None:
        """Return the first slip that is certain, or whose edit passes all these checks in a new process.

        `answers` is the hash of the work's wrong values, or of its error and the text of the line that raised it.
        """
        start, known = time.monotonic(), self._experience
        hints, most = frozenset(known.hints.get(answers, ())), _MOST_EDITS
        slips = propose(frozenset())
        if hints:  # They have mended such work before. Only if they fail is the whole table gone through.
            slips = itertools.chain(propose(hints), (slip for slip in slips if slip.hint not in hints))
        elif known.misses[answers] >= _ENOUGH_TO_GIVE_UP:
            return None
        elif known.misses[answers] >= _ENOUGH_TO_DOUBT:
            most = _FEW_EDITS
        in_vain = known.in_vain.get(answers, set())
        slips = (s for s in slips if not s.edit or s.hint in hints or _change_in(s.edit) not in in_vain)
        slip = self._search(work, slips, failed, passed, start + self._seconds, most, in_vain)
        self._seconds -= time.monotonic() - start
        if len(known.mended) + len(known.in_vain) < _MOST_REMEMBERED:
            if slip and slip.edit:
                known.mended[slip.edit.old] = slip.edit.new
                known.helped.add(_change_in(slip.edit))
            if answers:
                known.in_vain[answers] = in_vain
            if answers and slip:
                known.hints.setdefault(answers, set()).add(slip.hint)
            elif answers and self._seconds > 0:
                known.misses[answers] += 1
        return slip

    def _search(
        self,
        work: Work,
        slips: Iterable[Slip],
        failed: list[Check],
        passed: list[Check],
        deadline: float,
        most: int,
        in_vain: set[int],
    ) -> Slip | None:
        screens, checks = failed[:1], [*failed, *passed]
        last: Edit | None = None
        tried = confirmed = stops = 0
        with self._bench.start(work) as program:
            program.is_hurried = program.is_trial = True
            for slip in slips:
                if not (edit := slip.edit):
                    return slip
                is_spent = tried >= most or confirmed >= _MOST_CONFIRMED or stops >= _MOST_STOPS
                is_idle = self._mended.get(edit.old, edit.new) != edit.new or (edit.is_guess and len(checks) < 2)
                if is_spent or is_idle or time.monotonic() > deadline:
                    continue
                tried += 1
                if _change_in(edit) in self._experience.helped:
                    status = "passed"  # Likely enough to save the process that screens.
                else:
                    undo = [last.put(last.old)] if last and last.name != edit.name else []
                    last, status = edit, self._screen(program, [*undo, edit.put(edit.new)], screens)
                stops += status in ("timeout", "crashed")
                if status == "failed":
                    in_vain.add(_change_in(edit))
                elif status == "passed":
                    confirmed += 1
                    if not (lost := self._first_loss(edit.work(), checks)):
                        return slip
                    stops += _MOST_STOPS * (lost[1] == "timeout")
                    screens.insert(0, lost[0])
        return None

    def _screen(self, program: Program, questions: list[Question], checks: list[Check]) -> str:
        """Return how an edit fares in a process that has seen other edits, which is quick but proves nothing."""
        program.begin_check(0)
        try:
            if not all(isinstance(program.ask(question), Returned) for question in questions):
                return "failed"
        except Stopped as stopped:
            return stopped.status
        statuses = (self._bench.run(program, check)[0].status for check in checks if not check.runs_only_scripts)
        return next((status for status in statuses if status != "passed"), "passed")

    def _first_loss(self, work: Work, checks: list[Check]) -> tuple[Check, str] | None:
        with self._bench.start(work) as program:
            program.is_trial = True
            statuses = ((check, self._bench.run(program, check)[0].status) for check in checks)
            return next(((check, status) for check, status in statuses if status != "passed"), None)


def _change_in(edit: Edit) -> int:
    """Return a hash of the lines from the first that an edit changes to the last, before and after."""
    old, new = edit.old.split("\n"), edit.new.split("\n")
    for end in (0, -1):
        while old and new and old[end] == new[end]:
            del old[end], new[end]
    return hash((*old, None, *new)) if old and new else hash(edit.new)
