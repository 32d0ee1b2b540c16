"""What staff can say about a rubric on the site: lines of their own, and how marks follow a change."""

from __future__ import annotations

import secrets
from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from autograder.course.model import Assignment
from autograder.gradebook.decisions import RUBRIC, RubricEdits
from autograder.kit.errors import UserError
from autograder.kit.results import RubricLine, RubricShift, format_points
from autograder.marks.rubric import Rubric
from autograder.reports.feedback import write_feedback
from autograder.workflows.answers import answers, answers_once
from autograder.workflows.staff_decisions import StaffDecisions
from autograder.workflows.versions import Conflict

_MOST_LINES = 50
_LONGEST_LINE = 300


class RubricEditor:
    def __init__(self, staff: StaffDecisions, assignment: Assignment, question: str) -> None:
        self._staff, self._assignment, self._question = staff, assignment, question

    def rubric(self) -> Rubric:
        if not (answer := next(answers(self._staff.term, self._assignment, self._question), None)):
            raise UserError("There are no answers to this question yet.")
        return answer.rubric

    def shifts(self) -> Counter[RubricShift]:
        """Return the changes that marks have yet to follow, with how many marks each holds up."""
        every = answers_once(self._staff.term, self._assignment, self._question)
        return Counter(shift for answer in every if not answer.is_overridden for shift in answer.marking.shifts)

    def add(self, text: str, points: float, *, flags_marks: bool) -> None:
        """Add a line. Unless it `flags_marks`, those given so far are taken not to have earned it."""
        line = RubricLine(secrets.token_hex(4), text, points)
        accepted = () if flags_marks else (RubricShift("new", line.key, text),)
        self._store(lambda edits: replace(edits, added=(*edits.added, line), accepted=edits.accepted + accepted))

    def change(self, key: str, text: str, points: float) -> None:
        """Reword an added line or change its points. Every mark follows."""
        self._replace_line(key, [RubricLine(key, text, points)])

    def remove(self, key: str) -> None:
        """Remove an added line. The marks that had earned it are flagged."""
        self._replace_line(key, [])

    def settle(self, kind: str, key: str, now_called: str = "") -> None:
        """Let all marks follow a change unseen. A line that is gone is dropped, unless it is `now_called` another."""

        def settled(edits: RubricEdits) -> RubricEdits:
            if not (shift := next((s for s in self.shifts() if (s.kind, s.key) == (kind, key)), None)):
                raise Conflict("No mark waits for that any more.")
            if not now_called:
                return replace(edits, accepted=(*edits.accepted, shift))
            if kind != "gone" or now_called not in {line.key for line in self.rubric().lines}:
                raise Conflict("The rubric no longer has that line.")
            chained = {old: now_called if new == key else new for old, new in edits.renamed.items()}
            return replace(edits, renamed=chained | {key: now_called})

        self._store(settled)

    def unsettle(self) -> None:
        """Take back all that was settled, which flags those marks again."""
        self._store(lambda edits: RubricEdits(edits.added))

    def _replace_line(self, key: str, new: list[RubricLine]) -> None:
        def replaced(edits: RubricEdits) -> RubricEdits:
            if key not in {line.key for line in edits.added}:
                raise Conflict("The rubric no longer has that line.")
            return replace(edits, added=tuple(one for old in edits.added for one in (new if old.key == key else [old])))

        self._store(replaced)

    def _store(self, edit: Callable[[RubricEdits], RubricEdits]) -> None:
        staff, where = self._staff, {"assignment": self._assignment.id, "item": self._question}
        with staff.gradebook.transaction():
            staff.refresh()
            rubric, before = self.rubric(), self._as_students_see_it()
            if (edits := edit(rubric.edits)) == rubric.edits:
                raise UserError("That changes nothing.")
            for line in set(edits.added) - set(rubric.edits.added):
                _check(line, [*rubric.given, *edits.added], rubric.max_score)
            staff.gradebook.decisions.add(RUBRIC, edits, staff.who, **where)
        staff.refresh()
        changed = [student for student, seen in self._as_students_see_it().items() if seen != before.get(student)]
        write_feedback(staff.term, self._assignment, changed)

    def _as_students_see_it(self) -> dict[str, object]:
        every = answers(self._staff.term, self._assignment, self._question)
        return {answer.student: (answer.check.score, answer.marking.lines) for answer in every}


def _check(line: RubricLine, lines: list[RubricLine], most: float) -> None:
    if not 0 < len(line.text) <= _LONGEST_LINE:
        raise UserError(f"A line needs words, of at most {_LONGEST_LINE} characters.")
    if abs(line.points) > most:
        raise UserError(f"A line cannot give or take more than the question's {format_points(most)} points.")
    if sum(other.text == line.text for other in lines) > 1:
        raise UserError("The rubric has that line already.")
    if len(lines) > _MOST_LINES:
        raise UserError(f"A rubric can have {_MOST_LINES} lines.")
