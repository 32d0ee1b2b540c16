"""The confined side: loads one student's file, then answers calls. Nothing here is trusted once it has loaded."""

from __future__ import annotations

import builtins
import contextlib
import faulthandler
import gc
import importlib
import inspect
import io
import marshal
import os
import pickle
import random
import signal
import sys
import tempfile
import traceback
from collections import deque
from typing import Any, BinaryIO, Callable

import numpy as np

from autograder.kit.errors import did_you_mean
from autograder.kit.programs.launcher import take_streams
from autograder.kit.programs.limits import apply_limits
from autograder.kit.programs.scratch import TRACE_FILE
from autograder.kit.protocol import wire
from autograder.kit.untrusted.forbid import Forbidden
from autograder.kit.untrusted.loader import Loader, message_of

_KEPT_OUTPUT = 2000


def preload(libraries: list[str]) -> None:
    gc.disable()  # Collecting while libraries load finds nothing, and takes a fifth of the time.
    for library in ["numpy.random", "cloudpickle", *libraries]:
        try:
            importlib.import_module(library)
        except ImportError:
            continue  # The student's own import then fails, and names the line.
    gc.freeze()  # Else each fork's first collection would copy every page that holds an object.
    gc.enable()


def serve(reader: BinaryIO, writer: BinaryIO, confine: Callable[[str, list[str]], None] | None) -> None:
    """Answer requests until the other side hangs up."""
    child = Child(reader, writer)
    try:
        child.prepare(marshal.loads(child.receive()), confine)
    except Exception as error:
        child.send(f"{type(error).__name__}: {error}")
        return
    child.send(None)
    while request := child.receive():
        child.answer(request)


def main() -> None:
    reader, writer = take_streams()
    preload(sys.argv[1:])
    serve(reader, writer, None)
    os._exit(0)


def _reply(kind: str, payload: Any, line: int | None, states: list[Any]) -> bytes:
    encoded_states, answer = wire.encode(states) if states else b"", wire.encode(payload)
    if wire.REPLY.size + len(encoded_states) + len(answer) > wire.MAX_BYTES:
        raise wire.Unsendable(wire.TOO_LARGE)
    return (
        wire.REPLY.pack(wire.REPLY_KINDS.index(kind), max(line or 0, 0), len(encoded_states)) + encoded_states + answer
    )


class _Output(io.RawIOBase):
    """Keeps the start of what is printed, and drops the rest."""

    name = "<output>"

    def __init__(self) -> None:
        self.kept = b""

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """Stays open when a wrapper is dropped, as others share it."""

    def fileno(self) -> int:
        return 1

    def write(self, content: Any) -> int:
        if len(self.kept) < _KEPT_OUTPUT:
            self.kept += bytes(content[: _KEPT_OUTPUT - len(self.kept)])
        return len(content)


