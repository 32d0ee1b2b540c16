"""The zip from which Gradescope builds an autograder: its two scripts, this engine and one assignment."""

from __future__ import annotations

import importlib.metadata
import json
import re
import sys
from pathlib import Path

import yaml

from autograder.assignments.excerpt import imported_packages
from autograder.course.model import Course
from autograder.grading.solution import Solution
from autograder.kit.files import read_tree, zip_bytes

_ENGINE = Path(__file__).parents[2]
_DISTRIBUTION = "course-autograder"
_FOR_READERS = re.compile(r"README\.md|explore\.py|figures/.*")


def autograder_zip(course: Course, solution: Solution, memory_mb: int, minutes: float) -> bytes:
    # A checkout on Windows may have line ends that bash cannot read.
    scripts = read_tree(_ENGINE / "integrations/gradescope/templates")
    files = {name: script.replace(b"\r\n", b"\n") for name, script in scripts.items()}
    files |= {f"engine/autograder/{name}": content for name, content in read_tree(_ENGINE).items()}
    graded_on = {name: content for name, content in solution.files.items() if not _FOR_READERS.fullmatch(name)}
    graded_on |= solution.work.collected
    files |= {f"course/solutions/{solution.stem}/{name}": content for name, content in graded_on.items()}
    keys = {"id", "title", "limits", "forbid", "require", "questions", "files", "given", "collect", "follow_through"}
    assignment = solution.assignment.model_dump(mode="json", include=keys) | {"id": solution.stem}
    packages = [name for version in solution.versions for name in version.runtime.debian_packages(version.work)]
    texts = {
        "debian-packages": "".join(f"{name}\n" for name in packages),
        "course/course.yml": yaml.safe_dump(
            {"title": course.title, "seed": solution.seed, "assignments": [assignment]}
        ),
        "container.json": json.dumps({"memory_mb": memory_mb, "minutes": minutes}),
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}\n",
        "requirements.txt": "".join(f"{line}\n" for line in _requirements(solution, graded_on)),
    }
    return zip_bytes(files | {name: text.encode() for name, text in texts.items()})


def _requirements(solution: Solution, files: dict[str, bytes]) -> list[str]:
    """What the engine and the assignment need, at the versions with which the checks were just proved."""
    modules = [name for name in files if name.endswith(".py") and not name.startswith(("data/", "starter/"))]
    ours = {"autograder", *(part.removesuffix(".py") for name in files for part in name.split("/"))}
    packages = set().union(*(imported_packages(solution.text(name)) for name in modules))
    distributions = importlib.metadata.packages_distributions()
    lines = [min(distributions.get(package, [package])) for package in packages - ours - sys.stdlib_module_names]
    lines += [line for line in importlib.metadata.requires(_DISTRIBUTION) or [] if "extra ==" not in line]
    return sorted({*map(_pinned, lines), *solution.assignment.requirements})


def _pinned(requirement: str) -> str:
    name = re.split(r"[^\w.-]", requirement)[0].lower()
    try:
        return f"{name}=={importlib.metadata.version(name).partition('+')[0]}"
    except importlib.metadata.PackageNotFoundError:  # It is for Linux, and this is not.
        return requirement
