"""An upload as it is stored: with its files a Submission, and with the gist of its latest result an Attempt."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from datetime import datetime

import msgspec

from autograder.gradebook.results import Hold
from autograder.kit.files import digest_of
from autograder.submissions.arrival import Arrival


@dataclass(frozen=True)
class Submission:
    assignment: str
    # The key of a student's identity, a group's key, or a label. `People.owner` says whose it is now.
    filed_under: str
    files: dict[str, bytes]
    arrival: Arrival = Arrival()
    # Why the files could not be read, if so.
    problem: Hold | None = None

    @functools.cached_property
    def hash(self) -> str:
        return digest_of(self.files)


class Attempt(msgspec.Struct, frozen=True, gc=False):
    id: int
    filed_under: str
    hash: str
    stored_at: datetime
    arrival: Arrival
    # The rest is as in `Result`, and None while the attempt waits to be graded.
    result_id: int | None = None
    status: str | None = None
    score: float | None = None
    max_score: float | None = None
    # How many of its checks a person marks.
    by_hand: int | None = None
    checks_hash: str | None = None
    digest: str | None = None
    work_hash: str | None = None
    is_blank: bool | None = None
    our_fault: bool | None = None
    # Among its owner's attempts, from one. A Book gives it.
    number: int = 0

    def is_graded_by_other(self, checks_hash: str) -> bool:
        """Whether its result is by another version of the checks than this."""
        return bool(self.max_score) and self.checks_hash != checks_hash

    def is_same_work(self, other: Attempt) -> bool:
        return self.hash == other.hash or bool(self.work_hash and self.work_hash == other.work_hash)
