"""The working of a final grade, line by line."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from autograder.course.model import Course
from autograder.course.scales import as_percent, exact
from autograder.kit.results import format_points
from autograder.marks.final import FinalGrade, Finals, Part
from autograder.reports.wording import hold_with_command, step_words


def working(finals: Finals, final: FinalGrade) -> Iterator[str]:
    course = finals.term.course
    for name, category in finals.categories.items():
        yield f"{name}, weight {category.weight}"
        for part in final.parts[name]:
            yield f"  {category.file or part.name}: {_outcome(part, float(category.max or 0))}"
            yield from (f"      {step_words(step, course)}" for step in (part.mark.steps if part.mark else ()))
            for resit in part.resits:
                yield f"    resit {resit.name}: {_outcome(resit, 0)}"
                yield from (f"      {step_words(step, course)}" for step in (resit.mark.steps if resit.mark else ()))
            for other in part.resits_of_others:
                yield f"    resit {other}: does not count, as a group's resit leaves an excused student excused."
            if part.resits and not part.hold:
                yield f"    {resit_words(part, course)}"
        if name in final.shares and not category.file:
            counted = [part.name for part in final.parts[name] if part.share is not None]
            yield from (f"  {part} is dropped as the lowest." for part in counted if part in final.dropped)
            yield f"  The mean of {len(set(counted) - set(final.dropped))} is {as_percent(final.shares[name])}%."
    if final.share is None:
        yield f"No final grade yet: {held_back_by(final)}."
        return
    weights = {name: finals.categories[name].weight for name in final.shares}
    terms = " + ".join(f"{weight} x {as_percent(final.shares[name])}%" for name, weight in weights.items())
    yield f"Total: ({terms}) / {sum(weights.values())} = {as_percent(final.share)}%"
    share, is_dutch = min(final.share, Fraction(1)), course.final.scale == "dutch"
    number = f"1 + 9 x the total = {float(1 + 9 * share):.4f}" if is_dutch else f"{float(100 * share):.4f}%"
    verdict = {None: "", True: " (a pass)", False: " (a fail)"}[final.passed]
    yield f"Grade: {number}, rounded half up to {Decimal(1).scaleb(-course.final.decimals)}: {final.grade}{verdict}"


def resit_words(part: Part, course: Course) -> str:
    """Say which of an assignment's marks counts, for a student who has taken a resit."""
    resits = [course.assignment(resit.name) for resit in part.resits if part.counts in ("", resit.name)]
    caps = "".join(f"{resit.id} counts up to {resit.cap}%. " for resit in resits if resit.cap < 100)
    return f"{caps}The better mark counts: that of {part.counts or part.name}, {as_percent(part.share or Fraction())}%."


def held_back_by(final: FinalGrade) -> str:
    return "; ".join(": ".join(filter(None, [part.name, _why(part)])) for part in final.held_back_by)


def _why(part: Part) -> str:
    return hold_with_command(part.hold, part.mark).rstrip(".")


def _outcome(part: Part, exam_max: float) -> str:
    points, most = (part.mark.score, part.mark.max_score) if part.mark else (part.points, exam_max)
    if part.hold and part.hold.code != "resit_open":
        return _why(part)
    if part.mark.state == "excused" if part.mark else part.share is None:
        return "excused"
    if points is None:
        return "missing, so 0%"
    return f"{format_points(points, 6)} of {format_points(most)} = {as_percent(exact(points) / exact(most))}%"
