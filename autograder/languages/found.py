"""What is looked for in an upload and what is found there, in any language."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from autograder.kit.files import decode_source, decode_text, digest_of
from autograder.kit.work import Work, is_tool_file
from autograder.languages.pictures import is_picture
from autograder.languages.release import Release
from autograder.languages.unusable import Unusable

# Files that only a person can read. Any other file that is not text, such as an archive, may hold code.
_DOCUMENT = re.compile(r"\.(pdf|docx?|odt|pages|pptx?|xlsx?|png|jpe?g|gif|heic)$", re.IGNORECASE)
_LONGEST_TEXT = 2**20


@dataclass(frozen=True)
class Wanted:
    """What an assignment's work is recognised by."""

    # The name that the work is loaded under today. An older release may have another.
    entry: str
    # Oldest first.
    releases: Sequence[Release]
    # What the checks ask for, since a starter need not show all that students must define.
    asked: tuple[str, ...] = ()
    # Whether the checks run the entry as a program, which need define nothing.
    is_script: bool = False
    # What the checks ask for in each file of `Work.written`.
    written: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # The assignment's `files`, `given` and `collect`.
    patterns: tuple[str, ...] = ()
    given: Mapping[str, bytes] = field(default_factory=dict)
    collect: tuple[str, ...] = ()
    # The files of checks, which students may hand back.
    checks: tuple[str, ...] = ()
    # The ids of the course's other assignments.
    others: tuple[str, ...] = ()


@dataclass(frozen=True)
class Found:
    """The work in an upload."""

    # The entry's name in the upload.
    file: str
    work: Work
    # The release that the work is most like.
    release: Release
    # The entry as the student left it: no release has a part in it.
    own_text: str
    # The same without the numbers of a notebook's cells.
    own_code: str
    # Whether it has code of the student's own for this assignment.
    is_started: bool
    # Whether its code is all for something else.
    is_foreign: bool
    # The name in the upload of each file of the work that came from there, collected ones included.
    origins: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def beside(self) -> dict[str, bytes]:
        """The student's files other than the entry, however they were saved."""
        work = self.work
        own = {name: normalised(data) for name, data in work.files.items() if name not in (work.entry, *work.given)}
        return own | {f"/{name}": data for name, data in work.collected.items()}


@dataclass(frozen=True)
class Writing:
    """The words in an upload that no release put there."""

    # What stands in each place for an answer, by the question's id in capitals.
    answers: dict[str, str] = field(default_factory=dict)
    # Comments and other text among the work's code.
    remarks: tuple[str, ...] = ()
    # Text that the listing does not show: Markdown cells and other files.
    prose: tuple[str, ...] = ()
    # Files that are not text, by name.
    attachments: dict[str, bytes] = field(default_factory=dict)
    # What was pasted into a notebook as a picture.
    pasted: tuple[bytes, ...] = ()
    # The entry's own code without the places for answers, if it has any.
    code: str | None = None
    # The plots that a notebook saved under the student's cells, and under those that are as released.
    plots: tuple[bytes, ...] = ()
    given_plots: tuple[bytes, ...] = ()

    @property
    def pictures(self) -> list[bytes]:
        return [*self.pasted, *filter(is_picture, self.attachments.values())]

    @property
    def all_pictures(self) -> list[bytes]:
        return [*self.pictures, *self.plots, *self.given_plots]


def work_hash(found: Found, writing: Writing) -> str:
    """Return a hash that is equal for the same work, however it was named, packed or saved."""
    words = [*(tidy(text).encode() for text in writing.prose), *writing.attachments.values(), *writing.pasted]
    return digest_of({**found.beside, "": tidy(found.own_code).encode(), "/": digest_of_contents(words).encode()})


def is_blank(found: Found, writing: Writing) -> bool:
    """Return whether an upload has no code for this assignment and nothing that may be a written answer."""
    # The comments of a file that was written for something else are no answers.
    remarks = () if found.is_foreign else writing.remarks
    return not (found.is_started or any(writing.answers.values()) or remarks or writing.prose or writing.attachments)


def digest_of_contents(contents: Iterable[bytes]) -> str:
    """Return one hash for some files, whatever their names, order and number of copies."""
    return digest_of({hashlib.sha256(content).hexdigest(): b"" for content in contents})


def tidy(text: str) -> str:
    """Return the text without blank lines and without spaces at the ends of lines."""
    return "\n".join(filter(None, map(str.rstrip, text.split("\n"))))


def text_of(name: str, content: bytes) -> str | None:
    """Return the text of a file, or None if it is a document, very long or not text."""
    is_text = len(content) <= _LONGEST_TEXT and not is_document(name, content)
    return (decode_source if name.endswith(".py") else decode_text)(content) if is_text else None


def normalised(content: bytes) -> bytes:
    """Return a text file in UTF-8 with Unix line ends, and any other file as it is."""
    text = text_of("", content)
    return content if text is None else text.encode()


def is_document(name: str, content: bytes) -> bool:
    """Return whether this is a PDF, an office file or a picture."""
    return bool(_DOCUMENT.search(name)) or content.startswith(b"%PDF")


def without_work(files: dict[str, bytes], entry: str, names: Iterable[str]) -> Unusable:
    """Return why an upload with no gradable file is unusable. `names` are words that any work would hold."""
    words = set(names)

    def may_be_work(name: str, content: bytes) -> bool:
        if is_document(name, content) or is_tool_file(name.rpartition("/")[2]):
            return False
        text = text_of(name, content)
        return text is None or not words.isdisjoint(re.findall(r"\w+", text))

    if doubtful := [name for name, content in files.items() if may_be_work(name, content)]:
        return Unusable("other_format", entry=entry, files=doubtful)
    return Unusable("no_work", entry=entry, files=list(files)) if files else Unusable("empty")
