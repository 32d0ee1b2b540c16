"""Makes the global random generators in a check repeat, so that the whole class gets the same inputs."""

from __future__ import annotations

import hashlib
import random
import sys

import numpy as np


def seed_globals(seed: int) -> None:
    """Seed `random`, numpy and torch in this process, and every numpy Generator that is made without a seed."""
    source = random.Random(seed)
    random.seed(source.getrandbits(128))
    np.random.seed(source.getrandbits(32))
    vars(np.random.bit_generator)["randbits"] = source.getrandbits
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(source.getrandbits(63))


def program_seed(seed: int) -> int:
    """Return the seed that the work gets in a check. It does not lead back to the check's own."""
    return int.from_bytes(hashlib.sha256(b"%d" % seed).digest()[:4], "big")
