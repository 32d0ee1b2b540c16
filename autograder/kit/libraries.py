"""Which libraries a process should import before it loads any work, so that a fork server pays for them once."""

from __future__ import annotations

import functools
import re

# Slow to import, and safe to fork once imported. Naming one to the fork server gives nothing away.
# Each comes with those that it imports anyway, so that few sets need a server of their own.
_SLOW = {
    "torch": (),
    "scipy": (),
    "pandas": (),
    "sklearn": ("scipy", "pandas"),
    "statsmodels": ("scipy", "pandas"),
    "matplotlib": (),
    "seaborn": ("scipy", "pandas", "matplotlib"),
    "IPython": (),
    "autograder.kit.untrusted.shell": (),
}
_SLOW_PARTS = {"matplotlib": "matplotlib.pyplot", "IPython": "IPython.display", "statsmodels": "statsmodels.api"}
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*(?:import|from) +([\w.]+)((?: +as +\w+)?(?: *, *[\w.]+(?: +as +\w+)?)*)", re.MULTILINE
)
# A library that a check loads as it runs has missed that check's seeding, but only for a worker's first student.
_IMPORT_CALL = re.compile(r"""\b(?:importorskip|import_module|__import__)\(\s*["']([\w.]+)""")
# A fork server imports these too, since most who use the library need one of them.
USUAL_PARTS = {
    "scipy": ("special", "linalg", "optimize", "stats"),
    "sklearn": ("metrics", "linear_model", "model_selection", "preprocessing"),
}


@functools.lru_cache(maxsize=4)  # Each run of a script asks again.
def libraries_for(code: str) -> tuple[str, ...]:
    """Return what to import for this code, in a fixed order."""
    named = {name for found in _IMPORT.findall(code) for name in re.findall(r"[\w.]+", " ".join(found))}
    named |= set(_IMPORT_CALL.findall(code))
    named |= {name.partition(".")[0] for name in named}
    named |= {"matplotlib"} if "pylab" in named or "%pylab" in code else set()
    named |= {other for name in named for other in _SLOW.get(name, ())}
    found = [_SLOW_PARTS.get(name, name) for name in _SLOW if name in named]
    # The first use of an optimiser imports this, which takes seconds.
    return (*found, "torch._dynamo") if "torch" in found and re.search(r"\boptim\b", code) else tuple(found)
