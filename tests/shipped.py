"""The repository's own course, released afresh, since git keeps only a part of each bundle."""

import atexit
import functools
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).parents[1]


@functools.cache
def released_course(*assignments):
    """Return a copy of the course in which these assignments, or all, have been released."""
    root = Path(tempfile.mkdtemp(prefix="shipped-"))
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    shutil.copytree(REPOSITORY / "solutions", root / "solutions")
    for name in ("course.yml", ".gitignore"):
        shutil.copy(REPOSITORY / name, root)
    command = [sys.executable, "-m", "autograder", "release", *assignments]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return root
