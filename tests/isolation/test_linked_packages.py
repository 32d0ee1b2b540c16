"""Packages outside site-packages can be imported by confined code, and a course beside them cannot be read."""

import json
import os
import site
import subprocess
import sys
import venv

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

PACKAGES = {
    "project/src/loose.py": "loose",
    "project/src/space/inner/__init__.py": "space.inner",
    "course/courselib/__init__.py": "courselib",
    "mapped/code/__init__.py": "renamed",
}
SECRETS = [
    "course/course.yml",
    "course/answers.py",
    "course/solutions/__init__.py",
    "course/solutions/hw/hw.py",
    "course/tests/__init__.py",
    "project/src/.env",
    "project/src/teaching/__init__.py",
    "project/src/teaching/spring/course.yml",
    "mapped/notes.txt",
]
# The part of setuptools' finder that matters here.
FINDER = """
import importlib.util, sys
MAPPING = {{"renamed": {place!r}}}
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py") if name in MAPPING else None
sys.meta_path.append(Finder)
"""
WORK = """
import importlib, os
def f(names, paths):
    importlib.invalidate_caches()
    read = []
    for path in paths:
        try:
            os.close(os.open(path, os.O_RDONLY))
            read.append(path)
        except OSError:
            pass
    return [importlib.import_module(name).FILE for name in names], read
"""
RUN = """
import contextlib, json, sys
from autograder.isolation.forker import Forker
from autograder.kit.programs.program import Program
from autograder.kit.protocol import messages, wire
from autograder.kit.work import RunConfig, Work
source, *args = json.load(sys.stdin)
with contextlib.closing(Forker()) as forker, Program(forker, Work.of("work", source), RunConfig()) as program:
    print(json.dumps(program.ask(messages.Call("f", wire.encode((tuple(args), {})))).value))
"""


@pytest.mark.parametrize("kind", ["", pytest.param("user", marks=pytest.mark.slow)], ids=["default", "user"])
def test_packages_are_read_and_the_course_is_not(kind, tmp_path, repository):
    if kind and os.geteuid() != 0:
        pytest.skip("a separate user needs root")
    for name in [*PACKAGES, *SECRETS]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"FILE = {name!r}")
    venv.create(tmp_path / "venv", symlinks=True)
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    linked = [
        *site.getsitepackages(),
        repository,
        *(tmp_path / n for n in ("project/src", "course", "course/solutions/hw")),
    ]
    (packages / "linked.pth").write_text("\n".join([*map(str, linked), "import __editable___mapped_finder"]))
    (packages / "__editable___mapped_finder.py").write_text(FINDER.format(place=str(tmp_path / "mapped/code")))
    secrets = [*(str(tmp_path / name) for name in SECRETS), str(repository / "solutions/attention/attention.py")]
    done = subprocess.run(
        [tmp_path / "venv/bin/python", "-c", RUN],
        input=json.dumps([WORK, list(PACKAGES.values()), secrets]),
        env=os.environ | {"AUTOGRADER_CONFINEMENT": kind, "AUTOGRADER_JAIL": str(tmp_path / "jail") if kind else ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [list(PACKAGES), []]
