"""Finds a work of several files among those of an upload, however they were nested, flattened or renamed."""

from __future__ import annotations

import ast
import posixpath
import re

from autograder.kit.files import decode_source
from autograder.kit.statements import parse
from autograder.kit.work import Work, gather, is_bundle_file
from autograder.languages.found import Found, Wanted, is_document, normalised, tidy, without_work
from autograder.languages.other_files import COPY_MARK, bears_name, folder_of, is_named_for, shared_folders
from autograder.languages.python.pieces import bare_code, read_pieces
from autograder.languages.python.reading import PYTHON
from autograder.languages.python.sources import is_python, read_source
from autograder.languages.reading import Source
from autograder.languages.release import Release
from autograder.languages.starters import Starters, pieces_of
from autograder.languages.unusable import Unusable

_IMPORT = re.compile(r"^[ \t]*+(?:from|import) ([^#\n]*)", re.MULTILINE)
_MARKED_COPY = re.compile(rf"(\w++){COPY_MARK}(\.py)")


def find_file_set(files: dict[str, bytes], wanted: Wanted) -> Found:
    """Return the work among an upload's files. A file that is missing is not started. Raises Unusable."""
    upload = _Upload(files, wanted)
    origins = upload.choose()
    if not origins:
        raise without_work(files, wanted.entry, upload.starters.tasks)
    starters, chosen = upload.starters, [upload.sources[file] for file in origins.values() if file in upload.sources]
    release = starters.most_like("\n".join(source.own_code for source in chosen))
    written = {
        name: upload.content(origins[name]) if name in origins else unstarted(release, name) for name in wanted.written
    }
    beside = upload.beside(origins)
    gathered = gather(written, beside, lambda name: files[beside[name]], wanted.patterns)
    work = Work(gathered, wanted.entry, written=tuple(wanted.written))
    entry = upload.sources.get(origins.get(wanted.entry, ""))
    own_text, own_code = (entry.own_text, entry.own_code) if entry else ("", "")
    is_started = any(upload.is_changed(file, name) for name, file in origins.items())
    file = origins.get(wanted.entry) or next(iter(origins.values()))
    origins |= {name: beside[name] for name in gathered if name not in written}
    return Found(file, work, release, own_text, own_code, is_started, False, origins)


def unstarted(release: Release, name: str) -> bytes:
    """Return the starter's copy of a file, in which each function that has no body says that it is not started."""
    content = release.starter.get(name, b"")
    if not name.endswith(".py") or isinstance(body := parse(content.decode()), SyntaxError):
        return content
    lines = content.split(b"\n")
    for node in ast.walk(ast.Module(body, [])):
        if isinstance(node, ast.FunctionDef) and len(node.body) == 1 + (ast.get_docstring(node) is not None):
            last = node.body[-1]
            if ast.unparse(last) in ("pass", "...", "return", "return None"):
                lines[last.lineno - 1] = lines[last.lineno - 1][: last.col_offset] + b"raise NotImplementedError"
    return b"\n".join(lines)


