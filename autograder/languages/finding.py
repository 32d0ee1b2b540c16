"""Finds a work of one module among the files of an upload."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Iterable

from autograder.kit.work import Work, gather, is_bundle_file
from autograder.languages.found import Found, Wanted, is_document, text_of, tidy, without_work
from autograder.languages.other_files import folder_of, is_named_for
from autograder.languages.reading import Piece, Reading, Source
from autograder.languages.starters import Starters
from autograder.languages.unusable import HOLDS_NO_WORK, Unusable


def find_module(files: dict[str, bytes], wanted: Wanted, reading: Reading) -> Found:
    """Return the work among an upload's files, where students write one module. Raises Unusable rather than guess."""
    upload = _Upload(files, Starters(wanted, reading), wanted.others)
    name = upload.entry(wanted.entry)
    source, folder = upload.sources[name], folder_of(name)
    helpers = upload.imported_by(name)
    # A stub or a copy of the work is no part of it, even if a comment happens to hold its name.
    spare = upload.sources.keys() - helpers
    beside = [other.removeprefix(folder) for other in files if other.startswith(folder) and other not in spare]
    gathered = gather(
        {wanted.entry: source.text.encode()}, beside, lambda other: files[folder + other], wanted.patterns
    )
    origins = {other: folder + other for other in gathered} | {wanted.entry: name}
    starters, own = upload.starters, upload.own_pieces([name, *helpers])
    is_started = any(piece.binds & starters.names or starters.is_open for piece in own)
    is_foreign = bool(own) and not is_started and not reading.defines_any(source.own_code, starters.names)
    release = starters.most_like(source.own_code)
    work = Work(gathered, wanted.entry)
    return Found(name, work, release, source.own_text, source.own_code, is_started, is_foreign, origins)


