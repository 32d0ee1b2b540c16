"""The confined side: loads one student's work, then answers requests. Nothing here is trusted once it has loaded."""

from __future__ import annotations

import contextlib
import faulthandler
import functools
import gc
import importlib
import inspect
import io
import itertools
import os
import pickle
import pkgutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from typing import Any, BinaryIO, Callable

import numpy as np

from autograder.kit.errors import did_you_mean
from autograder.kit.programs.launcher import take_streams
from autograder.kit.programs.limits import apply_limits
from autograder.kit.programs.scratch import TRACE_FILE
from autograder.kit.protocol import messages, wire
from autograder.kit.protocol.operations import OPERATIONS, room_to_nest
from autograder.kit.results import Location
from autograder.kit.untrusted import processes, script
from autograder.kit.untrusted.data_files import DataFiles
from autograder.kit.untrusted.denials import DENIALS
from autograder.kit.untrusted.dependence import names_in
from autograder.kit.untrusted.figures import Figures, without_windows
from autograder.kit.untrusted.follow_through import Replacements, with_changes
from autograder.kit.untrusted.forbid import Forbidden
from autograder.kit.untrusted.imports import OwnModules, adapt_library
from autograder.kit.untrusted.loader import Loader, message_of
from autograder.kit.untrusted.objects import Objects, nearest_builtin_name
from autograder.kit.untrusted.randomness import Randomness
from autograder.kit.untrusted.temp_copy import TempCopy

_KEPT_OUTPUT = 2000
_ABSENT = object()
_SET_INSIDE = "`{name}` is set only in indented code, such as a function or an `if`. Set it at the left margin."
_WHILE_WAITING = (*messages.REQUESTS, messages.Returned, messages.Raised)
_class_named = functools.cache(pkgutil.resolve_name)


def preload(libraries: list[str]) -> None:
    """Import the libraries. Text after a module's name and a space is passed to its function `start`."""
    gc.disable()  # Collecting while libraries load finds nothing, and takes a fifth of the time.
    for library in ["numpy.random", "cloudpickle", *libraries, "autograder.kit.checks.mistakes"]:
        name, _, settings = library.partition(" ")
        try:
            module = importlib.import_module(name)
        except Exception:
            continue  # The student's own import then fails, and names the line.
        if settings:
            module.start(settings)
    gc.freeze()  # Else each fork's first collection would copy every page that holds an object.
    gc.enable()


def main() -> None:
    reader, writer = take_streams()
    preload(sys.argv[1:])
    Child(is_confined=False).serve(reader, writer, None)
    os._exit(0)


