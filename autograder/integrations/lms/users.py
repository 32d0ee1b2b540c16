"""Joins the people that an LMS names to the roster, and never guesses between two."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from autograder.people.directory import Directory
from autograder.people.names import are_alike, name_words
from autograder.people.roster import Student


@dataclass(frozen=True)
class LmsUser:
    """Someone as an LMS names them."""

    # What a TA types to say who this is.
    label: str
    name: str = ""
    # Student numbers, logins and email addresses, the surest first.
    identifiers: tuple[str, ...] = ()
    canvas_id: str = ""


@dataclass(frozen=True)
class Match:
    # An id on the roster, or else the person's label.
    student: str
    candidates: tuple[str, ...] = ()
    by_name: bool = False
    # Set if a TA settled it.
    label: str = ""


def make_label(name: str, number: str = "") -> str:
    return "-".join(filter(None, ["-".join(name_words(name))[:40].rstrip("-"), number]))


def identify(
    people: Iterable[LmsUser], roster: Mapping[str, Student], matches: Mapping[str, str]
) -> dict[LmsUser, Match]:
    directory = Directory(roster)
    canvas_ids = {student.canvas_id: student.id for student in roster.values() if student.canvas_id}
    found_for: dict[LmsUser, Match] = {}
    named: dict[LmsUser, list[str]] = {}
    for person in people:
        if settled := matches.get(person.label) or canvas_ids.get(person.canvas_id):
            found_for[person] = Match(settled, label=person.label if person.label in matches else "")
            continue
        found = next(filter(None, map(directory.by_identifier, person.identifiers)), [])
        if len(found) == 1:
            found_for[person] = Match(found[0])
        elif found:
            found_for[person] = Match(person.label, tuple(found))
        elif person.canvas_id and canvas_ids:
            # The roster knows each student's Canvas ID, so one with this name is somebody else.
            named[person] = []
        elif numbered := directory.by_identifier(person.canvas_id):
            # A plain list may hold Canvas IDs, or student numbers that equal one by chance. The name tells which.
            namesakes = directory.by_name(person.name)
            is_alike = numbered[0] in namesakes if namesakes else are_alike(roster[numbered[0]].name, person.name)
            is_sure = len(numbered) == 1 and is_alike
            candidates = tuple(dict.fromkeys(numbered + namesakes))
            found_for[person] = Match(numbered[0]) if is_sure else Match(person.label, candidates)
        else:
            named[person] = directory.by_name(person.name)
    taken = {identity.student for identity in found_for.values() if not identity.candidates}
    claims = Counter(student for fitting in named.values() for student in fitting)
    for person, fitting in named.items():
        free = tuple(student for student in fitting if student not in taken)
        if len(fitting) == len(free) == 1 and claims[free[0]] == 1:
            found_for[person] = Match(free[0], by_name=True)
        else:
            # A label made from a name must not pass for somebody's id.
            label = f"{person.label}-unlisted" if person.label in roster else person.label
            found_for[person] = Match(matches[label], label=label) if label in matches else Match(label, free)
    return found_for
