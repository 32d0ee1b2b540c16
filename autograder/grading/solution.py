"""An assignment's folder under `solutions/`, read once."""

from __future__ import annotations

import ast
import importlib.util
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from autograder.course.model import Assignment, Course
from autograder.grading.answer_key import AnswerKey
from autograder.grading.layout import STARTER, Layout, entries_among
from autograder.kit.checks.structure import rules_of
from autograder.kit.errors import UserError
from autograder.kit.files import decode_source, decode_text, digest_of, read_tree
from autograder.kit.libraries import libraries_for
from autograder.kit.programs.limits import Limits
from autograder.kit.r.installation import stamp
from autograder.kit.statements import DEFINITIONS
from autograder.kit.work import RunConfig, Work, matches, module_name
from autograder.languages.choosing import find
from autograder.languages.found import Found, Wanted, Writing, is_blank, work_hash
from autograder.languages.other_files import is_named_for
from autograder.languages.python.asked import asked_by
from autograder.languages.python.percent import with_notebook_as_file
from autograder.languages.python.pieces import bare_code
from autograder.languages.python.starter import assigned
from autograder.languages.release import Release
from autograder.languages.runtime import RUNTIMES, Runtime, runtime_for
from autograder.languages.unusable import Unusable
from autograder.submissions.entries import Reader

_NOT_GRADED_ON = re.compile(r"README\.md|explore\.(py|R)|(figures|starter)/.*|[^/]*\.png")


