"""The arithmetic of final grades, in exact fractions."""

from __future__ import annotations

import math
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction

from autograder.course.settings import Final

DUTCH_PASS_MARK = Decimal("5.5")


def exact(points: float | Decimal) -> Fraction:
    """The number as it is written, not as a float holds it."""
    return Fraction(Decimal(str(points)))


def round_half_up(value: Fraction, decimals: int) -> Decimal:
    return Decimal(math.floor(value * 10**decimals + Fraction(1, 2))).scaleb(-decimals)


def as_percent(share: Fraction) -> Decimal:
    return round_half_up(100 * share, 2)


def lowest(shares: Mapping[str, Fraction], number: int) -> list[str]:
    """Which to drop. One always stays."""
    return sorted(shares, key=shares.__getitem__)[: max(0, min(number, len(shares) - 1))]


def number_on_scale(share: Fraction, final: Final) -> Decimal:
    """From 1 to 10 on the Dutch scale, and else a percentage."""
    share = min(share, Fraction(1))
    return round_half_up(1 + 9 * share if final.scale == "dutch" else 100 * share, final.decimals)


def on_scale(share: Fraction, final: Final) -> tuple[str, bool | None]:
    """The grade, and whether it passes. It is rounded once; letters and the pass mark go by the rounded number."""
    number = number_on_scale(share, final)
    pass_mark = DUTCH_PASS_MARK if final.pass_mark is None and final.scale == "dutch" else final.pass_mark
    earned = [letter for letter, least in final.letters.items() if number >= least]
    grade = max(earned, key=final.letters.__getitem__) if earned else str(number)
    return grade, None if pass_mark is None else number >= pass_mark
