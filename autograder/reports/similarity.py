"""Ranks submissions by how much uncommon code they share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from autograder.languages.runtime import Runtime, runtime_of_listed
from autograder.reports.fingerprint import Hashes, fingerprint, statement_shapes
from autograder.reports.listing import as_one_text

LOWEST_SCORE = 0.3
# Added to the size of each submission, in passages, so that two equal one-liners score little.
_BENEFIT_OF_DOUBT = 15
# Whoever comes this near to a pair's own score is listed with that pair.
_NEARLY = 0.7
# In a tiny class, "most of the class" could be one student and two friends.
_FEWEST_FOR_COMMON = 5


@dataclass(frozen=True)
class Match:
    """Two students, the lines that they share, and `others` whose code is about as close to either."""

    left: str
    right: str
    score: float
    left_lines: frozenset[int]
    right_lines: frozenset[int]
    others: tuple[str, ...]

    @property
    def students(self) -> tuple[str, ...]:
        return (self.left, self.right, *self.others)


@dataclass(frozen=True)
class Comparison:
    matches: list[Match]
    # How many students reach `LOWEST_SCORE` but are in none of `matches`, because of the limit.
    unlisted: int
    # Whatever their score, so that a ring shows even if it is most of the class. Largest first.
    identical: list[list[str]]
    too_short: list[str]


def compare_by_language(listings: Mapping[str, Mapping[str, str]], starters: Sequence[tuple[str, str]]) -> Comparison:
    """Return the comparison of each student's files with those in the same language. A starter is a name and a text."""
    groups: dict[Runtime, dict[str, str]] = {}
    for student, listing in listings.items():
        groups.setdefault(runtime_of_listed(next(iter(listing))), {})[student] = as_one_text(listing)
    each = [
        compare(sources, "\n".join(text for name, text in starters if runtime_of_listed(name) is runtime), runtime)
        for runtime, sources in groups.items()
    ]
    return Comparison(
        sorted((match for one in each for match in one.matches), key=lambda match: -match.score),
        sum(one.unlisted for one in each),
        sorted((group for one in each for group in one.identical), key=len, reverse=True),
        sorted(student for one in each for student in one.too_short),
    )


def compare(sources: Mapping[str, str], starter: str, runtime: Runtime, limit: int = 50) -> Comparison:
    given = statement_shapes(runtime.bodies(starter))
    of_text = {text: fingerprint(runtime.bodies(text), given) for text in set(sources.values())}
    prints = {student: of_text[sources[student]] for student in sorted(sources)}
    by_code: dict[bytes, list[str]] = {}
    for student, found in prints.items():
        by_code.setdefault(np.unique(found.hashes).tobytes(), []).append(student)
    too_short = by_code.pop(b"", [])
    if not by_code:
        return Comparison([], 0, [], too_short)
    authors = list(by_code.values())
    index = _Index([np.frombuffer(code, np.uint64) for code in by_code], [len(group) for group in authors])

    closest = [index.closest(version) for version in range(len(authors))]
    waiting = np.array([score >= LOWEST_SCORE for score, _ in closest])
    matches: list[Match] = []
    for version in sorted(range(len(authors)), key=lambda version: -closest[version][0]):
        if not waiting[version] or len(matches) == limit:
            continue
        score, partner = closest[version]
        nearness = np.maximum(index.scores(version), index.scores(partner))
        members = [version, partner, *np.flatnonzero(waiting & (nearness >= max(_NEARLY * score, LOWEST_SCORE)))]
        waiting[members] = False
        left, right = authors[version][0], authors[partner][1 if partner == version else 0]
        others = tuple(sorted({student for member in members for student in authors[member]} - {left, right}))
        shared = index.shared(version, partner)
        matches.append(Match(left, right, score, prints[left].lines_of(shared), prints[right].lines_of(shared), others))
    unlisted = sum(len(group) for group, waits in zip(authors, waiting) if waits)
    same: dict[object, list[str]] = {}
    for version, group in enumerate(authors):
        for student in group:
            same.setdefault((version, prints[student].short_bodies), []).append(student)
    identical = sorted((group for group in same.values() if len(group) > 1), key=len, reverse=True)
    return Comparison(matches, unlisted, identical, too_short)


class _Index:
    """Which versions hold each passage. Identical submissions are one version, lest copies make their code common."""

    def __init__(self, versions: Sequence[Hashes], copies: Sequence[int]) -> None:
        lengths = [len(hashes) for hashes in versions]
        owners = np.repeat(np.arange(len(versions)), lengths)
        self._hashes, passages, self._counts = np.unique(
            np.concatenate(versions), return_inverse=True, return_counts=True
        )
        self._copies = copies
        self._passages = np.split(passages, np.cumsum(lengths)[:-1])
        self._holders = owners[np.argsort(passages, kind="stable")]
        self._first_holder = np.cumsum(self._counts) - self._counts
        self._weights = 1 - np.log(np.maximum(self._counts - 1, 1)) / np.log(len(versions) + 1)
        students = np.bincount(passages, np.array(copies)[owners])
        self._weights[(students > sum(copies) / 2) & (students >= _FEWEST_FOR_COMMON)] = 0
        self._sizes = np.bincount(owners, self._weights[passages])

    def scores(self, version: int) -> NDArray[np.float64]:
        """Against every version. The shared weight is divided by the smaller size, so padding hides nothing."""
        passages = self._telling(self._passages[version])
        counts = self._counts[passages]
        places = np.repeat(self._first_holder[passages] - (np.cumsum(counts) - counts), counts)
        holders = self._holders[places + np.arange(len(places))]
        shared = np.bincount(holders, np.repeat(self._weights[passages], counts), len(self._sizes))
        if self._copies[version] == 1:
            shared[version] = 0
        scores: NDArray[np.float64] = shared / (np.minimum(self._sizes, self._sizes[version]) + _BENEFIT_OF_DOUBT)
        return scores

    def closest(self, version: int) -> tuple[float, int]:
        """A version that several students handed in is closest to itself."""
        scores = self.scores(version)
        partner = version if self._copies[version] > 1 else int(scores.argmax())
        return float(scores[partner]), partner

    def shared(self, one: int, other: int) -> Hashes:
        return self._hashes[self._telling(np.intersect1d(self._passages[one], self._passages[other]))]

    def _telling(self, passages: NDArray[np.intp]) -> NDArray[np.intp]:
        return passages[np.flatnonzero(self._weights[passages])]