class _Upload:
    """The files of an upload, each under the one of the assignment's files that it may be a copy of."""

    def __init__(self, files: dict[str, bytes], wanted: Wanted) -> None:
        self._files, self._wanted = files, wanted
        self.starters = Starters(wanted, PYTHON)
        self.sources: dict[str, Source] = {}
        self._given = {name: [r.starter[name] for r in wanted.releases if name in r.starter] for name in wanted.written}
        self._defines = {name: self._names_in(name) for name in wanted.written}
        self._copies: dict[str, list[str]] = {name: [] for name in wanted.written}
        unnamed = []
        for file in files:
            names = [name for name in wanted.written if _is_called(file, name)]
            if is_python(file) and (names or not is_bundle_file(posixpath.basename(file)) or file.endswith(".ipynb")):
                self._read(file, is_named=bool(names))
            if names:
                self._copies[max(names, key=lambda name: self._likeness(file, name))].append(file)
            elif file in self.sources and not any(is_named_for(file, other) for other in wanted.others):
                unnamed.append(file)
        imports = (line for source in self.sources.values() for line in _IMPORT.findall(source.own_code))
        imported = set(re.findall(r"\w+", " ".join(imports)))
        for file in unnamed:
            name = max(wanted.written, key=lambda name: len(self._tasks_done(file, name)))
            if self._tasks_done(file, name) and _stem(_unmarked(file)) not in imported:
                self._copies[name].append(file)

    def choose(self) -> dict[str, str]:
        """Return the name in the upload of each of the assignment's files that it holds. Raises Unusable."""
        chosen: dict[str, str] = {}
        for name in sorted(self._copies, key=_is_init):
            copies = self._copies[name]
            if _is_init(name):  # Every package has one, so its name says nothing.
                homes = set(map(folder_of, chosen.values()))
                copies = [
                    f for f in copies if shared_folders(f, name) or folder_of(f) in homes or self._tasks_done(f, name)
                ]
            changed = [file for file in copies if self.is_changed(file, name)]
            if any(self._tasks_done(file, name) for file in changed):
                # A module of the student's own may have this name in another folder.
                changed = [
                    f for f in changed if self._tasks_done(f, name) or shared_folders(f, name) == name.count("/")
                ]
            if len(changed) > 1 and len(set(map(self._essence, changed))) > 1:
                raise Unusable("several_works", files=changed)
            if copies:
                chosen[name] = max(
                    changed or copies, key=lambda f: (_is_called(f, name), shared_folders(f, name), -len(f))
                )
        return {name: chosen[name] for name in self._copies if name in chosen}

    def beside(self, origins: dict[str, str]) -> dict[str, str]:
        """Return the other files around the chosen ones, each by the name that it would have in the work."""
        folders = set()
        for name, file in origins.items():
            here, there = folder_of(file), folder_of(name)
            folders.add((here, there))
            for _ in range(shared_folders(file, name)):
                here, there = folder_of(here[:-1]), folder_of(there[:-1])
            folders |= {(here, there), (here, "")}
        spare = {file for name, copies in self._copies.items() for file in copies if not _is_init(name)}
        spare |= set(origins.values())
        found: dict[str, str] = {}
        others = sorted(self._files.keys() - spare, key=lambda file: (file != _unmarked(file), file))
        for here, there in sorted(folders):
            for file in others:
                if file.startswith(here) and not (there and is_bundle_file(posixpath.basename(file))):
                    found.setdefault(there + _unmarked(file.removeprefix(here)), file)
        return found

    def content(self, file: str) -> bytes:
        return self.sources[file].text.encode() if file in self.sources else self._files[file]

    def is_changed(self, file: str, name: str) -> bool:
        """Return whether a file holds code or an answer of the student's own."""
        if file not in self.sources:
            return normalised(self._files[file]).strip() not in [
                b"",
                *(normalised(c).strip() for c in self._given[name]),
            ]
        return any(self.starters.is_own(p) or (p.answer and p.answer[1]) for p in self.sources[file].pieces)

    def _read(self, file: str, is_named: bool) -> None:
        content = self._files[file]
        try:
            if is_named or not is_document(file, content):
                self.sources[file] = read_source(file, content, self.starters)
        except Unusable as problem:
            text = decode_source(content) if problem.code in ("empty_file", "not_code") else None
            if text is not None and not isinstance(parse(text), SyntaxError):
                self.sources[file] = Source(text, {0: text}, read_pieces(text))
            elif is_named or any(task.encode() in content for task in self.starters.tasks):
                raise

    def _names_in(self, name: str) -> set[str]:
        texts = [content.decode() for content in self._given[name]] if name.endswith(".py") else []
        holes = {
            bound for text in texts for piece in pieces_of(text, PYTHON) if piece.has_hole for bound in piece.binds
        }
        return holes | set(self._wanted.written[name])

    def _tasks_done(self, file: str, name: str) -> set[str]:
        pieces = self.sources[file].pieces if file in self.sources else []
        own = (piece for piece in pieces if self.starters.is_own(piece) and not _IMPORT.match(piece.code))
        return {bound for piece in own for bound in piece.binds} & self._defines[name]

    def _likeness(self, file: str, name: str) -> tuple[int, int, int, int]:
        """Return what tells apart two of the assignment's files that have one name."""
        source = self.sources.get(file)
        shown = {piece.name for piece in source.pieces} & self._defines[name] if source else set()
        lines = set(tidy(source.own_code).split("\n")) if source else set()
        given = {line for content in self._given[name] for line in content.decode(errors="replace").split("\n")}
        return shared_folders(file, name), len(shown), len(lines & given), -name.count("/")

    def _essence(self, file: str) -> str | bytes:
        return bare_code(self.sources[file].own_code) if file in self.sources else normalised(self._files[file])


def _is_called(file: str, name: str) -> bool:
    return is_python(file) and is_named_for(file, _stem(name)) if name.endswith(".py") else bears_name(file, name)


def _is_init(name: str) -> bool:
    return _stem(name) == "__init__"


def _stem(name: str) -> str:
    return posixpath.splitext(posixpath.basename(name))[0]


def _unmarked(file: str) -> str:
    """Return the name of a module without what an LMS added to it."""
    found = _MARKED_COPY.fullmatch(posixpath.basename(file))
    return folder_of(file) + found[1] + found[2] if found else file
