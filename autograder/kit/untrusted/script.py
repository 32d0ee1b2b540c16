"""Runs the work's entry as `python ID.py` would, in a process that has loaded none of it. Runs on the confined side."""

from __future__ import annotations

import atexit
import builtins
import contextlib
import gc
import io
import os
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import IO, Any, Callable

from autograder.kit.files import write_tree
from autograder.kit.untrusted.denials import DENIALS
from autograder.kit.untrusted.forbid import Forbidden
from autograder.kit.untrusted.loader import Loader

MAX_OUTPUT_BYTES = 4 * 2**20
_OURS = (".trace", ".home", ".stream", "data/", "fontlist-")
# The base of all files. `io.IOBase` itself is abstract, and takes a hundred times as long to test for.
_Stream: Any = io.IOBase.__base__


class _Ended(BaseException):
    """The program ends at once. Its argument is the exit code."""


class _Bounded(io.FileIO):
    """Ends a program that prints for ever, long before its time is up."""

    written = 0

    def write(self, content: Any) -> int:
        if self.written > MAX_OUTPUT_BYTES:
            raise _Ended(1)
        size = super().write(content)
        self.written += size
        return size


def run(loader: Loader, stdin: bytes, args: list[str], files: dict[str, bytes]) -> dict[str, Any]:
    """Return what the program printed and wrote, and how it ended."""
    folder, pid = os.getcwd(), os.getpid()
    source, before = Path(loader.path).read_bytes(), dict(_files_in(folder))
    write_tree(Path(folder), files)
    given = dict(_files_in(folder)) if files else before
    sys.argv = [loader.entry, *args]
    _adapt(pid)
    outputs = _open_streams(stdin)
    streams = sys.stdout, sys.stderr
    done: dict[str, Any] = {"exit_code": 0}

    def has_output() -> bool:
        _flush(*streams)
        return bool(os.fstat(outputs[0].fileno()).st_size) or dict(_files_in(folder)) != given

    try:
        done |= _run_main(loader, source, has_output)
        _shut_down()
    except _Ended as ended:
        done |= {"exit_code": ended.args[0] % 256}
        if any(os.fstat(output.fileno()).st_size > MAX_OUTPUT_BYTES for output in outputs):
            done["where"] = _where(loader, ended)
    else:
        _flush(*streams)
    if os.getpid() != pid:  # A fork has run to the end of the script.
        os._exit(done["exit_code"])
    for name, output in zip(("stdout", "stderr"), outputs):
        output.seek(0)
        done[name] = output.read(MAX_OUTPUT_BYTES + 1)
    # Tracebacks and warnings name the folder, which differs from run to run.
    done["stderr"] = done["stderr"].replace(os.fsencode(loader.path.removesuffix(os.path.normpath(loader.entry))), b"")
    made = (name for name, stamp in _files_in(folder) if name in files or stamp != before.get(name))
    done["files"] = {name: Path(folder, name).read_bytes() for name in sorted(made)}
    return done


def _run_main(loader: Loader, source: bytes, has_output: Callable[[], bool]) -> dict[str, Any]:
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = loader.path
    vars(main)["__builtins__"] = builtins
    sys.modules.pop(loader.module.__name__, None)  # It is empty. An import of the entry runs the file again.
    loader.guard.cover_builtins(vars(main))
    try:
        if loader.replacements:
            loader.run_with_replacements(main, source.decode())
        else:
            exec(compile(source.decode(), loader.path, "exec", dont_inherit=True), vars(main))
    except SystemExit as leaving:
        if leaving.code is None or isinstance(leaving.code, int):
            return {"exit_code": (leaving.code or 0) % 256}
        with contextlib.suppress(Exception):
            print(leaving.code, file=sys.stderr)
        return {"exit_code": 1}
    except (Forbidden, MemoryError, _Ended):
        raise
    except BaseException as error:
        # A stub's `raise` that was left below a program is an error like any other, and spoils no output.
        if isinstance(error, NotImplementedError) and not has_output():
            raise
        DENIALS.raised(error)
        with contextlib.suppress(Exception):
            _report(error, loader)
        builtin = next(kind for kind in type(error).__mro__ if getattr(builtins, kind.__name__, None) is kind)
        return {"exit_code": 1, "error": builtin.__name__, "where": _where(loader, error)}
    return {}


