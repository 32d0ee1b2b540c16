"""Finds the packages that a `.pth` file or an editable install puts outside site-packages, without any course."""

from __future__ import annotations

import re
import site
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder, all_suffixes
from pathlib import Path

_COURSE_FILES = ("course.yml", "nbgrader_config.py")
_COURSE_FOLDERS = {"solutions", "tests", "grades", "source", "submitted", "autograded", "feedback"}
_PLACE = re.compile(r"""^(?!#|import\s)(.+)|addsitedir\(r?['"](.+?)['"]""", re.MULTILINE)


def site_folders() -> list[Path]:
    return [*map(Path, [*site.getsitepackages(), site.getusersitepackages()])]


def linked_packages() -> list[Path]:
    """Return each package's folder or file, and not the project around it, which may hold anything."""
    found = [path for folder in _linked_folders() for path in _importable(folder)]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools maps each name to a folder, or to a file without its suffix.
            for place in getattr(module, "MAPPING", {}).values():
                found += [Path(place + suffix) for suffix in ("", *all_suffixes())]
    ours = Path(__file__).parents[1]
    return sorted({path for path in found if path.exists() and path != ours and not _is_of_a_course(path.resolve())})


class LinkedFinder:
    """Imports the linked packages whose folder confined code may not list."""

    def __init__(self, packages: list[Path]) -> None:
        names = {path.name.partition(".")[0]: str(path.parent) for path in packages}
        self._specs = {name: PathFinder.find_spec(name, [folder]) for name, folder in names.items()}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return self._specs.get(name)


def _linked_folders() -> Iterator[Path]:
    for file in (file for folder in site_folders() for file in folder.glob("*.pth")):
        for line, added in _PLACE.findall(file.read_text("utf-8", "replace")):
            if (folder := file.parent / (added or line).strip()).is_dir():
                yield folder


def _importable(folder: Path) -> Iterator[Path]:
    if any(folder.glob("*.dist-info/RECORD")) and not _is_of_a_course(folder.resolve()):
        yield folder  # Another folder of installed packages.
        return
    # Beside a course's own files, a loose module or a plain folder may be an instructor's answers.
    is_course = _is_course(folder)
    for path in folder.iterdir():
        if not path.name.partition(".")[0].isidentifier():
            continue
        if (path / "__init__.py").is_file() or (
            not is_course and (path.name.endswith(tuple(all_suffixes())) or any(path.glob("*/__init__.py")))
        ):
            yield path


def _is_course(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _COURSE_FILES)


def _is_of_a_course(path: Path) -> bool:
    holds_one = any(any(path.glob(f"{above}{name}")) for above in ("", "*/", "*/*/") for name in _COURSE_FILES)
    return holds_one or any(part.name in _COURSE_FOLDERS and _is_course(part.parent) for part in (path, *path.parents))
