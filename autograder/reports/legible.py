"""People's prose, safe to show."""

from __future__ import annotations

import re

from autograder.kit.errors import printable

# Word processors and phones put these in ordinary text: other spaces, soft hyphens and joiners.
_HARMLESS = re.compile("([\xa0\xad\u2000-\u200d\u202f\u3000])")


def legible(text: str) -> str:
    """Control characters are spelled out."""
    return "".join(part if index % 2 else printable(part) for index, part in enumerate(_HARMLESS.split(text)))
