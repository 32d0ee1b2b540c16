"""The confined side: loads one student's work, then answers requests. Nothing here is trusted once it has loaded."""

from __future__ import annotations

import builtins
import contextlib
import faulthandler
import gc
import importlib
import inspect
import io
import itertools
import os
import pickle
import signal
import sys
import tempfile
from collections import deque
from typing import Any, BinaryIO, Callable

import numpy as np

from autograder.kit.errors import did_you_mean
from autograder.kit.programs.launcher import take_streams
from autograder.kit.programs.limits import apply_limits
from autograder.kit.programs.scratch import TRACE_FILE
from autograder.kit.protocol import messages, wire
from autograder.kit.results import Location
from autograder.kit.untrusted import processes
from autograder.kit.untrusted.denials import DENIALS
from autograder.kit.untrusted.dependence import names_in
from autograder.kit.untrusted.forbid import Forbidden
from autograder.kit.untrusted.imports import OwnModules
from autograder.kit.untrusted.loader import Loader, message_of
from autograder.kit.untrusted.randomness import Randomness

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


def warm_up() -> None:
    """Run our own code on nothing, so that no fork pays for compiling its patterns and specialising its bytecode."""
    child = Child(io.BytesIO(), io.BytesIO())
    child.loader = Loader(messages.Start("/", "_warm_up.py", ("_warm_up.py",), 0, (), ()), child.send)
    values: list[object] = [np.zeros((2, 2)), 1.0, "a"]
    if "torch" in sys.modules:
        values.append(sys.modules["torch"].from_numpy(values[0]))
    for _ in range(10):
        child.loader.load("import numpy as np\ndef same(x):\n    return x\n", messages.Load())
        for value in values:
            child.answer(messages.encode(messages.Call("same", wire.encode(((value,), {})), seed=1)))
    del sys.modules["_warm_up"]


def serve(reader: BinaryIO, writer: BinaryIO, confine: Callable[[str, list[str]], None] | None) -> None:
    """Answer requests until the other side hangs up."""
    child = Child(reader, writer)
    try:
        child.prepare(messages.decode(child.receive(), (messages.Start,)), confine)
    except Exception as error:
        child.send(messages.NotStarted(f"{type(error).__name__}: {error}"))
        return
    child.send(messages.Started())
    while request := child.receive():
        child.answer(request)


def main() -> None:
    reader, writer = take_streams()
    preload(sys.argv[1:])
    serve(reader, writer, None)
    os._exit(0)


