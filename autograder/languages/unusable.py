"""Why an upload cannot be graded as it is."""

from __future__ import annotations

from typing import Any

from autograder.kit.errors import listed

# The codes that prove that an upload holds no work for this assignment, so that another attempt may count instead.
HOLDS_NO_WORK = frozenset({"no_work", "empty", "empty_file", "no_notebook", "not_in_download", "untouched", "foreign"})
# Staff and students read the same words. The facts are stored, so a code and its facts' names never change.
UNUSABLE_WORDS = {
    # A reason that was stored as a sentence, before reasons had codes.
    "recorded": "{text}",
    "no_work": "There is no {entry}, nor another file or notebook with its functions. It holds: {files}.",
    "untouched": "{file} is as it was given out, with none of the work done.",
    "foreign": "{file} seems to be for another assignment.",
    "empty": "The upload is empty (links are not followed).",
    "empty_file": "{file} is empty.",
    "no_notebook": "There is no {notebooks}.",
    "not_in_download": "Moodle lists work as handed in, but the download has none under this name. "
    "If it is a group's, ask staff to look.",
    "other_format": "There is no {entry}. The work may be in {files}, which cannot be graded in that form.",
    "not_code": "{file} is not Python code.",
    "not_r": "{file} is not R code, or has its code outside R chunks.",
    "not_installed": "{file} is in {language}, which the grader lacks. Staff can install it with `{command}`, "
    "and grade again.",
    "several_works": "More than one file could be the answer: {files}. Keep one.",
    "several_notebooks": "More than one file could be {notebook}: {files}. Keep one.",
    "unknown_notebook": "There is no {notebook}. If {file} is it, rename it, and if not, remove it.",
    "damaged_notebook": "{file} is cut off, damaged or not a notebook.",
    "too_many_cells": "{file} has more than {limit:,} cells.",
    "too_much_code": "{file} holds more than {megabytes} MB of code.",
    "file_too_large": "{file} is larger than {megabytes} MB.",
    "upload_too_large": "The upload is too large: over {megabytes} MB or {limit} files, unpacked.",
    "path_too_long": "A path is over {limit:,} characters long: {start}...",
    "path_climbs": "The zip has a path that climbs out of its folder: {file}",
    "same_name_twice": "The zip holds two different files called {file}.",
    "nested_too_deep": "Zips are nested more than {limit} deep.",
    "corrupt_zip": "{file} is corrupt, or is not a zip.",
    "corrupt_member": "The zip is corrupt: {file} cannot be read.",
    "password": "{file} is protected by a password.",
    "unusual_compression": "{file} is compressed in an unusual way. Unpack the zip, and use its files.",
    "unreadable_file": "{file} cannot be read: {error}.",
    "loose_file": "{name} lies loose in the batch, so it is not known whose it is. Put it in their folder.",
    "unknown_order": "It is not known which attempt is the latest: the date in `{folder}` is not clear. "
    "Download again with Brightspace's language set to English.",
    "unreadable_folder": "A folder cannot be read: {error}.",
}
_MOST_LISTED = 6


class Unusable(Exception):
    """A person must look at this upload. The facts are text, numbers or lists of text."""

    def __init__(self, code: str, /, **facts: Any) -> None:
        super().__init__(code)
        self.code, self.facts = code, facts

    def __str__(self) -> str:
        facts = {
            name: listed(fact, _MOST_LISTED) if isinstance(fact, list) else fact for name, fact in self.facts.items()
        }
        return UNUSABLE_WORDS[self.code].format_map(facts)