def _where(loader: Loader, error: BaseException) -> tuple[str, int] | None:
    where = loader.locate(error)
    return (where.file, where.line) if where else None


def _report(error: BaseException, loader: Loader) -> None:
    """Print a traceback of the work's own frames."""
    if sys.excepthook is not sys.__excepthook__:
        sys.excepthook(type(error), error, error.__traceback__)
        return
    report = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = report
    while link:
        link.stack[:] = [frame for frame in link.stack if frame.filename in loader.sources]
        link = link.__cause__ or link.__context__
    sys.stderr.writelines(report.format())


def _shut_down() -> None:
    """Do what Python does as it exits: wait for threads, call `atexit`'s functions, and close what is still open."""
    vars(threading)["_shutdown"]()
    atexit._run_exitfuncs()
    # The collector may close a file before the buffer that writes to it.
    _flush(*(value for value in gc.get_objects() if issubclass(type(value), _Stream)))
    sys.modules.pop("__main__", None)
    gc.collect()


def _flush(*streams: Any) -> None:
    for stream in streams:
        with contextlib.suppress(Exception, _Ended):
            stream.flush()


def _open_streams(stdin: bytes) -> list[IO[bytes]]:
    """Put files behind descriptors 0, 1 and 2, buffered as pipes are. Return those of the output."""
    files = [tempfile.TemporaryFile("w+b", 0, prefix=".stream") for _ in range(3)]  # noqa: SIM115
    files[0].write(stdin)
    files[0].seek(0)
    for number, (name, file) in enumerate(zip(("stdin", "stdout", "stderr"), files)):
        os.dup2(file.fileno(), number)
        raw = _Bounded(number, "w" if number else "r", closefd=False)
        raw.name = f"<{name}>"
        buffer: Any = io.BufferedWriter(raw) if number else io.BufferedReader(raw)
        errors = "backslashreplace" if number == 2 else "surrogateescape"
        stream = io.TextIOWrapper(buffer, "utf-8", errors, "\n", line_buffering=number == 2)
        vars(sys).update({name: stream, f"__{name}__": stream})
    return list(files[1:])


def _adapt(pid: int) -> None:
    real_exit, real_open = os._exit, builtins.open

    def exit_now(code: int) -> None:
        if os.getpid() == pid and threading.current_thread() is threading.main_thread():
            raise _Ended(code)
        real_exit(code)

    def open_as_in_grading(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if "b" not in mode and mode.strip("rt") and kwargs.get("newline") is None and not args[3:]:
            kwargs["newline"] = "\n"
        elif "b" not in mode and mode.strip("rt") and args[3:4] == (None,):
            args = (*args[:3], "\n", *args[4:])
        return real_open(file, mode, *args, **kwargs)

    atexit._clear()
    vars(os)["_exit"] = exit_now
    if os.linesep != "\n":  # A text file that is written on Windows must have the bytes that grading will see.
        vars(builtins)["open"] = vars(io)["open"] = open_as_in_grading


def _files_in(folder: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """Yield the name of each plain file that is not ours, with what changes when it is written."""
    folders = [""]
    while folders:
        inner = folders.pop()
        with contextlib.suppress(OSError), os.scandir(os.path.join(folder, inner)) as entries:
            for entry in entries:
                if (name := inner + entry.name).startswith(_OURS):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{name}/")
                elif entry.is_file():
                    yield name, (entry.stat().st_mtime_ns, entry.stat().st_size)
