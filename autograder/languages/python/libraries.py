"""Which libraries the fork server should import before it forks."""

from __future__ import annotations

import re

# Slow to import, and safe to fork once imported. Naming one to the fork server gives nothing away.
_WORTH_PRELOADING = ("torch", "scipy", "pandas", "sklearn", "matplotlib", "IPython")
_SLOW_PARTS = {"matplotlib": "matplotlib.pyplot", "IPython": "IPython.display"}


def libraries_for(code: str) -> tuple[str, ...]:
    """Return what the fork server should import for this code."""
    imported = set(re.findall(r"^[ \t]*+(?:import|from) +(\w+)", code, re.MULTILINE))
    imported |= {"matplotlib"} if "pylab" in imported or "%pylab" in code else set()
    found = [_SLOW_PARTS.get(name, name) for name in _WORTH_PRELOADING if name in imported]
    # The first use of an optimiser imports this, which takes seconds.
    return (*found, "torch._dynamo") if "torch" in found and re.search(r"\boptim\b", code) else tuple(found)
