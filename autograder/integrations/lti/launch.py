"""Starts a login at a platform, and checks the launch that answers it."""

from __future__ import annotations

import hmac
import secrets
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

import msgspec
from joserfc import jws
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey

from autograder.gradebook.lti import LmsCourse
from autograder.integrations.lti.claims import CLAIM, at, launched_member, text_at, texts_at
from autograder.integrations.lti.client import fetch
from autograder.integrations.lti.tool import Platform, Tool
from autograder.kit.errors import UserError
from autograder.people.members import Member

Value = TypeVar("Value")

LOGIN_SECONDS = 600
_CLOCKS_DIFFER = 60
# A platform's keys are fetched again after an hour or, for a key that we lack, after some seconds.
_KEYS_SECONDS, _NEW_KEY_SECONDS = 3600, 5
_GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
_MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
_DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
_AGAIN = "Open the link in the LMS again."
_WORDS = {
    "unregistered": "This site is not registered with that LMS.",
    "malformed": f"The LMS did not send a whole LTI 1.3 message. {_AGAIN}",
    "declined": f"The LMS did not sign you in. {_AGAIN}",
    "algorithm": "The message is not signed with RS256.",
    "signature": "The message does not have the LMS's signature.",
    "audience": "The message is meant for another tool.",
    "deployment": "The message comes from a deployment that this site does not know.",
    "time": f"The message is too old, or a server's clock is wrong. {_AGAIN}",
    "nonce": f"This sign-in has expired or was used already. {_AGAIN}",
    "browser": f"This sign-in was not started in this browser, or it blocks this site's cookies. {_AGAIN}",
    "course": "This site belongs to another course of the LMS.",
    "not_connected": "The course's staff have not connected this site to the LMS's course yet.",
    "role": "Only the course's students and teachers can sign in here. "
    "Teachers who want to see a student's view can do so from that student's page on this site.",
    "not_enrolled": "You are not enrolled in this course in the LMS. "
    "An administrator or manager who teaches it must be enrolled there as a teacher.",
    "not_staff": "Only the course's teachers can place assignments.",
    "unmatched": "The course's staff must first confirm which student you are, and their pages now ask them to. "
    "Tell them if you are in a hurry. A personal link still works.",
    "revoked": "The course's staff have ended your access to this site. Ask them.",
}


class Refused(UserError):
    def __init__(self, code: str) -> None:
        super().__init__(_WORDS[code])
        self.code = code


@dataclass(frozen=True)
class Launch:
    platform: Platform
    course: LmsCourse
    member: Member
    # The id of the assignment that the link was made for, and the link's line item.
    assignment: str
    line_item: str
    # The platform's settings, if it asks which assignments to place.
    deep_linking: dict[str, Any] | None


