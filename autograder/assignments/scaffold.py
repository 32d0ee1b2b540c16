"""`init`: a new course with one small example."""

from __future__ import annotations

import importlib.util
import secrets
from pathlib import Path

from autograder.kit.errors import UserError
from autograder.kit.files import read_tree, write_tree

_TEMPLATES = Path(__file__).parent / "templates"


def start_course(folder: Path, example: str | None = None) -> None:
    """Write a course. Its assignment is the named one of `course_examples`, or else `interest`."""
    files = read_tree(_TEMPLATES / "course")
    if example:
        files = {name: content for name, content in files.items() if not name.startswith("solutions/")}
        files |= _example_files(example)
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


def _example_files(example: str) -> dict[str, bytes]:
    if example == "pandas" and not importlib.util.find_spec("pandas"):
        raise UserError("This example needs pandas, so nothing was written. Run `pip install pandas`, and try again.")
    examples = _TEMPLATES / "course_examples"
    (solution,) = (examples / example / "solutions").iterdir()
    readme = (examples / "README.md").read_bytes().replace(b"ID", solution.name.encode())
    return read_tree(examples / example) | {"README.md": readme}
