"""A check's temporary files, of which the student's process has a copy. Each side reads and writes only its own."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Optional

# For each temporary file or folder, by its place in the list and the path inside it: the bytes, or None for a folder.
Contents = dict[tuple[int, str], Optional[bytes]]


def read(roots: Sequence[str]) -> Contents:
    contents: Contents = {}
    for place, root in enumerate(map(Path, roots)):
        for path in [root, *root.rglob("*")] if root.is_dir() else [root]:
            if not path.is_symlink() and (path.is_dir() or path.is_file()):
                contents[place, path.relative_to(root).as_posix()] = None if path.is_dir() else path.read_bytes()
    return contents


def write(roots: Sequence[str], old: Contents, new: Any) -> None:
    """Turn the contents `old` into `new`, which may be hostile. Raises ValueError or OSError if it cannot be."""
    if type(new) is not dict or not all(_is_entry(key, content, len(roots)) for key, content in new.items()):
        raise ValueError("not the contents of temporary files")
    for place, name in old:
        path = Path(roots[place], name)
        if (place, name) not in new or (old[place, name] is None) != (new[place, name] is None):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    for (place, name), content in sorted(new.items(), key=lambda entry: entry[0]):
        path, root = Path(roots[place], name), os.path.realpath(roots[place])
        if os.path.commonpath([root, os.path.realpath(path)]) != root:
            raise ValueError("outside its folder")
        if content is None:
            path.mkdir(parents=True, exist_ok=True)
        elif old.get((place, name)) != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _is_entry(key: Any, content: Any, roots: int) -> bool:
    is_key = type(key) is tuple and list(map(type, key)) == [int, str] and 0 <= key[0] < roots
    return is_key and len(key[1]) < 1000 and (content is None or type(content) is bytes)


def moved(value: Any, old: Sequence[str], new: Sequence[str], depth: int = 0) -> Any:
    """Return the value with each path inside one of the old places as the same path inside the new one."""
    if type(value) is str or isinstance(value, os.PathLike):
        text = os.fspath(value)
        for before, after in zip(old, new):
            if isinstance(text, str) and before in text:
                return type(value)(text.replace(before, after))  # type: ignore[call-arg]
    elif type(value) in (list, tuple, dict) and depth < 4:
        items = list(value.values() if type(value) is dict else value)
        others = [moved(item, old, new, depth + 1) for item in items]
        if any(other is not item for other, item in zip(others, items)):
            return dict(zip(value, others)) if type(value) is dict else type(value)(others)
    return value
