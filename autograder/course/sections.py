"""Dates that differ by section."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import datetime

# The roster's column.
SECTION = "Section"


def names_in(cell: str) -> list[str]:
    """Return the sections that a roster's cell names. Canvas writes two as `Lab A and Lecture 1`."""
    return list(filter(None, map(str.strip, re.split(r",? and |[,;]", cell))))


def date_for(cell: str, dates: Mapping[str, datetime]) -> datetime | None:
    """Return the date of a student's section, the latest if they are in several, or None if none has one."""
    own = {name.casefold() for name in (cell, *names_in(cell))}
    return latest({name: date for name, date in dates.items() if " ".join(name.casefold().split()) in own})


def latest(dates: Mapping[str, datetime]) -> datetime | None:
    return max(dates.values(), key=lambda date: date.replace(tzinfo=None), default=None)
