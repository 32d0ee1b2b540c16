"""The comments that mark a reference's solution, and the hole that a starter has in its place, in any language."""

from __future__ import annotations

import re
from dataclasses import dataclass
from difflib import get_close_matches

from autograder.kit.errors import UserError

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
HOLE = "# YOUR CODE HERE"
_VERBS = ["begin", "end", "start", "stop"]
_OTHER_NOUNS = ["answer", "sol", "soln"]


@dataclass(frozen=True)
class Region:
    """Line numbers of the two markers, counted from one."""

    begin: int
    end: int
    code: str


def find_regions(source: str, place: str) -> list[Region]:
    regions = []
    lines = source.split("\n")
    opened = None
    for number, line in enumerate(lines, 1):
        if line.strip() == BEGIN:
            if opened:
                raise UserError(
                    f"{place}, line {opened}: this `{BEGIN}` is not closed before the next, on line {number}."
                )
            opened = number
        elif line.strip() == END:
            if not opened:
                raise UserError(f"{place}, line {number}: this `{END}` has no `{BEGIN}` before it.")
            regions.append(Region(opened, number, "\n".join(lines[opened : number - 1])))
            opened = None
        elif resembles_marker(line):
            raise UserError(f"{place}, line {number}: misspelt marker. Write `{BEGIN}` or `{END}`, alone on its line.")
    if opened:
        raise UserError(f"{place}, line {opened}: this `{BEGIN}` is never closed. Add `{END}`.")
    return regions


def without_markers(source: str) -> str:
    return "\n".join(line for line in source.split("\n") if line.strip() not in (BEGIN, END))


def resembles_marker(line: str) -> bool:
    """A marker that is not recognised would release the solution, so near misses are refused."""
    if re.search(r"(BEGIN|END)[\s_-]*SOLUTION", line):
        return True
    for hashes, comment in re.findall(r"(#+)([^#]*)", line):
        spaced = re.sub(r"\b(begin|end)(?=sol)", r"\1 ", comment.lower())
        words = [word for word in re.findall(r"[a-z]+", spaced) if word not in ("of", "the", "hidden")]
        # An ordinary comment, such as `# end selection`, has to come closer than one that is dressed as a marker.
        is_loud = len(hashes) > 1 or comment.isupper()
        if len(hashes) > 2 and words in (["begin"], ["end"]):
            return True
        if len(words) == 2 or (is_loud and len(words) > 2):
            nouns = ["solution", *(["tests"] if "hidden" in spaced else []), *(_OTHER_NOUNS if is_loud else [])]
            for verb, noun in (words[:2], words[1::-1]):
                if _is_near(verb, _VERBS, 0.65 if is_loud else 0.87) and _is_near(noun, nouns, 0.85):
                    return True
    return False


def _is_near(word: str, known: list[str], cutoff: float) -> bool:
    return any(sorted(word) == sorted(other) for other in known) or bool(get_close_matches(word, known, cutoff=cutoff))
