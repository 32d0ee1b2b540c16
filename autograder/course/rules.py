"""The entries of `forbid` and `require` in `course.yml`."""

from __future__ import annotations

import re
from typing import Annotated

from pydantic import AfterValidator


def _dotted_name(text: str) -> str:
    name = re.sub(r"^np\.", "numpy.", text.removesuffix("()"))
    if not all(part.isidentifier() for part in name.split(".")):
        raise ValueError(f"`{text}` does not name a function or module. Write it like torch.softmax or scipy.special.")
    return name


Forbid = list[Annotated[str, AfterValidator(_dotted_name)]]
Require = list[str]
