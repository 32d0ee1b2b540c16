"""Finds students by what a person or an LMS calls them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from autograder.people.names import name_words
from autograder.people.roster import Student


class Directory:
    """Each method returns all the ids that fit."""

    def __init__(self, roster: Mapping[str, Student]) -> None:
        self._roster = roster

    def find(self, text: str) -> list[str]:
        return self.by_identifier(text) or self.by_name(text)

    def by_identifier(self, text: str) -> list[str]:
        text = text.strip()
        if text in self._roster:
            return [text]
        return list(self._ids.get(text.casefold()) or self._keys.get(text.casefold(), []))

    def by_name(self, text: str) -> list[str]:
        words = name_words(text)
        return list(self._names.get(" ".join(sorted(words))) or self._run_together.get("".join(words), []))

    @cached_property
    def _ids(self) -> dict[str, list[str]]:
        return self._index(lambda student: [student.id.casefold()])

    @cached_property
    def _keys(self) -> dict[str, list[str]]:
        return self._index(lambda student: map(str.casefold, (student.email, *student.keys)))

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        return self._index(lambda student: [" ".join(sorted(name_words(student.name)))])

    @cached_property
    def _run_together(self) -> dict[str, list[str]]:
        """Canvas writes Ada van Dam as vandamada."""

        def rotations(student: Student) -> list[str]:
            words = name_words(student.name)
            return ["".join(words[start:] + words[:start]) for start in range(len(words))]

        return self._index(rotations)

    def _index(self, texts_of: Callable[[Student], Iterable[str]]) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for student in self._roster.values():
            for text in set(texts_of(student)) - {""}:
                index.setdefault(text, []).append(student.id)
        return index
