"""Remembers proofs, so that `verify` skips what has not changed."""

from __future__ import annotations

import contextlib

import msgspec

from autograder.assignments.proof import Proven
from autograder.course.model import Course
from autograder.grading.environment import environment_hash
from autograder.grading.solution import Solution
from autograder.kit.files import digest_of, write_whole
from autograder.kit.r.installation import stamp


class ProofCache:
    def __init__(self, course: Course, solution: Solution) -> None:
        self._path = course.root / ".autograder" / f"{solution.id}.proof"
        settings = course.model_dump_json(exclude={"assignments"}) + solution.assignment.model_dump_json()
        self._key = digest_of({**solution.files, "": (settings + environment_hash() + stamp()).encode()})

    def load(self) -> Proven | None:
        with contextlib.suppress(OSError, msgspec.DecodeError):
            key, proven = msgspec.msgpack.decode(self._path.read_bytes(), type=tuple[str, Proven])
            if key == self._key:
                return proven
        return None

    def store(self, proven: Proven) -> None:
        with contextlib.suppress(OSError):  # The proof stands without it.
            write_whole(self._path, msgspec.msgpack.encode((self._key, proven)))
            write_whole(self._path.with_name(".gitignore"), b"*\n")
