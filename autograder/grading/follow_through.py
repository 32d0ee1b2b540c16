"""Makes one slip cost once: a lost check is tried again with the reference in place of earlier, faulty functions."""

from __future__ import annotations

import functools
from dataclasses import replace

from autograder.grading.endless import Patience
from autograder.grading.runner import Run, Runner
from autograder.grading.subjects import Subjects
from autograder.grading.suite import Outcome
from autograder.kit.causes import Cause
from autograder.kit.checks.check import Check
from autograder.kit.checks.verdict import blame
from autograder.kit.work import Work
from autograder.languages.outline import own_name


class FollowThrough:
    """Serves one piece of work. A function counts as faulty only once a check of its own is lost for good."""

    def __init__(self, runner: Runner, subjects: Subjects, work: Work) -> None:
        self._runner, self._subjects, self._work = runner, subjects, work
        self._outline = outline = functools.cache(lambda: runner.solution.runtime.outline(work))
        self._mentions = functools.cache(lambda asked: outline().mentions(asked))
        self.patience = Patience(runner, subjects, work, outline)
        self._faulty: set[str] = set()
        self._faulty_in_public: set[str] = set()
        self._retries: dict[tuple[Check, frozenset[str]], tuple[Patience, Outcome]] = {}

    def settle(self, run: Run) -> dict[Check, Outcome]:
        """Return the last word on each lost check."""
        subjects, settled = self._subjects, {}
        asked = {check: subjects.asked(check, run.outcomes[check]) for check in run.lost}
        waiting = sorted(asked, key=lambda check: subjects.rank(asked[check]))
        for place, check in enumerate(waiting):
            outcome, retry = run.outcomes[check], None
            if (names := self._to_replace(asked[check])) and outcome.result.score is not None:
                # One process serves all checks with these replacements, none of which tests a replaced function.
                alike = (other for other in waiting[place:] if self._to_replace(asked[other]) == names)
                retry = self._retry(check, names, run, set(alike))
            if self.patience.is_cut_short(check) and not (retry and retry.result.status == "passed"):
                outcome = self.patience.settled(check)
            if retry and outcome.result.status != "passed":
                own, used = outcome.result, names & retry.answered_for
                outcome = _joined(outcome, retry, sorted(map(own_name, used)))
                if check.public and used - self._faulty_in_public:
                    outcome = replace(outcome, result=replace(outcome.result, unaided=own))
            result, tested = outcome.result, subjects.tested(asked[check])
            if result.status != "passed":
                result = blame(result, subjects.of_reference(check).result)
                result = replace(result, function=self._culprit(tested, outcome))
                if result.score is not None:
                    self._faulty |= tested
                    self._faulty_in_public |= tested if check.public else set()
            settled[check] = replace(outcome, result=result)
        return settled

    def _to_replace(self, asked: frozenset[str]) -> frozenset[str]:
        if not (self._faulty and self._runner.suite.solution.assignment.follow_through):
            return frozenset()
        faulty = self._subjects.replaceable(asked) & self._faulty
        return frozenset(name for name in faulty if own_name(name) in self._mentions(asked))

    def _retry(self, check: Check, names: frozenset[str], run: Run, alike: set[Check]) -> Outcome | None:
        """Return the check's outcome with these functions replaced, if the work then called one."""
        work = replace(self._work, stand_ins=tuple(sorted(names)))
        if (check, names) not in self._retries:
            patience = Patience(self._runner, self._subjects, work, self._outline)
            outcomes = patience.run([other for other in run.outcomes if other in alike]).outcomes
            self._retries |= {(other, names): (patience, outcome) for other, outcome in outcomes.items()}
        patience, outcome = self._retries[check, names]
        if patience.is_cut_short(check):
            outcome = patience.settled(check)
        if outcome.result.status != "passed" and self._subjects.needs_state(check):
            checks = list(run.outcomes)
            outcome = self._runner.run(work, checks[: checks.index(check) + 1]).outcomes[check]
        return outcome if outcome.answered_for or self.patience.is_cut_short(check) else None

    def _culprit(self, tested: frozenset[str], outcome: Outcome) -> str:
        """Return the name of the definition to fix, among those that a check tests."""
        names = sorted(map(own_name, tested & self._faulty or tested))
        blamed = own_name(outcome.blamed.name) if outcome.blamed else ""
        return blamed if blamed in names else names[0] if len(names) == 1 and names[0] != "__main__" else ""


def _joined(own: Outcome, retry: Outcome, through: list[str]) -> Outcome:
    """Return the better score. Nothing that the retry printed or raised is kept, as it saw the reference's answers."""
    again, names = retry.result, tuple(through)
    if again.status == "passed":
        cause = Cause("followed_through", {"names": through}) if through else None
        return replace(retry, result=replace(again, cause=cause, through=names))
    if again.score is None:
        result = replace(own.result, status=again.status, score=None, cause=again.cause)
    else:
        result = replace(own.result, score=max(again.score, own.result.score or 0), through=names)
        if own.result.status == "not_attempted" != again.status:  # It is another function that is not started.
            result = replace(result, status="failed", cause=Cause("wrong_answer"), where=None, evidence=None)
    return replace(own, result=result, answers=retry.answers, stand_ins=retry.stand_ins)
