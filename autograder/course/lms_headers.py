"""Moodle and Blackboard translate their headers, but keep the order of the columns."""

from __future__ import annotations

import re

_BLACKBOARD = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]


def in_english(header: list[str], first_row: list[str]) -> list[str]:
    """The header, with the English title of each column that its place gives away."""
    row = first_row + [""] * len(header)
    known = _moodle_worksheet(header, row) or _blackboard(header)
    return [known.get(index, title) for index, title in enumerate(header)]


def _moodle_worksheet(header: list[str], row: list[str]) -> dict[int, str]:
    """It has two titles like `Last modified (...)`, and the grade and its maximum stand shortly before the first."""
    dated = [index for index, title in enumerate(header) if re.fullmatch(r"[^()]+\(\D+\)", title)][-2:]
    if len(dated) < 2 or dated[0] < 5 or "Last modified (grade)" in header or not re.fullmatch(r"\D+\d+", row[0]):
        return {}
    submitted, graded = dated
    # A marking workflow adds a column. Without a number in either place, the grade is on a scale.
    maximum = next((i for i in (submitted - 2, submitted - 3) if re.fullmatch(r"\d[\d.,]*", row[i])), None)
    grade = (maximum or submitted - 2) - 1
    # Anonymous marking leaves only the status before the grade.
    titles = {0: "Identifier"} | ({1: "Full name"} if grade > 2 else {})
    titles |= {index: "Email address" for index in range(2, grade) if "@" in row[index]}
    titles |= {grade: "Grade", grade + 1: "Maximum Grade" if maximum else "Scale"}
    titles |= dict.fromkeys(range(submitted + 1, graded), "Online text")
    titles |= dict.fromkeys(range(graded + 1, len(header)), "Feedback comments")
    return titles | {
        submitted - 1: "Grade can be changed",
        submitted: "Last modified (submission)",
        graded: "Last modified (grade)",
    }


def _blackboard(header: list[str]) -> dict[int, str]:
    first_grade = next((index for index, title in enumerate(header) if re.search(r"\]\s*\|\d+$", title)), 0)
    if first_grade < len(_BLACKBOARD) or any(title.casefold() == "username" for title in header):
        return {}
    return dict(enumerate(_BLACKBOARD))