@dataclass(frozen=True)
class Solution(AnswerKey):
    """A reference and its pytest checks."""

    work: Work
    layout: Layout
    seed: int | str
    # The ids of the course's other assignments.
    others: tuple[str, ...] = ()
    opener = "autograder.grading.examiner:open_examiner"

    @classmethod
    def read(cls, course: Course, name: str) -> Solution:
        """An assignment that `course.yml` does not list yet gets the default limits."""
        assignment = next((a for a in course.assignments if a.id == name), None) or Assignment(id=name, title=name)
        name, seed = assignment.stem, course.seed_of(assignment)
        folder = course.root / "solutions" / name
        if not folder.is_dir():
            raise UserError(f"course.yml lists `{name}`, but there is no folder solutions/{name}.")
        files = with_notebook_as_file(read_tree(folder), name)
        layout = Layout.of(assignment, files)
        code = [file for file in (*layout.written, *layout.given, *layout.checks) if file.endswith(".py")]
        texts = {file: _python_text(files, name, file) for file in code}
        work = Work(
            {file: texts[file].encode() if file in texts else files[file] for file in (*layout.written, *layout.given)},
            layout.written[0],
            {file: files[file] for file in files if matches(file, assignment.collect) and not file.startswith(STARTER)},
            layout.given,
            layout.written if len(layout.written) > 1 or "/" in layout.written[0] else (),
        )
        limits = Limits(assignment.limits.seconds, assignment.limits.memory_mb)
        data = (folder / "data").resolve() if (folder / "data").is_dir() else None
        config = RunConfig(limits, libraries_for("\n".join(texts.values())), data)
        others = tuple(other.id for other in course.assignments if other.stem != name)
        return cls(assignment, folder, files, config, work, layout, seed, others)._configured()

    def _configured(self) -> Solution:
        """Return this with the settings that depend on its reference."""
        if not self.runtime.is_importable:
            self = replace(self, work=self.work.with_files({self.work.entry: self.text(self.work.entry).encode()}))
        dialect, assignment = self.runtime.dialect(self.work, f"solutions/{self.stem}"), self.assignment
        rules = rules_of(
            assignment.forbid, assignment.require, lambda: self.work.with_files(self.starter().starter), dialect
        )
        rules = replace(rules, is_script=self._wanted.is_script)
        return replace(
            self, config=replace(self.config, forbid=dialect.watched(assignment.forbid), rules=rules, dialect=dialect)
        )

    @cached_property
    def versions(self) -> tuple[Solution, ...]:
        """This, and the same assignment with the reference of each later language that it takes."""
        entries = entries_among(self.assignment, self.files)
        later = entries[entries.index(self.work.entry) + 1 :] if self.work.entry in entries else []
        return (self, *map(self._with_entry, later))

    def _with_entry(self, entry: str) -> Solution:
        files = {entry: self.files[entry]} | {name: self.work.files[name] for name in self.work.given}
        work, layout = replace(self.work, files=files, entry=entry), replace(self.layout, written=(entry,))
        return replace(self, work=work, layout=layout)._configured()

    def version_for(self, work: Work) -> Solution:
        """Return the version in this work's language."""
        if work.entry == self.work.entry:
            return self
        return next(version for version in self.versions if version.runtime is runtime_for(work.entry))

    @property
    def stem(self) -> str:
        return self.assignment.stem

    @property
    def path(self) -> Path:
        return self.folder / self.work.entry

    @property
    def check_files(self) -> list[str]:
        """The files that pytest collects checks from."""
        return list(self.layout.checks)

    @property
    def written(self) -> list[str]:
        """The files of `work` that students write."""
        return list(self.layout.written)

    def text(self, name: str) -> str:
        text = (decode_source if name.endswith(".py") else decode_text)(self.files[name])
        if text is None:
            raise UserError(f"solutions/{self.stem}/{name} is not a text file.")
        return text

    @property
    def runtime(self) -> Runtime:
        return runtime_for(self.work.entry)

    def stub(self) -> str:
        """Return the entry that students start from. Raises UserError as `starter` does."""
        return self.starter().starter[self.work.entry].decode()

    def starter(self) -> Release:
        """Return the files that students start from. Raises UserError for a bad marker, or if there are none."""
        prepared = {name: self.files[STARTER + name] for name in self.written if STARTER + name in self.files}
        prepared |= {
            n: _python_text(self.files, self.stem, STARTER + n).encode() for n in prepared if n.endswith(".py")
        }
        questions = self.assignment.questions
        return self.runtime.starter(self.work, prepared, self._check_texts, questions, f"solutions/{self.stem}")

    def wanted(self, releases: Sequence[Release]) -> Wanted:
        """Return what this assignment's work is recognised by."""
        own = [part for release in releases if (part := _part_in(release, self.runtime))]
        return replace(self._wanted, releases=own or [_part_in(self.release(), self.runtime) or self.release()])

    def find(self, files: dict[str, bytes], releases: Sequence[Release]) -> tuple[Found, Writing]:
        """Return the work and the written answers in an upload. Raises Unusable."""
        languages = [version.wanted(releases) for version in self.versions]
        found, writing = find(Reader().unzip(files), languages, any(q.prompt for q in self.assignment.questions))
        runtime = runtime_for(found.work.entry)
        whole = (release for release in reversed(releases) if _part_in(release, runtime) == found.release)
        return replace(found, release=next(whole, releases[-1])), writing

    def screen(self, files: dict[str, bytes], releases: Sequence[Release]) -> tuple[str, list[str]]:
        found, writing = self.find(files, releases)
        is_ours = any(is_named_for(found.file, Path(name).stem) for name in self.written)
        if not is_ours and any(is_named_for(found.file, other) for other in self.others):
            raise Unusable("foreign", file=found.file)
        if is_blank(found, writing):
            raise Unusable("foreign" if found.is_foreign else "untouched", file=found.file)
        own = self.version_for(found.work)
        to_write = (name for name in own.written if own.work.files.get(name) != found.release.starter.get(name))
        missing = [name for name in to_write if name not in found.origins]
        missing += [p for p in self.assignment.collect if not any(matches(name, [p]) for name in found.work.collected)]
        return work_hash(found, writing), missing

    @cached_property
    def _wanted(self) -> Wanted:
        words = set(re.findall(r"\w+", "\n".join(self._check_texts)))
        asked = asked_by(self._check_texts, list(map(module_name, self.written)))
        by_file = {
            file: (*(n for n in _definitions(body) if n in words), *(n for n in assigned(body) if n in asked.names))
            for file, body in self._statements.items()
        }
        if self.work.entry not in by_file:
            by_file[self.work.entry] = tuple(name for name in self.runtime.names(self.work) if name in words)
        return Wanted(
            self.work.entry,
            (),
            by_file[self.work.entry],
            is_script=asked.is_script,
            written={file: by_file.get(file, ()) for file in self.work.written},
            patterns=tuple(self.assignment.files),
            given={file: self.work.files[file] for file in self.work.given},
            collect=tuple(self.assignment.collect),
            checks=self.layout.checks,
            others=self.others,
        )

    @cached_property
    def _check_texts(self) -> list[str]:
        return [self.text(file) for file in self.check_files]

    @property
    def _statements(self) -> dict[str, list[ast.stmt]]:
        return {file: ast.parse(text).body for file, text in self.work.listing.items() if file.endswith(".py")}

    def names(self) -> list[str]:
        """The functions and classes that the reference offers."""
        return [name for body in self._statements.values() for name in _definitions(body)]

    def release(self) -> Release:
        try:
            starters = [version.starter().starter for version in self.versions]
            return Release({name: text for starter in starters for name, text in starter.items()}, self.work.entry)
        except UserError:  # Bad markers are for `verify` to report; they change no mark.
            return Release(dict.fromkeys(self.written, b""), self.work.entry)

    def checks_hash(self) -> str:
        # Renaming an assignment changes no score, so its two files count under fixed names.
        fixed = {f"{self.stem}.py": "/reference", f"test_{self.stem}.py": "/checks"}
        code = {*self.work.files, *self.check_files}
        files = {
            fixed.get(name, name): _bare(content)
            if name.endswith(".py") and ("/" not in name or name in code)
            else content
            for name, content in self._graded_on().items()
            if name not in ("mistakes.py", "mistakes.R")
        }
        # A question's points are applied when marks are read.
        questions = sorted((q.id, bool(q.prompt)) for q in self.assignment.questions)
        limits = self.assignment.limits
        settings = [self.seed, float(limits.seconds), limits.memory_mb, sorted(self.config.forbid), questions]
        return digest_of(files | {"": repr(settings + self._roles() + self._rules()).encode()})

    def digest(self) -> str:
        settings = f"{self.seed} {self.config.limits} {self.config.forbid} {self.assignment.questions} {self.others}"
        settings += stamp() if f"{self.stem}.R" in self.files else ""  # Work that waited for R is graded again.
        return digest_of(self._graded_on() | {"": f"{settings}{self._roles() + self._rules() or ''}".encode()})

    def _rules(self) -> list[object]:
        rules = self.config.rules
        without_follow_through = [] if self.assignment.follow_through else ["no follow-through"]
        return [*([rules.forbid, rules.require, rules.given] if rules else []), *without_follow_through]

    def _roles(self) -> list[object]:
        """Return which files have which job, or nothing for the default."""
        roles: list[object] = [self.layout.written, self.layout.given, sorted(self.assignment.collect)]
        return [] if roles == [(self.stem + self.runtime.suffix,), (), []] else roles

    def _graded_on(self) -> dict[str, bytes]:
        used = {*self.work.files, *self.work.collected}
        return {name: data for name, data in self.files.items() if name in used or not _NOT_GRADED_ON.fullmatch(name)}


def _part_in(release: Release, runtime: Runtime) -> Release | None:
    """Return the release without the starters of other languages, if it has one in this."""
    stem = posixpath.splitext(release.entry)[0]
    others = {stem + other.suffix for other in RUNTIMES if other is not runtime}
    starter = {name: text for name, text in release.starter.items() if name not in others}
    return Release(starter, stem + runtime.suffix) if stem + runtime.suffix in starter else None


def _definitions(body: list[ast.stmt]) -> list[str]:
    return [node.name for node in body if isinstance(node, DEFINITIONS) and not node.name.startswith("_")]


def _bare(content: bytes) -> bytes:
    try:
        return bare_code(importlib.util.decode_source(content)).encode(errors="backslashreplace")
    except (SyntaxError, ValueError):
        return content


def _python_text(files: dict[str, bytes], assignment: str, name: str) -> str:
    place = f"solutions/{assignment}/{name}"
    try:
        text = importlib.util.decode_source(files[name])
        ast.parse(text)
    except SyntaxError as error:
        raise UserError(f"{place}, line {error.lineno or 1}: {error.msg}.") from None
    except ValueError:
        raise UserError(f"{place} is not saved as UTF-8.") from None
    return text
