"""Plain, immutable records of what grading found."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from autograder.kit.causes import Cause

CheckStatus = Literal["passed", "failed", "not_attempted", "timeout", "crashed", "grader_error", "awaiting_mark"]

STATUS_WORDS: dict[str, str] = {
    "passed": "passed",
    "failed": "failed",
    "not_attempted": "not started",
    "timeout": "too slow",
    "crashed": "crashed",
    "grader_error": "not graded",
    "awaiting_mark": "awaits a mark",
}


@dataclass(frozen=True, order=True)
class Location:
    """A line of the work. `file` is its name in the work, and `cell` is for work that came from a notebook."""

    file: str
    line: int
    cell: int | None = None


@dataclass(frozen=True)
class Evidence:
    """What went in and came out. It may hold a check's inputs and text from the student's code."""

    message: str = ""
    call: str = ""
    got: str = ""
    expected: str = ""
    printed: str = ""


@dataclass(frozen=True)
class RubricLine:
    # What a mark knows the line by.
    key: str
    text: str
    points: float
    is_earned: bool = False


@dataclass(frozen=True)
class RubricShift:
    """A change to a rubric that a mark cannot follow by itself."""

    # A line that is new, an earned line that is gone, another maximum under bare points, or a sum above the maximum.
    kind: Literal["new", "gone", "maximum", "above"]
    key: str
    text: str = field(default="", compare=False)


@dataclass(frozen=True)
class LineComment:
    """A marker's comment on a line. `code` is the line's text, by which it is found again if it moves."""

    file: str
    line: int
    code: str
    text: str


@dataclass(frozen=True)
class Marking:
    """How a person's mark comes about, by today's rubric."""

    lines: tuple[RubricLine, ...] = ()
    adjustment: float = 0
    line_comments: tuple[LineComment, ...] = ()
    shifts: tuple[RubricShift, ...] = ()


@dataclass(frozen=True)
class CheckResult:
    id: str
    title: str
    public: bool
    status: CheckStatus
    score: float | None
    max_score: float
    # Students see it for a hidden check too.
    cause: Cause | None = None
    hints: tuple[str, ...] = ()
    where: Location | None = None
    evidence: Evidence | None = None
    # For a hidden check: the same failure on other inputs, which students may see once nobody can hand in any more.
    example: Evidence | None = None
    # For a failed check: equal for two students who gave the same answers.
    answer_hash: str = ""
    # For work that a person marks: the student's words, and the marker's.
    by_hand: bool = False
    answer: str | None = None
    comment: str = ""
    is_markdown: bool = False
    # The blobs of what was pasted or handed in, of the plots saved with the answer, and of what may be no part of it.
    pictures: tuple[str, ...] = ()
    plots: tuple[str, ...] = ()
    other_pictures: tuple[str, ...] = ()
    # Whether there are more, which no page may show.
    has_unshown_pictures: bool = False
    # Never stored with a result: a mark is a decision of its own.
    marking: Marking | None = None
    # For a lost check: the function, class or variable to fix, if it tests one.
    function: str = ""
    # The faulty functions that were put right for a second try. If the check has passed, it failed only through them.
    through: tuple[str, ...] = ()
    # For a public check: the result without follow-through, if only hidden checks show that a function is faulty.
    unaided: CheckResult | None = None
    # Never stored: it has no score and needs none, since staff have set the whole score.
    is_waived: bool = False

    @property
    def all_pictures(self) -> tuple[str, ...]:
        return self.pictures + self.plots + self.other_pictures

    @property
    def status_words(self) -> str:
        return "set by staff" if self.is_waived else STATUS_WORDS[self.status]

    def for_student(self, *, with_example: bool) -> CheckResult:
        """Without what a student may not see. A hidden check's id can spell out its parameters."""
        if self.is_waived and self.cause:  # It says that a person has yet to look.
            return replace(self, cause=None, evidence=None).for_student(with_example=with_example)
        if not self.public:
            return replace(self, id="", evidence=None, answer_hash="", example=self.example if with_example else None)
        return replace(self, evidence=None) if self.status == "grader_error" else self


@dataclass(frozen=True)
class Note:
    """Something about the file as a whole, such as a line that could not run."""

    cause: Cause
    where: Location | None = None


def by_location(notes: Iterable[Note]) -> list[Note]:
    """Return the notes in the order of their files and lines, without repeats."""
    return sorted(dict.fromkeys(notes), key=lambda note: note.where or Location("", 0))


def total(points: Iterable[float | None]) -> float:
    """Rounded, so that three thirds of a point make exactly one."""
    return round(math.fsum(value for value in points if value is not None), 6)


def format_points(points: float | None, digits: int = 2) -> str:
    """Return the points as text, with halves rounded up, also one such as 1.005 that binary cannot hold."""
    if points is None:
        return ""
    return f"{points + math.copysign(5e-10, points + 0.0):.{digits}f}".rstrip("0").rstrip(".")
