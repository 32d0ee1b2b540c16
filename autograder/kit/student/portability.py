"""Finds what works on a student's laptop but may not in grading: their own packages and folders, and other programs."""

from __future__ import annotations

import ast
import contextlib
import importlib.metadata
import importlib.util
import os
import re
from collections.abc import Mapping
from pathlib import Path

from autograder.kit.causes import Cause
from autograder.kit.results import Location, Note, by_location
from autograder.kit.statements import Broken, split

_ABSOLUTE_PATH = re.compile(r"(/|~/|[A-Za-z]:[\\/])\w[^\n\0]*")


def only_here(listing: Mapping[str, str], requirements: Path) -> list[Note]:
    """Return a note on the first use of each such thing in the work's files."""
    listed = re.findall(r"(?m)^\w[\w.-]*", requirements.read_text("utf-8", "replace")) if requirements.is_file() else []
    notes: dict[str, Note] = {}
    for file, source in listing.items():
        for node in (node for piece in split(source) if not isinstance(piece, Broken) for node in ast.walk(piece)):
            where = Location(file, getattr(node, "lineno", 1))
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module or ""]
                package = "" if getattr(node, "level", 0) else modules[0].partition(".")[0]
                if "subprocess" in modules:
                    notes.setdefault("subprocess", Note(Cause("needs_processes", {"name": "subprocess"}), where))
                elif package not in notes and _is_unlisted(package, listed):
                    notes[package] = Note(Cause("unlisted_package", {"name": package}), where)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str) and _is_own_path(node.value):
                notes.setdefault(node.value, Note(Cause("own_path"), where))
    return by_location(notes.values())


def _is_unlisted(package: str, listed: list[str]) -> bool:
    try:
        spec = None if package in listed else importlib.util.find_spec(package)
    except (ImportError, ValueError):
        return False
    if not (spec and re.search(r"(site|dist)-packages", spec.origin or "")):
        return False
    for name in listed:  # scikit-learn is imported as sklearn.
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            if any(file.parts[0] in (package, f"{package}.py") for file in importlib.metadata.files(name) or []):
                return False
    return True


def _is_own_path(text: str) -> bool:
    """It exists, or its folder does. So `/api/chat` is none."""
    if not _ABSOLUTE_PATH.fullmatch(text) or text.startswith("/dev/"):
        return False
    path = Path(os.path.expanduser(text))
    return os.path.exists(path) or (len(path.parts) > 2 and os.path.isdir(path.parent))
