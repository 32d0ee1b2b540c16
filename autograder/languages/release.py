"""What students were given to start from."""

from __future__ import annotations

from dataclasses import dataclass

from autograder.kit.files import digest_of


@dataclass(frozen=True)
class Release:
    """One version of an assignment's starter. The gradebook keeps every version."""

    starter: dict[str, bytes]
    # The file of the starter that is loaded.
    entry: str

    @property
    def id(self) -> str:
        return digest_of(self.starter)[:16]
