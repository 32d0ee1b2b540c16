"""Every request that we make of a platform. None goes to an address that is not the platform's."""

from __future__ import annotations

import email.utils
import functools
import re
import secrets
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlencode, urljoin

import httpx
import msgspec

from autograder.integrations.lti.tool import Platform, Tool, origin_of
from autograder.kit.errors import UserError, printable, shorten

Shape = TypeVar("Shape")

SECONDS = 20.0
MOST_BYTES = 20 * 2**20
MOST_PAGES = 1000
_MOST_REDIRECTS = 3
# Moodle puts curly quotes around `next`.
_NEXT = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel\s*=[^\w;,<]*(?:\w+ +)*next\b""", re.I | re.A)


class PlatformError(UserError):
    """A request failed. `status` is 0 if no answer came that could be used."""

    def __init__(self, message: str, status: int = 0, retry_after: float | None = None, body: str = "") -> None:
        super().__init__(message)
        self.status, self.retry_after, self.body = status, retry_after, body

    @property
    def may_pass(self) -> bool:
        """Whether the same request may succeed later."""
        return self.status in (0, 408, 429) or self.status >= 500 or self.retry_after is not None


class ForeignAddress(PlatformError):
    """The address is not the platform's, so nothing was sent to it."""

    @property
    def may_pass(self) -> bool:
        return False


class NoToken(PlatformError):
    """The platform gave no access token, so the request itself was not made."""


@dataclass(frozen=True)
class Answer:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    def read(self, shape: type[Shape]) -> Shape:
        try:
            return msgspec.json.decode(self.body, type=shape)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise PlatformError(f"The answer of {origin_of(self.url)} is not as LTI prescribes: {error}.") from None


def fetch(
    method: str, url: str, is_allowed: Callable[[str], bool], headers: Mapping[str, str], body: bytes | None = None
) -> Answer:
    """Return a successful answer, or raise PlatformError. Every redirect must be allowed too."""
    for _ in range(_MOST_REDIRECTS + 1):
        if not is_allowed(url):
            raise ForeignAddress(f"`{shorten(url.partition('?')[0], 100)}` is not an address of the registered LMS.")
        answer = _exchange(method, url, headers, body)
        keeps_method = answer.status in (307, 308) or (method == "GET" and answer.status in (301, 302, 303))
        if not (keeps_method and "location" in answer.headers):
            break
        url = _resolved(url, answer.headers["location"])
    if answer.status >= 300:
        text = printable(shorten(" ".join(answer.body[:2000].decode(errors="replace").split()), 300))
        message = f"{origin_of(answer.url)} answered {answer.status}{': ' * bool(text)}{text}"
        raise PlatformError(message, answer.status, _seconds(answer.headers.get("retry-after", "")), text)
    return answer


class _Token(msgspec.Struct):
    access_token: str
    expires_in: float | str = 3600


class Client:
    """Calls one platform's services. It keeps each access token for as long as that holds."""

    def __init__(self, tool: Tool, platform: Platform) -> None:
        self.tool, self.platform = tool, platform
        self._tokens: dict[str, tuple[str, float]] = {}

    def request(
        self, method: str, url: str, scope: str, *, accept: str = "", content_type: str = "", json: Any = None
    ) -> Answer:
        """Return a successful answer, or raise PlatformError. It never waits to try again."""
        body = None if json is None else msgspec.json.encode(json)
        headers = {"Accept": accept or "*/*"} | ({"Content-Type": content_type} if content_type else {})

        def attempt() -> Answer:
            return fetch(method, url, self.platform.owns, headers | {"Authorization": self._bearer(scope)}, body)

        was_kept = scope in self._tokens
        try:
            return attempt()
        except PlatformError as error:
            if error.status != 401 or not self._tokens.pop(scope, None) or not was_kept:
                raise
        return attempt()

    def pages(self, url: str, scope: str, accept: str) -> Iterator[Answer]:
        """Yield each page of a list. If this raises, the pages so far are not the whole list."""
        seen: set[str] = set()
        while url not in seen and len(seen) < MOST_PAGES:
            seen.add(url)
            yield (answer := self.request("GET", url, scope, accept=accept))
            if not (following := _NEXT.search(links := answer.headers.get("link", ""))):
                if re.search(r"rel\W+next", links, re.I | re.A):
                    break
                return
            url = _resolved(answer.url, following[1])
        raise PlatformError(f"The list from {origin_of(url)} cannot be followed to its end.")

    def _bearer(self, scope: str) -> str:
        token, expires = self._tokens.get(scope, ("", 0.0))
        if expires <= time.monotonic():
            platform = self.platform
            claims = {"iss": platform.client_id, "sub": platform.client_id, "jti": secrets.token_urlsafe()}
            form = {
                "grant_type": "client_credentials",
                "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
                "client_assertion": self.tool.sign(claims | {"aud": platform.audience or platform.token_url}),
                "scope": scope,
            }
            headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
            try:
                given = fetch("POST", platform.token_url, platform.owns, headers, urlencode(form).encode()).read(_Token)
            except PlatformError as error:
                raise NoToken(f"The LMS gave no access. {error}", error.status, error.retry_after, error.body) from None
            token, seconds = given.access_token, _seconds(str(given.expires_in).partition(".")[0]) or 0
            self._tokens[scope] = token, time.monotonic() + seconds - 60
        return f"Bearer {token}"


def _exchange(method: str, url: str, headers: Mapping[str, str], body: bytes | None) -> Answer:
    # Canvas refuses a request without a User-Agent. An answer that is not compressed cannot outgrow its bound.
    headers = {"User-Agent": "course-autograder (LTI 1.3)", "Accept-Encoding": "identity", **headers}
    origin, deadline, content = origin_of(url), time.monotonic() + 3 * SECONDS, bytearray()
    try:
        with httpx.stream(method, url, headers=headers, content=body, timeout=SECONDS, verify=_trust()) as response:
            for chunk in response.iter_raw():
                content += chunk
                if len(content) > MOST_BYTES or time.monotonic() > deadline:
                    raise PlatformError(f"The answer of {origin} is too long.")
            return Answer(url, response.status_code, response.headers, bytes(content))
    except httpx.TimeoutException:
        raise PlatformError(f"{origin} did not answer in time.") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, OverflowError) as error:
        # A refused header's text would hold the token.
        cause = error if isinstance(error, httpx.NetworkError) else type(error).__name__
        raise PlatformError(f"{origin} could not be reached: {cause}.") from None


@functools.cache
def _trust() -> ssl.SSLContext:
    return ssl.create_default_context()


def _resolved(base: str, url: str) -> str:
    """Return a whole address exactly as it was given, and any other in full."""
    return url if "//" in url.partition("?")[0] else urljoin(base, url)


def _seconds(text: str) -> float | None:
    """Return the wait that a Retry-After header asks for, as a number or a date."""
    if re.fullmatch(r"[0-9]{1,9}", text):
        return float(text)
    try:
        return max(0.0, email.utils.parsedate_to_datetime(text).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