def _returned(where: Location | None, states: bytes, value: Any, objects: Objects) -> messages.Reply:
    try:
        encoded = wire.encode(value, objects=objects)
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
    def __init__(self, *, is_confined: bool) -> None:
        """Adapt this process in all that is the same for any work, which a fork server does once for its forks."""
        self.reader: BinaryIO = io.BytesIO()
        self.writer: BinaryIO = io.BytesIO()
        self.output = _Output()
        # Held here too, so that code which wraps a buffer anew does not close it.
        self.streams: list[Any] = [io.TextIOWrapper(io.BytesIO(), "utf-8")]
        self.streams += (io.TextIOWrapper(self.output, "utf-8", "backslashreplace", write_through=True) for _ in "12")
        self.randomness = Randomness()
        processes.prepare(is_confined)
        adapt_library("matplotlib", without_windows)
        self.figures: Figures | None = None
        self.temp = TempCopy()
        self.objects = Objects(self.send, self.call_back, self.named)
        # What the names that a check has set held before, and what it has patched in libraries.
        self.replaced: dict[str, list[Any]] = {}
        self.patches: list[tuple[Any, str, Any]] = []
        self.own_operations: dict[str, Callable[..., Any]] = {
            "patch": self.patch,
            "unset": self.unset,
            "put_files": self.temp.receive,
            "get_files": self.temp.contents,
        }
        # Any of the work's threads may call what a check lends, but only while a question is open.
        self.line, self.open_questions, self.pid = threading.RLock(), 0, os.getpid()

    def forget(self) -> None:
        """Drop all that the questions so far have left, such as the classes that the other side has been told of."""
        self.objects = Objects(self.send, self.call_back, self.named)

    def use_loader(self, start: messages.Start) -> None:
        self.loader: Loader = _class_named(start.loader)(start, self.announce)
        self.loader.replacements = Replacements(start.stand_ins, self.borrow)

    def serve(self, reader: BinaryIO, writer: BinaryIO, confine: Callable[[str, list[str]], None] | None) -> None:
        """Answer requests until the other side hangs up."""
        self.reader, self.writer, self.pid = reader, writer, os.getpid()
        try:
            self.prepare(messages.decode(self.receive(), (messages.Start,)), confine)
        except Exception as error:
            self.send(messages.NotStarted(f"{type(error).__name__}: {error}"))
            return
        self.send(messages.Started())
        while request := self.receive():
            self.answer(messages.decode(request, messages.REQUESTS))

    def receive(self) -> bytes:
        header = self.reader.read(wire.LENGTH.size)
        return self.reader.read(wire.LENGTH.unpack(header)[0]) if header else b""

    def send(self, message: object) -> None:
        content = messages.encode(message)
        self.writer.write(wire.LENGTH.pack(len(content)) + content)
        self.writer.flush()

    def announce(self, step: messages.LoadStep) -> None:
        if self.figures and step.where and step.where.file == self.loader.entry:
            self.figures.move_to(step.where.line)
        self.send(step)

    def prepare(self, start: messages.Start, confine: Callable[[str, list[str]], None] | None) -> None:
        scratch = start.scratch
        self.objects.folder = self.temp.folder = scratch
        os.chdir(scratch)
        os.environ["TMPDIR"] = os.environ["MPLCONFIGDIR"] = scratch
        tempfile.tempdir = scratch
        sys.dont_write_bytecode = True
        sys.argv = [start.entry]
        self.data_files = DataFiles(scratch, [start.entry, *start.sources], DENIALS.raised)
        self.data_files.install()  # First, so that a rule against `open` covers it.
        self.use_loader(start)
        with open(self.loader.path, encoding="utf-8", errors="replace") as file:
            self.figures = Figures(file.read(), keeps=start.keeps_figures)
        OwnModules(scratch, start.entry, self.loader.run_helper).install()
        self.randomness.start()
        sys.stdin, sys.stdout, sys.stderr = self.streams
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
        processes.keep_from_forks(self.reader, self.writer)

    def answer(self, request: Any) -> None:
        if isinstance(request, messages.Question):
            if request.seed is not None:
                self.begin_check(request.seed)
            self.open_questions += 1
            reply = self.reply_to(request)
            with self.line:
                self.open_questions -= 1
                DENIALS.end_question()
                self.send(reply)
        elif isinstance(request, messages.Changed):
            self.objects.shared.apply(wire.decode(request.encoded, objects=self.objects))
        elif isinstance(request, messages.Release):
            self.objects.release(request.numbers)
        elif isinstance(request, messages.Reset):
            self.objects.reset()
        elif isinstance(request, messages.Load):
            self.load(request)
        elif isinstance(request, messages.PostMortem):
            printed = self.output.kept.decode(errors="replace").replace(os.path.dirname(self.loader.path) + os.sep, "")
            self.send(messages.Traces(printed))

    def begin_check(self, seed: int) -> None:
        self.output.kept = b""
        if self.figures:
            self.figures.begin_check()
        DENIALS.begin_check()
        self.randomness.seed(seed)
        self.loader.seed(seed)
        if "matplotlib" in sys.modules:
            with contextlib.suppress(Exception):
                sys.modules["matplotlib"].use("Agg")  # The file may have asked for a window.

    def load(self, request: messages.Load) -> None:
        with open(self.loader.path, encoding="utf-8") as file:
            source = file.read()
        self.open_questions += 1
        try:
            self.loader.load(source, request)
        except MemoryError:
            self.loader.module.__dict__.clear()
            self.send(messages.OutOfMemory())
        else:
            DENIALS.begin_check()
            for message in [*self.loader.problems[:20], messages.Loaded()]:
                self.send(message)
        finally:
            self.open_questions -= 1

    def call_back(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Ask the trusted side to do something with what it has lent."""
        return self.ask(functools.partial(messages.Apply, operation), (args, kwargs))

    def borrow(self, name: str, arguments: Any) -> Any:
        return self.ask(functools.partial(messages.Borrow, name), arguments)

    def ask(self, question: Callable[[bytes], messages.Question], arguments: Any) -> Any:
        """Return the trusted side's answer, and answer what it asks meanwhile."""
        if os.getpid() != self.pid:
            DENIALS.needs("another process, with a function or object of the check's")
            raise RuntimeError("what a check lends works in one process only")
        with self.line, room_to_nest():
            if not self.open_questions:
                raise RuntimeError("the call that lent this has ended")
            self.send(question(wire.encode(arguments, objects=self.objects)))
            while not isinstance(message := messages.decode(self.receive(), _WHILE_WAITING), messages.Reply):
                self.answer(message)
            value = wire.decode(message.encoded, objects=self.objects)  # type: ignore[attr-defined]
        if isinstance(message, messages.Raised):
            raise value
        return value

    def named(self, path: str, default: Any = None) -> Any:
        """Return what `module:name` held before any check set it, or the module if there is no name."""
        module, _, name = path.rpartition(":")
        if self.replaced.get(path) and self.replaced[path][0] is not _ABSENT:
            return self.replaced[path][0]
        return getattr(self.loader.module_named(module), name, default) if name else self.loader.module_named(module)

    def reply_to(self, question: Any) -> messages.Reply:
        where, value, kind = None, None, type(question)
        found: Any = None
        target: Any = None
        generators: list[np.random.Generator] = []
        try:
            if kind is messages.Call or kind is messages.Get:
                module, _, name = question.name.rpartition(":")
                DENIALS.uses((name,))
                if self.replaced and kind is messages.Call:
                    found = self.named(question.name, _ABSENT)
                else:
                    found = getattr(self.loader.module_named(module), name, _ABSENT)
                if found is _ABSENT or found is ...:
                    return self.missing(module, name, is_absent=found is _ABSENT, is_variable=kind is messages.Get)
            if kind is messages.Get:
                value = self.objects.shared.marked(found) if question.shares else found
            elif kind is messages.Set:
                self.set(question)
            else:
                args, kwargs = wire.decode(question.arguments, generators, objects=self.objects)
                is_ours = kind is messages.Apply and question.operation in self.own_operations
                if not is_ours:
                    args, kwargs = self.temp.inward((args, kwargs))
                function = found if kind is messages.Call else self.function_for(question, args)
                if self.figures and (kind is messages.Call or (kind is messages.Apply and not is_ours)):
                    self.figures.begin_call()
                target = args[0] if kind is messages.Apply and args else function
                where = self.loader.first_line(target)
                if self.patches and not is_ours:
                    with self.patched():
                        value = function(*args, **kwargs)
                else:
                    value = function(*args, **kwargs)
                value = self.temp.outward(value)
                if getattr(question, "shares", False) or (kind is messages.Apply and not is_ours):
                    value = self.objects.shared.marked(value)
                if kind is messages.Run and type(value) is dict and value.get("where"):
                    where = Location(*value["where"])
        except Forbidden as error:
            return messages.Forbidden(self.loader.locate(error), self.settle(generators), error.args[0])
        except BaseException as error:
            DENIALS.raised(error)
            encoded = b""
            with contextlib.suppress(Exception):
                encoded = wire.encode(error, objects=self.objects)
            is_call = kind is messages.Call or getattr(question, "operation", "") == "call"
            if is_call and issubclass(type(target), type):  # A class refuses arguments in its `__init__`.
                where = self.loader.first_line(inspect.getattr_static(target, "__init__"))
            where, states = self.loader.locate(error) or where, self.settle(generators)
            return messages.Raised(where, states, nearest_builtin_name(error), message_of(error), encoded)
        return _returned(where, self.settle(generators), value, self.objects)

    def missing(self, module: str, name: str, *, is_absent: bool, is_variable: bool) -> messages.Missing:
        if not is_absent or self.loader.has_line_for(name):
            return messages.Missing(None, b"", "")
        advice = did_you_mean(name, vars(self.loader.module_named(module)).keys()).strip()
        if not advice and is_variable and self.loader.sets_inside(name):
            advice = _SET_INSIDE.format(name=name)
        return messages.Missing(None, b"", advice)

    def settle(self, generators: list[np.random.Generator]) -> bytes:
        """Send what a question has changed in place, and return the states of its Generators."""
        self.objects.settle(forget=self.open_questions == 1)
        if self.objects.shared and (changes := self.objects.shared.changes()):
            with contextlib.suppress(wire.Unsendable):
                self.send(messages.Changed(wire.encode(changes, objects=self.objects)))
        return wire.encode([generator.bit_generator.state for generator in generators]) if generators else b""

    def function_for(self, question: Any, args: tuple[Any, ...]) -> Callable[..., Any]:
        if isinstance(question, messages.Run):
            self.data_files.takes_bare_names = False
            return functools.partial(script.run, self.loader)
        if isinstance(question, messages.Borrow):
            return with_changes(self.named(question.name), self.objects)
        if isinstance(question, messages.Probe):
            function = pickle.loads(question.function)
            if hasattr(function, "__code__") and not str(function.__module__).startswith("autograder."):
                DENIALS.uses(itertools.chain(names_in(function.__code__), (a for a in args if type(a) is str)))
            return functools.partial(function, self.loader.module)
        if question.operation == "call":
            DENIALS.uses(str(getattr(args[0], "__qualname__", "")).split("."))
        return self.own_operations.get(question.operation) or OPERATIONS[question.operation]

    def set(self, question: messages.Set) -> None:
        module, _, name = question.name.rpartition(":")
        value = wire.decode(question.value, objects=self.objects)
        self.replaced.setdefault(question.name, []).append(getattr(self.loader.module_named(module), name, _ABSENT))
        setattr(self.loader.module_named(module), name, value)

    def unset(self, path: str) -> None:
        module, _, name = path.rpartition(":")
        before = self.replaced[path].pop() if self.replaced.get(path) else _ABSENT
        if before is _ABSENT:
            delattr(self.loader.module_named(module), name)
        else:
            setattr(self.loader.module_named(module), name, before)

    def patch(self, places: list[tuple[Any, str, Any]], seedings: list[tuple[str, str, tuple[Any, ...]]]) -> None:
        self.patches = [(importlib.import_module(o) if type(o) is str else o, name, new) for o, name, new in places]
        for module, name, args in seedings:
            getattr(importlib.import_module(module), name)(*args)

    @contextlib.contextmanager
    def patched(self) -> Iterator[None]:
        before = [(owner, name, inspect.getattr_static(owner, name)) for owner, name, _ in self.patches]
        try:
            for patch in self.patches:
                setattr(*patch)
            yield
        finally:
            for patch in before:
                setattr(*patch)
