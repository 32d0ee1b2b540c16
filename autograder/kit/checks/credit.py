"""`credit`: ends a check with a part of its points."""

from __future__ import annotations

from typing import NoReturn

from _pytest.outcomes import Failed


class Credit(Failed):
    def __init__(self, share: float, why: str) -> None:
        super().__init__(f"{share:.0%} of the points: {why}")
        self.share, self.why = share, why


def credit(share: float, why: str = "") -> NoReturn:
    """End the check with this share of its points, from 0 to 1. Students see `why`, for a hidden check too.

    if accuracy < 0.9:
        credit(0.5, "The accuracy is below 90%.")
    """
    __tracebackhide__ = True
    if not 0 <= share <= 1:
        raise ValueError(f"`credit` takes a share of the check's points, from 0 to 1, and not {share}")
    raise Credit(float(share), str(why))
