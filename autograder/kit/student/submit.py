"""Sends a packed file to the course's server, for `python handin.py --submit`."""

from __future__ import annotations

import contextlib
import getpass
import json
import os
import time
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

from autograder.kit.errors import UserError, printable

_PATIENCE_SECONDS = 20


def is_plain_loopback(url: str) -> bool:
    """The only place where plain HTTP is safe."""
    parts = urllib.parse.urlsplit(url)
    return parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost", "::1")


class _TurnedBack(UserError):
    """The server takes the file only if the student confirms it."""


def _agrees(question: str) -> bool:
    try:
        return input(question).strip().lower() in ("y", "yes")
    except EOFError:
        return False


class Submitter:
    def __init__(self, assignment: str) -> None:
        # Not an argument, which would stay in the shell's history.
        link = os.environ.get("AUTOGRADER_LINK") or getpass.getpass("Paste your personal link (it stays invisible): ")
        parts = urllib.parse.urlsplit(link.strip())
        if not (parts.netloc and parts.fragment and parts.fragment.isascii() and parts.path.endswith("/sign-in")):
            raise UserError("That is not your whole personal link. It looks like https://.../sign-in#...")
        if parts.scheme != "https" and not is_plain_loopback(link.strip()):
            raise UserError("That link does not start with https://, so others could read it on the way.")
        self._address, self._token = f"{parts.scheme}://{parts.netloc}/api/assignments/{assignment}", parts.fragment

    def announce(self) -> None:
        """Say what an upload would come to. The server then loads the libraries while the checks run here."""
        with contextlib.suppress(UserError):
            print(printable(self._ask("", timeout=2)["forecast"]))

    def submit(self, packed: Path) -> None:
        address, content = f"?name={packed.name}", packed.read_bytes()
        try:
            receipt = self._ask(f"{address}&confirm=no", content)
        except _TurnedBack as refusal:
            print(f"\n{refusal}")
            if not _agrees("Hand it in anyway? [y/N] "):
                raise UserError("Your attempts stand as they were.") from None
            receipt = self._ask(f"{address}&confirm=yes", content)
        print(printable(f"\nHanded in on {receipt['received']}. SHA-256 {receipt['sha256']}"))
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with contextlib.suppress(UserError, KeyboardInterrupt):  # It is in, whatever happens now.
            while receipt["waiting"] and time.monotonic() < deadline:
                time.sleep(0.3)
                receipt = self._ask(f"/receipts/{receipt['id']}")
        print(printable(receipt["summary"]))

    def _ask(self, rest: str, body: bytes | None = None, timeout: float = 60) -> Any:
        request = urllib.request.Request(self._address + rest, body, {"Content-Type": "application/zip"})
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urllib.request.urlopen(request, timeout=timeout) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            with contextlib.suppress(ValueError, LookupError):
                kind = _TurnedBack if error.code == 409 else UserError
                raise kind(printable(json.load(error)["error"])) from None
            raise UserError(f"The server answered with error {error.code}.") from None
        except (OSError, ValueError) as error:
            raise UserError(f"The server gave no receipt ({getattr(error, 'reason', error)}).") from None
