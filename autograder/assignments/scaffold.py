"""`init`: a new course with one small example."""

from __future__ import annotations

import secrets
from pathlib import Path

from autograder.kit.errors import UserError
from autograder.kit.files import read_tree, write_tree


def start_course(folder: Path) -> None:
    files = read_tree(Path(__file__).parent / "templates" / "course")
    files[".gitignore"] = files.pop("gitignore")
    files["course.yml"] = files["course.yml"].replace(b"SEED", b"%d" % secrets.randbits(62))
    # A new repository often has these two already.
    if (folder / "README.md").exists():
        del files["README.md"]
    if taken := [name for name in files if name != ".gitignore" and (folder / name).exists()]:
        raise UserError(f"{folder / taken[0]} exists already, so nothing was written. Choose a new folder.")
    if (folder / ".gitignore").exists():
        theirs = (folder / ".gitignore").read_bytes().splitlines()
        ours = [line for line in files[".gitignore"].splitlines() if line not in theirs]
        files[".gitignore"] = b"".join(line + b"\n" for line in [*theirs, *ours])
    write_tree(folder, files)