class Child:
    def __init__(self, reader: BinaryIO, writer: BinaryIO) -> None:
        self.reader, self.writer = reader, writer
        self.output = _Output()
        self.recent: deque[tuple[bytes, Any, Any, Any]] = deque(maxlen=8)

    def receive(self) -> bytes:
        header = self.reader.read(wire.LENGTH.size)
        return self.reader.read(wire.LENGTH.unpack(header)[0]) if header else b""

    def send(self, value: Any) -> None:
        self.send_bytes(wire.encode(value))

    def send_bytes(self, message: bytes) -> None:
        self.writer.write(wire.LENGTH.pack(len(message)) + message)
        self.writer.flush()

    def prepare(self, setup: dict[str, Any], confine: Callable[[str, list[str]], None] | None) -> None:
        scratch = setup["scratch"]
        os.chdir(scratch)
        os.environ.update(TMPDIR=scratch, MPLCONFIGDIR=scratch)
        tempfile.tempdir = scratch
        sys.path.append(scratch)  # Last, so that a student's `random.py` hides nothing.
        sys.dont_write_bytecode = True
        sys.argv = [setup["module"] + ".py"]
        self.path = os.path.join(scratch, sys.argv[0])
        self.loader = Loader(setup["module"], self.path, setup["forbid"], lambda *step: self.send(("at", *step)))
        # Held here too, so that code which wraps its buffer anew does not close it.
        sys.stdin = self.stdin = io.TextIOWrapper(io.BytesIO(), "utf-8")
        sys.stdout, sys.stderr = (
            io.TextIOWrapper(self.output, "utf-8", "backslashreplace", write_through=True) for _ in range(2)
        )
        trace = os.open(TRACE_FILE, os.O_WRONLY)
        faulthandler.enable(trace, all_threads=False)
        if sys.platform != "win32":
            faulthandler.register(signal.SIGUSR1, trace, all_threads=False, chain=True)
        apply_limits(setup["memory_mb"])
        if confine:
            os.environ["HOME"] = scratch
            confine(scratch, setup["readable"])

    def answer(self, request: bytes) -> None:
        action, seed, *details = marshal.loads(request)
        if seed is not None:
            self.begin_check(seed)
        if action == "load":
            self.load(*details)
        elif action == "afterthoughts":
            printed = self.output.kept.decode(errors="replace").replace(os.path.dirname(self.path) + os.sep, "")
            self.send((self.changed_argument(), printed))
        else:
            self.send_bytes(self.call(*details))

    def begin_check(self, seed: int) -> None:
        self.output.kept = b""
        self.recent.clear()
        random.seed(seed)
        np.random.seed(seed)
        if "torch" in sys.modules:
            sys.modules["torch"].default_generator.manual_seed(seed)
        if "matplotlib" in sys.modules:
            with contextlib.suppress(Exception):
                sys.modules["matplotlib"].use("Agg")  # The file may have asked for a window.

    def load(self, skip: list[int], essentials_only: bool) -> None:
        with open(self.path, encoding="utf-8") as file:
            source = file.read()
        try:
            self.loader.load(source, skip, essentials_only)
        except MemoryError:
            self.loader.module.__dict__.clear()
            self.send(("memory",))
        else:
            self.send(("loaded", self.loader.problems[:20]))

    def call(self, target: Any, arguments: bytes) -> bytes:
        generators: list[np.random.Generator] = []
        args, kwargs = wire.decode(arguments, generators)
        module = self.loader.module
        line = None
        try:
            if isinstance(target, bytes):
                kind, payload = "returned", pickle.loads(target)(module, *args, **kwargs)
            elif hasattr(module, target):
                function = getattr(module, target)
                line = self.first_line(function)
                self.recent.append((arguments, function, args, kwargs))
                kind, payload = "returned", function(*args, **kwargs)
            else:
                kind, payload = "missing", did_you_mean(target, vars(module))
        except Forbidden as error:
            kind, payload, line = "forbidden", error.args[0], self.line_of(error)
        except BaseException as error:
            builtin = next(cls for cls in type(error).__mro__ if getattr(builtins, cls.__name__, None) is cls)
            kind, payload, line = "raised", (builtin.__name__, message_of(error)), self.line_of(error) or line
        states = [generator.bit_generator.state for generator in generators]
        try:
            return _reply(kind, payload, line, states)
        except wire.Unsendable as error:
            problem = (error.reason, str(error))
        except (MemoryError, OverflowError):
            problem = (wire.TOO_LARGE, wire.TOO_LARGE)
        except Exception as error:
            problem = (wire.NOT_DATA, message_of(error))
        return _reply("unsendable", problem, line, states)

    def first_line(self, function: Any) -> int | None:
        code = getattr(function, "__code__", None)
        return code.co_firstlineno if code and code.co_filename == self.path else None

    def line_of(self, error: BaseException) -> int | None:
        if isinstance(error, SyntaxError) and error.filename == self.path:
            return error.lineno
        lines = [
            line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == self.path
        ]
        return lines[-1] if lines else None

    def changed_argument(self) -> str | None:
        """The name of an argument that a recent call left different from how it arrived."""
        for arguments, function, args, kwargs in self.recent:
            try:
                bind = inspect.signature(function).bind
                old_args, old_kwargs = wire.decode(arguments)
                before, after = bind(*old_args, **old_kwargs).arguments, bind(*args, **kwargs).arguments
                for name, value in before.items():
                    generators: list[np.random.Generator] = []
                    if wire.encode(value, generators) != wire.encode(after[name]) and not generators:
                        return name
            except (TypeError, ValueError):
                continue
        return None
