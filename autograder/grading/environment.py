"""A hash of all that can change a verdict outside the course: this engine, Python and the installed packages."""

from __future__ import annotations

import functools
import sys
from pathlib import Path

from autograder.kit.files import digest_of, read_tree


@functools.cache
def environment_hash() -> str:
    # The folders' names hold the versions, and reading each package's metadata would take ten times as long.
    packages = sorted({path.name for folder in sys.path if folder for path in Path(folder).glob("*.dist-info")})
    return digest_of({**read_tree(Path(__file__).parents[1]), "": f"{sys.version} {packages}".encode()})
