"""This site as an LTI tool: its key, its address and the platforms that it is registered with.

They are kept in the course's `.lti/`, apart from the gradebook, so they outlive a term and no backup holds them.
"""

from __future__ import annotations

import contextlib
import fcntl
import functools
import hashlib
import os
import re
import secrets
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from joserfc import jwt
from joserfc.jwk import RSAKey

from autograder.gradebook.database import make_folder
from autograder.kit.errors import UserError, shorten
from autograder.kit.student.submit import is_plain_loopback

FOLDER = ".lti"
INVITATION_DAYS = 7
# Strict, so that a browser, our client and a content security policy all read the same host in it.
_ADDRESS = re.compile(r"(https?)://([a-z0-9.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?(?:[/?][^\s\\]*)?", re.I | re.A)


def origin_of(url: str) -> str:
    """Return an address's scheme, host and port, or nothing unless it is https or loopback."""
    if not (parts := _ADDRESS.fullmatch(url)) or not url.isprintable():
        return ""
    scheme, host, port = parts[1].lower(), parts[2].lower(), parts[3]
    origin = f"{scheme}://{host}" + (f":{port}" if port and (scheme, port) != ("https", "443") else "")
    return origin if scheme == "https" or host == "[::1]" or ("[" not in host and is_plain_loopback(origin)) else ""


def require_origin(url: str, what: str) -> str:
    if not (origin := origin_of(url)):
        raise UserError(f"{what} must be an address that starts with https://, and `{shorten(url, 100)}` is not.")
    return origin


class Platform(msgspec.Struct, frozen=True):
    """One registration. An issuer can stand for many institutions, so it is known by issuer and client id."""

    issuer: str
    client_id: str
    # The origins at which people use the LMS. Only these may frame a page of ours.
    sites: tuple[str, ...]
    login_url: str
    token_url: str
    keys_url: str
    # The audience of a request for a token, if that is not `token_url`.
    audience: str = ""
    # With none, staff accept a deployment when they connect a course.
    deployments: tuple[str, ...] = ()

    def owns(self, url: str) -> bool:
        """Return whether the address is on one of this platform's hosts."""
        own = (*self.sites, self.login_url, self.token_url, self.keys_url)
        return origin_of(url) in set(map(origin_of, own)) - {""}


class _Invitation(msgspec.Struct, frozen=True):
    site: str
    expires: float


class _Settings(msgspec.Struct):
    url: str = ""
    platforms: list[Platform] = []
    # By the SHA-256 of the secret in their address.
    invitations: dict[str, _Invitation] = {}


class Tool:
    def __init__(self, root: Path) -> None:
        self._folder = root / FOLDER

    @property
    def url(self) -> str:
        """The site's address as the platforms know it, or nothing before the first registration."""
        return self._read().url

    def platforms(self) -> list[Platform]:
        return self._read().platforms

    def platform(self, issuer: str, client_id: str = "") -> Platform | None:
        """Return a registration. A login may leave the client id out, which does if the issuer has only one."""
        found = [p for p in self.platforms() if p.issuer == issuer and client_id in ("", p.client_id)]
        return found[0] if len(found) == 1 else None

    def set_up(self, url: str) -> None:
        """Note the site's address."""
        if not url:
            raise UserError("Give the server's address with --url, such as https://grader.example.edu")
        origin = require_origin(url, "The server's address")
        if origin_of(url) != url.rstrip("/").lower().removesuffix(":443"):
            raise UserError("The server's address has no path: https://grader.example.edu")
        with self._changing() as settings:
            if settings.platforms and settings.url != origin:
                raise UserError(
                    f"The LMS knows this site as {settings.url}. To move it, remove the registration first."
                )
            settings.url = origin

    def register(self, platform: Platform) -> None:
        """Store a registration, in place of any with its issuer and client id."""
        if not (platform.issuer and platform.client_id and platform.sites):
            raise UserError("A registration needs the LMS's address, its issuer and a client id.")
        for url in (*platform.sites, platform.login_url, platform.token_url, platform.keys_url):
            require_origin(url, "Each of the LMS's addresses")
        with self._changing() as settings:
            name = platform.issuer, platform.client_id
            settings.platforms = [*(p for p in settings.platforms if (p.issuer, p.client_id) != name), platform]

    def remove(self, platform: Platform) -> None:
        with self._changing() as settings:
            settings.platforms = [other for other in settings.platforms if other != platform]

    def sites(self) -> list[str]:
        """Return the origins of the LMSs that are registered or invited."""
        settings = self._read()
        invited = (invitation.site for invitation in settings.invitations.values())
        return sorted({*invited, *(site for platform in settings.platforms for site in platform.sites)})

    def invite(self, url: str, site: str) -> str:
        """Return a new address with which the LMS at `site` can register the server at `url`, once."""
        secret, expires = secrets.token_urlsafe(32), time.time() + INVITATION_DAYS * 86400
        invitation = _Invitation(require_origin(site, "The LMS's address"), expires)
        self.set_up(url)
        with self._changing() as settings:
            settings.invitations = {name: i for name, i in settings.invitations.items() if i.expires > time.time()}
            settings.invitations[_hashed(secret)] = invitation
        return f"{settings.url}/lti/register?invitation={secret}"

    def invited(self, secret: str) -> str:
        """Return the origin of the LMS that an invitation is for, or nothing if it is used or has expired."""
        invitation = self._read().invitations.get(_hashed(secret))
        return invitation.site if invitation and invitation.expires > time.time() else ""

    def end_invitation(self, secret: str) -> None:
        with self._changing() as settings:
            settings.invitations.pop(_hashed(secret), None)

    def key_set(self) -> dict[str, Any]:
        """Return the public key, as a JSON Web Key Set."""
        key = self._key()
        return {"keys": [{**key.as_dict(private=False), "kid": key.thumbprint(), "alg": "RS256", "use": "sig"}]}

    def sign(self, claims: dict[str, Any]) -> str:
        """Return a token with these claims that holds for five minutes."""
        key, now = self._key(), int(time.time())
        # Moodle refuses a token that was issued even a second ahead of its own clock.
        times = {"iat": now - 30, "exp": now + 300}
        return jwt.encode({"alg": "RS256", "kid": key.thumbprint()}, claims | times, key)

    def _key(self) -> RSAKey:
        """Return the key. It is made at first use, as some platforms ask for it before they give a client id."""
        if not (path := self._folder / "key.pem").exists():
            with self._changing():
                if not path.exists():
                    self._write(path.name, RSAKey.generate_key(2048).as_pem(private=True))
        return _parsed_key(path.read_bytes())

    def _read(self) -> _Settings:
        path = self._folder / "tool.json"
        try:
            return msgspec.json.decode(path.read_bytes(), type=_Settings) if path.exists() else _Settings()
        except msgspec.DecodeError as error:
            raise UserError(f"{FOLDER}/tool.json is damaged: {error}.") from None

    @contextlib.contextmanager
    def _changing(self) -> Iterator[_Settings]:
        make_folder(self._folder)
        with (self._folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield (settings := self._read())
            self._write("tool.json", msgspec.json.format(msgspec.json.encode(settings)))

    def _write(self, name: str, content: bytes) -> None:
        partial = self._folder / f"{name}.partial"
        partial.touch(0o600)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self._folder / name)


@functools.lru_cache(maxsize=4)
def _parsed_key(pem: bytes) -> RSAKey:
    return RSAKey.import_key(pem)


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
