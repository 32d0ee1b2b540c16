"""Finds a file of `data/` that the work reads by a path from the student's own computer. Runs on the confined side."""

from __future__ import annotations

import builtins
import functools
import io
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Callable


class DataFiles:
    """It opens only what the work may open itself, and only after the work's own path has failed."""

    def __init__(self, scratch: str, sources: Iterable[str], on_miss: Callable[[OSError], None]) -> None:
        self._folder, self._on_miss = Path(scratch, "data"), on_miss
        self._sources = [Path(scratch, source) for source in sources]
        # A script is given its files beside it, and a check may leave one out on purpose.
        self.takes_bare_names = True

    def install(self) -> None:
        real = builtins.open

        @functools.wraps(real)
        def open_data(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
            try:
                return real(file, mode, *args, **options)
            except (FileNotFoundError, PermissionError) as error:
                if mode.strip("rbt") or not (meant := self._meant(os.fsdecode(file))):
                    raise
                # The student's file of that name may differ from ours, so a lost check still goes to a person.
                self._on_miss(error)
            return real(meant, mode, *args, **options)

        if self._folder.is_dir():
            # As a partial, it does not become a method where a class keeps it.
            vars(builtins)["open"] = vars(io)["open"] = functools.update_wrapper(functools.partial(open_data), real)

    @functools.cached_property
    def _files(self) -> list[Path]:
        return [Path(folder, name) for folder, _, names in os.walk(self._folder) for name in names]

    def _meant(self, path: str) -> Path | None:
        """Return the only data file with this path's name, if the work's own text has that name and its folder's.

        Otherwise the path may be a check's, which is meant to be missing.
        """
        *folders, name = re.split(r"[\\/]", path.removeprefix(self._folder.parent.as_posix() + "/").lower())
        found = [file for file in self._files if file.name.lower() == name]
        if len(found) != 1 or not (folders or self.takes_bare_names):
            return None
        text = " ".join(source.read_bytes().decode(errors="replace") for source in self._sources if source.is_file())
        return found[0] if all(part in text.lower() for part in (*folders[-1:], name)) else None
