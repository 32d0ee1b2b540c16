"""Reads what a platform says about people. Platforms differ in what they leave out, and in its type."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from autograder.people.members import Member, Role

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
# What we ask Canvas to add to each message, since it has no claims for these.
CANVAS_FIELDS = {
    "login": "$Canvas.user.loginId",
    "canvas_id": "$Canvas.user.id",
    "sections": "$com.instructure.User.sectionNames",
}
# Only a role in the course counts. Canvas also names the institution's Instructors, who may be students here.
_IN_COURSE = r"(http://purl\.imsglobal\.org/vocab/lis/v2/membership[#/])?"
_STAFF = re.compile(rf"{_IN_COURSE}(Instructor|TeachingAssistant)([#/]\w+)?")
_STUDENT = re.compile(rf"{_IN_COURSE}Learner([#/]\w+)?")
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"


def at(data: object, *path: str) -> Any:
    """Return the value under these keys, or None."""
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def text_at(data: object, *path: str) -> str:
    value = at(data, *path)
    return str(value) if type(value) in (str, int) else ""


def texts_at(data: object, *path: str) -> list[str]:
    value = at(data, *path)
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def role_of(roles: list[str]) -> Role:
    """Return the role here. Someone who both teaches and learns in the course is staff."""
    if _TEST_USER in roles:
        return "none"
    if any(map(_STAFF.fullmatch, roles)):
        return "staff"
    return "student" if any(map(_STUDENT.fullmatch, roles)) else "none"


def launched_member(claims: Mapping[str, Any]) -> Member:
    number, login = text_at(claims, f"{CLAIM}lis", "person_sourcedid"), text_at(claims, f"{CLAIM}ext", "user_username")
    return _member(text_at(claims, "sub"), texts_at(claims, f"{CLAIM}roles"), claims, number, login, claims)


def listed_member(entry: Mapping[str, Any]) -> Member:
    roles = texts_at(entry, "roles") if entry.get("status") in (None, "Active") else []
    number, login = text_at(entry, "lis_person_sourcedid"), text_at(entry, "ext_user_username")
    message = next(iter(entry["message"]), None) if isinstance(entry.get("message"), list) else None
    return _member(text_at(entry, "user_id"), roles, entry, number, login, message)


def _member(user_id: str, roles: list[str], person: object, number: str, login: str, message: object) -> Member:
    name = text_at(person, "name") or f"{text_at(person, 'given_name')} {text_at(person, 'family_name')}"
    custom = at(message, f"{CLAIM}custom")
    sections = texts_at(custom, "sections")
    with contextlib.suppress(msgspec.DecodeError):  # Canvas sends the list as JSON inside a text.
        sections = msgspec.json.decode("".join(sections), type=list[str])
    told = name, text_at(person, "email"), number, login or text_at(custom, "login"), text_at(custom, "canvas_id")
    name, email, number, login, canvas_id, section = map(_tidy, (*told, ", ".join(sections)))
    return Member(user_id, role_of(roles), name, email, number, login, canvas_id, section)


def _tidy(text: str) -> str:
    """Return the text on one line. A variable that the platform could not fill in comes back as its name."""
    return "" if text.startswith("$") else " ".join(text.split())[:255]