class _Upload:
    """The files of an upload that bear the assignment's name or define any of its functions, or any script."""

    def __init__(self, files: dict[str, bytes], starters: Starters, others: Iterable[str]) -> None:
        self._files, self.starters, self._others = files, starters, others
        self._reading = reading = starters.reading
        code = [name for name in files if reading.is_code(name)]
        self._named = {name for name in code if any(is_named_for(name, module) for module in starters.modules)}
        self.sources: dict[str, Source] = {}
        self._unreadable: dict[str, Unusable] = {}
        self._modules: dict[str, list[str]] = {}
        self._texts: dict[str, str] = {}
        self._imports = functools.cache(reading.imports)
        for name in code:
            if not is_document(name, files[name]):
                self._read(name, files[name])

    def _read(self, name: str, content: bytes) -> None:
        is_named, as_notebook = name in self._named, self._reading.has_cells(name, content)
        defines_any = self._reading.defines_any
        if not (is_named or as_notebook):
            if is_bundle_file(posixpath.basename(name)):
                return
            self._texts[name] = tidy(text_of(name, content) or content.decode(errors="replace"))
            # It can be imported under its own name, or under that of any folder that it is in.
            parts = posixpath.splitext(name)[0].split("/")
            for depth in range(1, len(parts) + 1):
                self._modules.setdefault("/".join(parts[:depth]), []).append(name)
            if not (defines_any(self._texts[name], self.starters.names) or self._may_be_script(name)):
                return
        try:
            source = self._reading.source(name, content, self.starters)
        except Unusable as problem:
            self._unreadable[name] = problem
            return
        if (source.text and (is_named or self._may_be_script(name))) or defines_any(
            source.own_code, self.starters.names
        ):
            self.sources[name] = source

    def _may_be_script(self, name: str) -> bool:
        return self.starters.is_open and not any(is_named_for(name, other) for other in self._others)

    def entry(self, wanted: str) -> str:
        """Return the name of the file to load."""
        holders = [name for name in self.sources if self._holds_work(name)]
        if self.starters.is_open:
            # A script beside one that bears the assignment's name is a trial, unless its own name holds that too.
            scripts = [name for name in self.sources if self.own_pieces([name])]
            stems = [module.casefold() for module in self.starters.modules]
            alike = [name for name in scripts if any(stem in posixpath.basename(name).casefold() for stem in stems)]
            holders = list(dict.fromkeys([*holders, *alike])) or scripts
        doubts = {name: why for name, why in self._unreadable.items() if why.code not in HOLDS_NO_WORK}
        for name, why in doubts.items():
            # What cannot be read may be other work, unless there is work and nothing points to that.
            if not holders or name in self._named or self._mentions_a_task(name):
                raise why
        helpers = set().union(*map(self.imported_by, holders))
        changed = [name for name in self.sources if name in self._named and self.own_pieces([name])]
        candidates = [name for name in holders if name not in helpers] or holders or changed
        if len(candidates) > 1 and len(set(map(self._essence, candidates))) > 1:
            raise Unusable("several_works", files=candidates)
        candidates = candidates or [name for name in self.sources if name in self._named or self._has_a_task(name)]
        if candidates:
            # A notebook goes before its export, which has lost what the cells tell.
            is_notebook_first = bool(holders)
            return min(
                candidates,
                key=lambda n: (n not in self._named, bool(self.sources[n].cells) != is_notebook_first, len(n)),
            )
        problem = without_work(self._files, wanted, self.starters.tasks)
        empty = [why for name, why in self._unreadable.items() if name in self._named]
        raise empty[0] if empty and problem.code in HOLDS_NO_WORK else problem

    def imported_by(self, name: str) -> set[str]:
        """Return the files that this one imports, directly or through another."""
        folder, found, pending = folder_of(name), set[str](), [self._imports(self.sources[name].own_code)]
        modules: set[str] = set()
        while pending:
            for module in pending.pop() - modules:
                modules.add(module)
                fresh = set(self._modules.get(folder + module, ())) - found - {name}
                found |= fresh
                pending += [self._imports(self._texts[other]) for other in fresh]
        return found

    def own_pieces(self, names: Iterable[str]) -> list[Piece]:
        """Return what the student wrote in these files."""
        pieces = (piece for name in names if name in self.sources for piece in self.sources[name].pieces)
        return [piece for piece in pieces if self.starters.is_own(piece)]

    def _holds_work(self, name: str) -> bool:
        if name not in self._named:
            # Another assignment's file may have written answers too, or import these functions.
            tasks, defines_any = self.starters.tasks, self._reading.defines_any
            return any(p.name in tasks or (not p.name and defines_any(p.code, tasks)) for p in self.own_pieces([name]))
        own = self.own_pieces([name, *self.imported_by(name)])
        return bool(self._answers(name)) or any(piece.binds & self.starters.tasks for piece in own)

    def _has_a_task(self, name: str) -> bool:
        return any(piece.name in self.starters.tasks for piece in self.sources[name].pieces)

    def _mentions_a_task(self, name: str) -> bool:
        return any(task.encode() in self._files[name] for task in self.starters.tasks)

    def _answers(self, name: str) -> frozenset[tuple[str, str]]:
        return frozenset(piece.answer for piece in self.sources[name].pieces if piece.answer and piece.answer[1])

    def _essence(self, name: str) -> object:
        """What two copies of one work share: the answers, the tasks and all that the tasks use. Trials do not count."""
        own = self.own_pieces([name])
        setters: dict[str, list[int]] = {}
        for index, piece in enumerate(own):
            for bound in piece.binds:
                setters.setdefault(bound, []).append(index)
        needed, kept = [*self.starters.names, "*"], set[int]()
        while needed:
            for index in set(setters.pop(needed.pop(), ())) - kept:
                kept.add(index)
                needed += re.findall(r"\w+", own[index].code) + re.findall(r"%\S*%|[\w.]+", own[index].code)
        code = tuple(piece.code for index, piece in enumerate(own) if index in kept or not kept)
        return code, self._answers(name), frozenset(self._texts[other] for other in self.imported_by(name))