class Expiring(Generic[Value]):
    """Values that are forgotten after some seconds, or at a restart."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._lock = seconds, threading.Lock()
        self._values: dict[str, tuple[float, Value]] = {}

    def add(self, name: str, value: Value) -> bool:
        """Return whether the name was new."""
        with self._lock:
            while self._values and self._values[oldest := next(iter(self._values))][0] < time.time():
                del self._values[oldest]
            entry = time.time() + self._seconds, value
            return self._values.setdefault(name, entry) is entry

    def get(self, name: str, *, remove: bool = False) -> Value | None:
        with self._lock:
            entry = self._values.pop(name, None) if remove else self._values.get(name)
        return entry[1] if entry and entry[0] >= time.time() else None


class _KeySet(msgspec.Struct):
    keys: list[dict[str, Any]]


class Launches:
    """A nonce is signed, so a login stores nothing. A restart changes the secret, so no used nonce comes back."""

    def __init__(self, tool: Tool) -> None:
        self._tool, self._secret = tool, secrets.token_bytes()
        self._used: Expiring[bool] = Expiring(2 * LOGIN_SECONDS)
        self._keys: dict[str, tuple[float, list[dict[str, Any]]]] = {}

    def platform_of(self, login: Mapping[str, str]) -> Platform:
        if not (platform := self._tool.platform(login.get("iss", ""), login.get("client_id", ""))):
            raise Refused("unregistered")
        if not login.get("login_hint"):
            raise Refused("malformed")
        return platform

    def start(self, login: Mapping[str, str], state: str) -> str:
        """Return the address at which the platform says who the browser's user is."""
        platform = self.platform_of(login)
        query = {
            "scope": "openid",
            "response_type": "id_token",
            "response_mode": "form_post",
            "prompt": "none",
            "client_id": platform.client_id,
            "redirect_uri": f"{self._tool.url}/lti/launch",
            "state": state,
            "nonce": self._nonce(platform, state, str(int(time.time()))),
            **{name: login[name] for name in ("login_hint", "lti_message_hint") if name in login},
        }
        return platform.login_url + ("&" if "?" in platform.login_url else "?") + urlencode(query)

    def check(self, token: str, state: str) -> Launch:
        """Return what a platform's token says, or raise Refused. Each login gives one launch."""
        registry = jws.JWSRegistry(algorithms=["RS256"], strict_check_header=False)
        try:
            signed = jws.extract_compact(token.encode(), registry=registry)
            claims = msgspec.json.decode(signed.payload, type=dict[str, Any])
        except (JoseError, ValueError, TypeError, RecursionError, msgspec.DecodeError):
            raise Refused("malformed") from None
        if at(signed.protected, "alg") != "RS256":
            raise Refused("algorithm")
        platform, nonce = self._addressed(claims), text_at(claims, "nonce")
        started = nonce.partition(".")[0]
        is_ours = hmac.compare_digest(nonce.encode(), self._nonce(platform, state, started).encode())
        if not is_ours or time.time() - int(started) > LOGIN_SECONDS:
            raise Refused("nonce")
        if not any(_verifies(signed, key, registry) for key in self._keys_for(platform, at(signed.protected, "kid"))):
            raise Refused("signature")
        if not self._used.add(nonce, True):
            raise Refused("nonce")
        _require_fresh(claims)
        return _launch(platform, claims)

    def _addressed(self, claims: dict[str, Any]) -> Platform:
        issuer, audiences = text_at(claims, "iss"), set(texts_at(claims, "aud"))
        if not (registered := [platform for platform in self._tool.platforms() if platform.issuer == issuer]):
            raise Refused("unregistered")
        for platform in registered:
            if audiences == {platform.client_id} and text_at(claims, "azp") in ("", platform.client_id):
                return platform
        raise Refused("audience")

    def _nonce(self, platform: Platform, state: str, started: str) -> str:
        message = repr((platform.issuer, platform.client_id, state, started)).encode()
        return f"{started}.{hmac.new(self._secret, message, 'sha256').hexdigest()}"

    def _keys_for(self, platform: Platform, name: object) -> list[dict[str, Any]]:
        def named(keys: list[dict[str, Any]]) -> list[dict[str, Any]]:
            return [key for key in keys if key.get("kty") == "RSA" and name in (None, key.get("kid"))]

        fetched, keys = self._keys.get(platform.keys_url, (0.0, []))
        if time.time() - fetched >= (_KEYS_SECONDS if named(keys) else _NEW_KEY_SECONDS):
            keys = fetch("GET", platform.keys_url, platform.owns, {}).read(_KeySet).keys
            self._keys[platform.keys_url] = time.time(), keys
        return named(keys)


def _verifies(signed: jws.CompactSignature, key: dict[str, Any], registry: jws.JWSRegistry) -> bool:
    try:
        public = RSAKey.import_key({name: key[name] for name in ("kty", "n", "e")})
        return jws.validate_compact(signed, public, registry=registry)
    except (JoseError, ValueError, TypeError, KeyError):
        return False


def _require_fresh(claims: dict[str, Any]) -> None:
    now, times = time.time(), [claims.get("iat"), claims.get("exp"), claims.get("nbf", 0)]
    if len(numbers := [moment for moment in times if isinstance(moment, (int, float))]) != 3:
        raise Refused("time")
    issued, expires, starts = numbers
    if expires < now - _CLOCKS_DIFFER or issued < now - LOGIN_SECONDS or max(issued, starts) > now + _CLOCKS_DIFFER:
        raise Refused("time")


def _launch(platform: Platform, claims: dict[str, Any]) -> Launch:
    deployment, kind = text_at(claims, f"{CLAIM}deployment_id"), text_at(claims, f"{CLAIM}message_type")
    if not deployment or (platform.deployments and deployment not in platform.deployments):
        raise Refused("deployment")
    member, settings = launched_member(claims), claims.get(_DEEP_LINKING) if kind == "LtiDeepLinkingRequest" else None
    is_link = kind == "LtiResourceLinkRequest" and text_at(claims, f"{CLAIM}resource_link", "id")
    is_choice = platform.owns(text_at(settings, "deep_link_return_url"))
    if not (claims.get(f"{CLAIM}version") == "1.3.0" and member.user_id and (is_link or is_choice)):
        raise Refused("malformed")
    if not (context := text_at(claims, f"{CLAIM}context", "id")):
        raise Refused("course")
    course = LmsCourse(
        platform.issuer,
        platform.client_id,
        deployment,
        context,
        title=text_at(claims, f"{CLAIM}context", "title")[:255],
        product=text_at(claims, f"{CLAIM}tool_platform", "product_family_code").lower(),
        members_url=text_at(claims, _MEMBERS, "context_memberships_url"),
        line_items_url=text_at(claims, _GRADES, "lineitems"),
        scopes=tuple(texts_at(claims, _GRADES, "scope")),
    )
    assignment = text_at(claims, f"{CLAIM}custom", "assignment")
    return Launch(platform, course, member, assignment, text_at(claims, _GRADES, "lineitem"), settings)
