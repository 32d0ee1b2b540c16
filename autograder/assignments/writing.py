"""Puts generated folders in place, all of them or none."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from autograder.kit.errors import UserError
from autograder.kit.files import write_tree, zip_bytes

_SITE_MARK = ".made-by-autograder"


def publish_bundles(folder: Path, bundles: dict[str, dict[str, bytes]]) -> None:
    files: dict[str, bytes] = {}
    for name, bundle in bundles.items():
        inside = {f"{name}/{file}": content for file, content in bundle.items()}
        files |= inside | {f"{name}.zip": zip_bytes(inside)}
    replace_in(folder, files)


def publish_site(folder: Path, files: dict[str, bytes]) -> None:
    if folder.is_dir() and any(folder.iterdir()) and not (folder / _SITE_MARK).exists():
        raise UserError(f"{folder} was not made by `release`, so the site was not written. Move that folder.")
    files = {**files, _SITE_MARK: b""}
    replace_in(folder.parent, {f"{folder.name}/{name}": content for name, content in files.items()})


def replace_in(folder: Path, files: dict[str, bytes]) -> None:
    """Each top-level name in `files` is replaced whole. All is written first; only renames follow."""
    folder.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=".releasing-", dir=folder))
    moves: list[tuple[Path, Path]] = []
    try:
        write_tree(staging / "new", files)
        (staging / "old").mkdir()
        for name in sorted({name.partition("/")[0] for name in files}):
            for source, target in ((folder / name, staging / "old" / name), (staging / "new" / name, folder / name)):
                if source.exists():
                    source.rename(target)
                    moves.append((source, target))
    except BaseException:
        for source, target in reversed(moves):
            target.rename(source)
        shutil.rmtree(staging, ignore_errors=True)
        raise
    shutil.rmtree(staging, ignore_errors=True)
