"""Which packages some R code uses, and which names the installed ones offer."""

from __future__ import annotations

import functools
import os
import re
import subprocess
from difflib import get_close_matches

from autograder.kit.r.installation import installation
from autograder.languages.r.syntax import bare

# The packages whose names every R session has.
ATTACHED = ("base", "stats", "utils", "methods", "graphics", "grDevices")
_LIST = (
    'for (p in commandArgs(TRUE)) cat(p, try(getNamespaceExports(p), TRUE)[requireNamespace(p, quietly = TRUE)], "\\n")'
)
_USE = re.compile(r"""\b(?:library|require) \( ["']?([\w.]+)|\b([A-Za-z][\w.]*) ::""")
_PART_OF_R = "base compiler datasets graphics grDevices grid methods parallel splines stats stats4 tcltk tools utils"


def packages_in(code: str) -> list[str]:
    """Return the packages that the code attaches or names, without those that come with R."""
    return sorted({attached or named for attached, named in _USE.findall(bare(code))} - set(_PART_OF_R.split()))


def exports_of(package: str) -> frozenset[str]:
    """Return the names that a package offers. There are none if it, or R, is not installed."""
    return _exports(ATTACHED if package in ATTACHED else (package,)).get(package, frozenset())


def has_name(name: str) -> bool:
    """Return whether this is an installed package, a name in one as `stats::lm`, or a name that every session has."""
    package, _, own = name.rpartition("::")
    return any(own in exports_of(home) for home in ([package] if package else ATTACHED)) or bool(exports_of(name))


def why_idle(name: str) -> str | None:
    """Return why a rule about this unknown name is a slip. It may be of a package that is not installed here."""
    package, _, own = name.rpartition("::")
    known = sorted(one for home in ([package] if package else ATTACHED) for one in exports_of(home))
    if meant := get_close_matches(own, known, 1, cutoff=0.85):
        return f"does not exist. Perhaps you mean `{name.removesuffix(own)}{meant[0]}`"
    return "does not exist. Check its spelling" if package and known else None


@functools.cache
def _exports(packages: tuple[str, ...]) -> dict[str, frozenset[str]]:
    libraries = found.environment["R_LIBS"].split(os.pathsep) if (found := installation()) else []
    # Most names are of no package, and those need no process.
    if not any(os.path.isdir(os.path.join(library, packages[0])) for library in libraries):
        return {}
    done = subprocess.run(
        ["Rscript", "--no-init-file", "-e", _LIST, *packages], capture_output=True, text=True, check=True
    )
    return {words[0]: frozenset(words[1:]) for line in done.stdout.splitlines() if (words := line.split())}