def _returned(where: Location | None, states: bytes, value: Any) -> messages.Reply:
    try:
        encoded = wire.encode(value)
        if len(states) + len(encoded) > wire.MAX_BYTES - 1000:  # The header needs room too.
            raise wire.Unsendable(wire.TOO_LARGE)
    except wire.Unsendable as error:
        return messages.Unsendable(where, states, error.reason, error.detail[:1000])
    except (MemoryError, OverflowError):
        return messages.Unsendable(where, states, "too_large")
    except Exception as error:
        return messages.Unsendable(where, states, "not_data", message_of(error))
    return messages.Returned(where, states, encoded)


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
        self.randomness = Randomness()
        self.recent: deque[tuple[bytes, Any, Any, Any]] = deque(maxlen=8)

    def receive(self) -> bytes:
        header = self.reader.read(wire.LENGTH.size)
        return self.reader.read(wire.LENGTH.unpack(header)[0]) if header else b""

    def send(self, message: object) -> None:
        content = messages.encode(message)
        self.writer.write(wire.LENGTH.pack(len(content)) + content)
        self.writer.flush()

    def prepare(self, start: messages.Start, confine: Callable[[str, list[str]], None] | None) -> None:
        scratch = start.scratch
        os.chdir(scratch)
        os.environ.update(TMPDIR=scratch, MPLCONFIGDIR=scratch)
        tempfile.tempdir = scratch
        sys.dont_write_bytecode = True
        sys.argv = [start.entry]
        self.loader = Loader(start, self.send)
        OwnModules(scratch, start.entry, self.loader.run_helper).install()
        self.randomness.install()
        # Held here too, so that code which wraps its buffer anew does not close it.
        sys.stdin = self.stdin = io.TextIOWrapper(io.BytesIO(), "utf-8")
        sys.stdout, sys.stderr = (
            io.TextIOWrapper(self.output, "utf-8", "backslashreplace", write_through=True) for _ in range(2)
        )
        trace = os.open(TRACE_FILE, os.O_WRONLY)
        faulthandler.enable(trace, all_threads=False)
        if sys.platform != "win32":
            faulthandler.register(signal.SIGUSR1, trace, all_threads=False, chain=True)
        apply_limits(start.memory_mb)
        DENIALS.report_to(self.send)
        if confine:
            # A folder of its own, so that a file that is missed there is known to be on the student's computer.
            os.environ["HOME"] = os.path.join(scratch, ".home")
            os.mkdir(os.environ["HOME"])
            confine(scratch, list(start.readable))
            DENIALS.watch(scratch, start.readable)
        processes.prepare(self.reader, self.writer, confined=confine is not None)

    def answer(self, content: bytes) -> None:
        request = messages.decode(content, messages.REQUESTS)
        if isinstance(request, (messages.Call, messages.Get, messages.Set, messages.Probe)):
            if request.seed is not None:
                self.begin_check(request.seed)
            reply = self.reply_to(request)
            DENIALS.end_question()
            self.send(reply)
        elif isinstance(request, messages.Load):
            self.load(request)
        elif isinstance(request, messages.PostMortem):
            printed = self.output.kept.decode(errors="replace").replace(os.path.dirname(self.loader.path) + os.sep, "")
            self.send(messages.Traces(self.changed_argument(), printed))

    def begin_check(self, seed: int) -> None:
        self.output.kept = b""
        self.recent.clear()
        DENIALS.begin_check()
        self.randomness.seed(seed)
        if "matplotlib" in sys.modules:
            with contextlib.suppress(Exception):
                sys.modules["matplotlib"].use("Agg")  # The file may have asked for a window.

    def load(self, request: messages.Load) -> None:
        with open(self.loader.path, encoding="utf-8") as file:
            source = file.read()
        try:
            self.loader.load(source, request)
        except MemoryError:
            self.loader.module.__dict__.clear()
            self.send(messages.OutOfMemory())
        else:
            DENIALS.begin_check()
            for message in [*self.loader.problems[:20], messages.Loaded()]:
                self.send(message)

    def reply_to(self, question: messages.Call | messages.Get | messages.Set | messages.Probe) -> messages.Reply:
        module, where, value = self.loader.module, None, None
        generators: list[np.random.Generator] = []

        def states() -> bytes:
            return wire.encode([generator.bit_generator.state for generator in generators]) if generators else b""

        try:
            if isinstance(question, (messages.Call, messages.Get)):
                DENIALS.uses([question.name])
            if isinstance(question, messages.Probe):
                args, kwargs = wire.decode(question.arguments, generators)
                function = pickle.loads(question.function)
                if hasattr(function, "__code__") and not str(function.__module__).startswith("autograder."):
                    DENIALS.uses(itertools.chain(names_in(function.__code__), (a for a in args if type(a) is str)))
                value = function(module, *args, **kwargs)
            elif isinstance(question, messages.Set):
                setattr(module, question.name, wire.decode(question.value))
            elif not hasattr(module, question.name):
                return messages.Missing(None, b"", did_you_mean(question.name, vars(module)).strip())
            elif isinstance(question, messages.Get):
                value = getattr(module, question.name)
            else:
                function = getattr(module, question.name)
                where = self.loader.first_line(function)
                args, kwargs = wire.decode(question.arguments, generators)
                self.recent.append((question.arguments, function, args, kwargs))
                value = function(*args, **kwargs)
        except Forbidden as error:
            return messages.Forbidden(self.loader.locate(error), states(), error.args[0])
        except BaseException as error:
            DENIALS.raised(error)
            builtin = next(cls for cls in type(error).__mro__ if getattr(builtins, cls.__name__, None) is cls)
            return messages.Raised(self.loader.locate(error) or where, states(), builtin.__name__, message_of(error))
        return _returned(where, states(), value)

    def changed_argument(self) -> str:
        """Return the name of an argument that a recent call left different from how it arrived."""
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
        return ""
