"""Makes randomness that the work does not seed repeat, so that equal files get equal marks. Runs confined."""

from __future__ import annotations

import os
import random
import sys
from types import ModuleType
from typing import Any

import numpy as np

from autograder.kit.untrusted.imports import AfterImport


class Randomness:
    def __init__(self) -> None:
        """Replace this process's sources of entropy."""
        self._seed = -1
        # Stands in for the system's entropy, from which new generators, `secrets` and `uuid` draw.
        self._entropy = entropy = random.Random(0)
        real_seed = random.Random.seed

        def urandom(size: int, /) -> bytes:
            return entropy.randbytes(size)

        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            real_seed(generator, entropy.getrandbits(128) if a is None else a, version)

        vars(os)["urandom"] = vars(random)["_urandom"] = urandom
        random.Random.seed = seed  # type: ignore[method-assign, assignment]
        random.seed = vars(random)["_inst"].seed
        AfterImport("torch".__eq__, self._seed_torch)

    def start(self) -> None:
        """Call it in the process that the work runs in, before the work is loaded."""
        if sys.platform != "win32":
            os.register_at_fork(after_in_parent=self._entropy.random, after_in_child=self._part_from_parent)
        self.seed(0)

    def seed(self, seed: int) -> None:
        """Seed the global generators. The entropy goes on under the same seed, so that no two ids are equal."""
        if seed != self._seed:
            self._entropy.seed(seed + 2**32)
        self._seed = seed
        random.seed(seed)
        np.random.seed(seed)
        if "torch" in sys.modules:
            self._seed_torch(sys.modules["torch"])

    def _seed_torch(self, torch: ModuleType) -> None:
        torch.default_generator.manual_seed(self._seed)
        vars(torch)["seed"] = vars(torch.random)["seed"] = self._new_torch_seed

    def _new_torch_seed(self) -> int:
        sys.modules["torch"].default_generator.manual_seed(seed := self._entropy.getrandbits(63))
        return seed

    def _part_from_parent(self) -> None:
        self._entropy.seed(self._entropy.getrandbits(128))
        random.seed()
