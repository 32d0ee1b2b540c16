"""One run of one check on one piece of work: passes its steps over the line, and keeps the last few."""

from __future__ import annotations

import contextlib
import os
import re
import sys
import traceback
from collections import Counter, deque
from collections.abc import Container, Iterator
from typing import Any, Callable

import cloudpickle
import numpy as np
from _pytest.outcomes import Failed

from autograder.kit.causes import Cause
from autograder.kit.checks.answers import letter_in
from autograder.kit.checks.check import Check
from autograder.kit.checks.seeding import program_seed, seed_globals
from autograder.kit.checks.steps import Code, Step, shown_value
from autograder.kit.checks.structure import names_in_probe
from autograder.kit.checks.summaries import summarise
from autograder.kit.objects.handles import Handle, Running, address_of, new_handle
from autograder.kit.objects.link import Gone, plain_exception
from autograder.kit.objects.patches import Patches
from autograder.kit.objects.permits import Permits, Unlearnt
from autograder.kit.programs.launcher import SandboxFault
from autograder.kit.programs.program import Program
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol import messages, temp_files, wire
from autograder.kit.protocol.messages import Missing, Raised, Reply, Returned
from autograder.kit.protocol.replies import builtin_exception
from autograder.kit.results import Location
from autograder.kit.values.encoding import Encoder

_KEPT_CALLS = 8
# The steps with objects are kept to be shown, up to this many and this size.
_KEPT_STEPS = 200
_KEPT_BYTES = 100_000
_WITHOUT_DATA = frozenset({"get", "unset", "vars", "getattr", "delattr", "exit", "format"})


class NoAnswer(Failed):
    """A step gave nothing to check. `pytest.raises(Exception)` lets it through, and fixtures unwind cleanly."""


class Withheld(Exception):
    """The check was about to repeat a graded step, or has made the one that was wanted."""


class CheckRun:
    def __init__(
        self,
        check: Check,
        program: Program,
        seed: int,
        withheld: Container[int] = (),
        checks_to_come: int = 0,
        permits: Permits | None = None,
    ) -> None:
        """The run ends before any step whose fingerprint is `withheld`. Without `permits`, all is permitted."""
        self.check, self.program, self.seed, self._withheld = check, program, seed, withheld
        self.permits, self.patches = permits or Permits(is_learning=True), Patches()
        self.permits.check = check.function
        # The run also ends after the step with this key.
        self.last_key: object = None
        self.run_reference: Callable[[tuple[Any, ...]], Any] | None = None
        # Says, of a name that is about to be called, whether the rest of the check gets only a moment.
        self.may_hurry: Callable[[str], bool] | None = None
        self.fingerprints: set[int] = set()
        self.calls: deque[Step] = deque(maxlen=_KEPT_CALLS)
        # Remembered, so that a check with a bare `except` cannot turn it into a pass.
        self.fatal: BaseException | None = None
        self.unfinished: Step | None = None
        # The two sides of the last comparison for equality that failed in an `assert`.
        self.unequal: tuple[Any, Any] | None = None
        # The names that the check has asked of the work and its objects.
        self.reached: set[str] = set()
        self._steps: list[Step] = []
        self._is_cut = False
        self._repeats: Counter[tuple[str, str, int | None]] = Counter()
        # Above 0 while a step is under way, or while we ask something for our own sake.
        self._depth = 0
        Running.run = self
        seed_globals(seed)
        program.begin_check(program_seed(seed), checks_to_come, check.seconds, load=not check.runs_only_scripts)
        self._link = program.link

    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], *, shares: bool = False) -> Any:
        __tracebackhide__ = True
        step = Step("function", name, args, kwargs)
        if self.may_hurry and self.may_hurry(name):
            self.may_hurry = None
            self.program.hurry()
        return self._cross(step, lambda sent: messages.Call(name, sent, shares=shares), f"{_own(name)}()", shares)

    def get(self, name: str, *, shares: bool, is_needed: bool) -> Any:
        """Return a variable. A missing one ends the check if it `is_needed`, and is otherwise an AttributeError."""
        __tracebackhide__ = True
        if is_needed or self.fatal:
            return self._cross(Step("get", name), lambda sent: messages.Get(name, shares=shares), _own(name), shares)
        if (value := self.if_there(lambda: self.get(name, shares=shares, is_needed=True), self)) is self:
            raise AttributeError(_own(name))
        return value

    def set(self, name: str, value: Any) -> None:
        __tracebackhide__ = True
        self._cross(Step("set", name, (value,)), lambda sent: messages.Set(name, sent), "")
        self.program.link.replaced.add(name)

    def unset(self, name: str) -> None:
        """Undo the last `set`, or else delete the name. `mock.patch` ends by deleting what it has set."""
        __tracebackhide__ = True
        self._cross(Step("unset", name, (name,), {}), lambda sent: messages.Apply("unset", sent), "")

    def apply(self, target: Any, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Do an operation on the object of a handle."""
        __tracebackhide__ = True
        address = target._address
        if address.name and operation == "call":
            return self.call(address.name, args, kwargs, shares=address.shares)
        origins = {"call": f"{address.origin}()"[-80:], "iter": address.origin, "next": address.origin}
        origin = f".{args[0]}" if operation == "getattr" else origins.get(operation, operation.removeprefix("i"))
        if type(target)._data_type:
            target = new_handle(Handle, address)  # The object, and not a copy of its data.
        step, shares = Step(operation, origin, (target, *args), kwargs), address.shares
        return self._cross(step, lambda sent: messages.Apply(operation, sent, shares=shares), origin, shares)

    def probe(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        # By value: the other side cannot import the file of checks.
        with contextlib.suppress(KeyError, AttributeError):
            cloudpickle.register_pickle_by_value(sys.modules[function.__globals__["__name__"]])
        self.reached |= names_in_probe(function, [*args, *kwargs.values()])
        step = Step("probe", getattr(function, "__name__", "probe"), args, kwargs)
        return self._cross(step, lambda sent: messages.Probe(cloudpickle.dumps(function), sent), f"{step.name}()")

    def run_script(self, text: str, arguments: tuple[Any, ...], *, of_reference: bool = False) -> Any:
        """Run the work as a program, in a new process. `text` is how feedback shows that."""
        __tracebackhide__ = True
        if not of_reference:
            return self._cross(Step("run", text, arguments, {}), messages.Run, "")
        if self.run_reference is None:
            raise RuntimeError("a public check may not use the reference")
        return self.run_reference(arguments)

    def if_there(self, ask: Callable[[], Any], default: Any) -> Any:
        """Return what `ask` gets from the work, or `default` if it gets nothing. That is no step of the check's."""
        fatal, unfinished, self._depth = self.fatal, self.unfinished, self._depth + 1
        try:
            return ask()
        except (NoAnswer, Exception):
            if not isinstance(self.fatal, (Stopped, SandboxFault, Unlearnt)):
                self.fatal, self.unfinished = fatal, unfinished
            return default
        finally:
            self._depth -= 1

    def describe(self, target: Any) -> str | None:
        """Return a handle's `repr` for a message, if the process can still give one."""
        if self.fatal or not self.program.link.has(target._address):
            return None
        text = self.if_there(lambda: self.apply(target, "repr", (), {}), None)
        self.fatal = None if isinstance(self.fatal, Stopped) else self.fatal
        return text[:300] if type(text) is str and " at 0x" not in text else None

    @property
    def looks_for_example(self) -> bool:
        return self._withheld != () or self.last_key is not None

    def answers(self) -> list[Any]:
        """Return the name and a summary of the answer of each step that is kept."""
        return [
            [
                _own(step.name),
                *_summarise_step(step, step.reply),
                *(_summarise_effect(effect) for effect in step.effects),
            ]
            for step in self.calls
            if step.reply and not self.program.is_trial
        ]

    def let_go(self) -> None:
        """Drop the steps, and the frames in their errors, which would hold handles until the next collection."""
        for step in (*self.calls, *self._steps):
            if step.error:
                traceback.clear_frames(step.error.__traceback__)
        self.calls.clear()
        self._steps.clear()
        self.unfinished = self.unequal = None

    def code_for(self, step: Step) -> Code:
        code = self.program.config.dialect.code_for(step, self._steps if step.has_objects else (), self._link)
        if self._link.temp_roots:  # The files are inputs too, and may be graded ones.
            return Code(code.text, False)
        return Code(f"# Some steps are left out.\n{code.text}", False) if self._is_cut and step.has_objects else code

    def _cross(self, step: Step, question: Callable[[bytes], Any], origin: str, shares: bool = False) -> Any:
        __tracebackhide__ = True
        link = self.program.link
        self.reached.add(_name_reached(step))
        before, crossings = link.expect(origin, shares), link.crossings
        is_own = not self._depth
        self._depth += 1
        try:
            if not self.fatal:
                self._ask(step, question, is_own)
        finally:
            self._depth -= 1
            link.expect(*before)
            step.has_objects |= link.crossings != crossings
        if is_own and step.has_objects:
            self._keep(step, link)
        if is_own and step.key == self.last_key:
            self.fatal = self.fatal or Withheld()
        if isinstance(step.reply, Returned) and not self.fatal:
            return step.reply.value
        if isinstance(step.error, NotImplementedError) and step.reply and self._is_a_raise(step.reply.where):
            self.unfinished = step
        if isinstance(step.error, (Exception, SystemExit)) and not self.fatal:
            raise step.error
        self.fatal = self.fatal or step.error
        raise NoAnswer(str(self.fatal))

    def _is_a_raise(self, where: Location | None) -> bool:
        """Return whether the work itself raises at this line."""
        return bool(where and re.match(self.program.config.dialect.stub_line, self.program.work.line_at(where)))

    def _ask(self, step: Step, question: Callable[[bytes], Any], is_own: bool) -> None:
        generators: list[np.random.Generator] = []
        patched = self.patches.current()
        with self.patches.lifted(patched) if patched else _NOTHING:
            try:
                link = self.program.link
                link.shared.pins = step.operation == "get"
                link.wants_copies = not link.shares and step.operation in ("function", "get", "probe")
                changed = link.shared.changes(sweep=is_own and not self.calls) if link.shared else None
                changes = wire.encode(changed, objects=link) if changed else b""
                asked = question(self._encode(step, generators))
            except (Exception, Unlearnt) as error:
                # It must not pass for the student's own error in `pytest.raises(TypeError)`.
                self.fatal = self.fatal or (Stopped("crashed", Cause("object_gone")) if type(error) is Gone else error)
                return
            if step.fingerprint is not None:
                self.fingerprints.add(step.fingerprint)
                if step.fingerprint in self._withheld:
                    self.fatal = Withheld()
                    return
            if is_own:
                step.repeat = self._repeats[step.key[:3]]
                self._repeats[step.key[:3]] += 1
                self.calls.append(step)
                link.effects = []
            try:
                if step.operation == "run":
                    step.reply = self.program.run_once(asked)
                else:
                    self._repeat_patches(patched)
                    with self._sharing_files() if is_own and self.program.link.temp_roots else _NOTHING:
                        step.reply = self.program.ask(asked, generators, changes)
                    step.effects = tuple(link.effects)
                if not isinstance(step.reply, Returned):
                    step.error = self._error_in(step, step.reply)
            except (Stopped, SandboxFault, Unlearnt, wire.Unsendable) as error:
                step.error, self.fatal = error, self.fatal or error

    def _encode(self, step: Step, generators: list[np.random.Generator]) -> bytes:
        link, crossings = self.program.link, self.program.link.crossings
        if step.operation == "get":
            return b""
        value = step.args[0] if step.operation == "set" else (step.args, step.kwargs)
        is_shared = link.shares and step.kwargs is not None
        if is_shared:
            kwargs = step.kwargs or {}
            args, values = link.shared.marked((step.args, tuple(kwargs.values())), with_arrays=True)
            value = args, dict(zip(kwargs, values))
        step.arguments = wire.encode(value, generators, keep_grad=True, objects=link)
        step.has_objects = link.crossings != crossings
        if not (generators or step.has_objects or is_shared or link.temp_roots or step.operation == "unset"):
            step.fingerprint = hash(step.arguments)
        elif step.operation not in _WITHOUT_DATA:
            # Steps that differ only in a Generator's state look the same to a student.
            is_call = step.operation == "function" and not step.has_objects
            values = (*step.args, *(step.kwargs or {}).values())
            data = [v for v in values if type(v) is not np.random.Generator and not address_of(v)]
            if link.temp_roots:
                data = temp_files.moved(data, link.temp_roots, ["temp"] * len(link.temp_roots))
            step.fingerprint = hash(wire.encode(data, objects=_Blank)) if data or generators or is_call else None
        return step.arguments

    def _repeat_patches(self, patched: list[tuple[Any, str, Any]]) -> None:
        link, seedings = self.program.link, self.patches.seedings
        if seedings or ((patched or link.patched) and [*map(_ids, patched)] != [*map(_ids, link.patched)]):
            places = [(owner if isinstance(owner, type) else owner.__name__, *rest) for owner, *rest in patched]
            sent = wire.encode(((places, seedings), {}), objects=link)
            link.patched, self.patches.seedings = patched, []
            self.program.ask(messages.Apply("patch", sent))

    def note_temporary(self, path: str) -> None:
        """Share a file or folder that the check has just made with the student's process."""
        roots = self.program.link.temp_roots
        if not self._depth and not any(path.startswith(root + os.sep) for root in roots):
            roots.append(path)

    @contextlib.contextmanager
    def _sharing_files(self) -> Iterator[None]:
        link, here = self.program.link, os.getcwd()
        roots, before = link.temp_roots, temp_files.read(link.temp_roots)
        here = here if any(here.startswith(root) for root in roots) else ""
        self.program.ask(messages.Apply("put_files", wire.encode(((roots, before, here), {}))))
        yield
        if link is self.program.link:
            reply = self.program.ask(messages.Apply("get_files", wire.encode(((), {}))))
            try:
                temp_files.write(roots, before, reply.value if isinstance(reply, Returned) else None)
            except (ValueError, OSError):
                raise Stopped("crashed", Cause("garbled")) from None
        if not before:
            roots.clear()

    def _error_in(self, step: Step, reply: Reply) -> BaseException:
        if not isinstance(reply, Raised):
            return NoAnswer(reply.suggestion if isinstance(reply, Missing) else repr(reply))
        kind = builtin_exception(reply.error)
        error = reply.value if isinstance(reply.value, kind) else plain_exception(kind, (), reply.message)
        if not isinstance(error, (Exception, SystemExit)):
            return Stopped("crashed", Cause("raised_exit", {"error": reply.error}), reply.where)
        # It would end the check's own loop, as in `all(map(student.f, cases))`.
        if isinstance(error, StopIteration) and step.operation != "next" and not self.permits.here(f"stop {step.name}"):
            return plain_exception(RuntimeError, ("StopIteration",), "StopIteration")
        return self.program.config.dialect.raised(error)

    def _keep(self, step: Step, link: Any) -> None:
        size = len(step.arguments) + (len(step.reply.encoded) if isinstance(step.reply, Returned) else 0)
        self._link = link
        if size <= _KEPT_BYTES:
            if len(self._steps) >= _KEPT_STEPS:
                del self._steps[_KEPT_STEPS // 2]
                self._is_cut = True
            self._steps.append(step)


_NOTHING = contextlib.nullcontext()


class _Blank:
    """Encodes every object alike, since the numbers of objects differ from run to run."""

    @staticmethod
    def encode(value: Any, encoder: Encoder, depth: int, *, is_data: bool) -> Any:
        return encoder.data(value, depth) if is_data else None


def _name_reached(step: Step) -> str:
    if step.operation in ("function", "get", "set"):
        return step.name.replace(":", ".")
    return (
        step.args[1]
        if step.operation == "getattr"
        else "__main__"
        if step.operation == "run"
        else f"__{step.operation}__"
    )


def _ids(patch: tuple[Any, str, Any]) -> tuple[int, str, int]:
    return id(patch[0]), patch[1], id(patch[2])


def _own(name: str) -> str:
    """Return a name without its module."""
    return name.rpartition(":")[2]


def summarise_reply(reply: Reply) -> list[Any]:
    """Summarise the bytes that came back, since the check may have changed the value since."""
    answer = shown_value(reply.encoded) if isinstance(reply, Returned) else _said_in(reply)
    return [type(reply).__name__.lower(), summarise(answer)]


def _summarise_step(step: Step, reply: Reply) -> list[Any]:
    """Summarise a step's reply. A variable that holds an option gets that option's hint, however it is written."""
    letter = letter_in(reply.value) if step.operation == "get" and isinstance(reply, Returned) else None
    return ["returned", summarise(letter)] if letter else summarise_reply(reply)


def _summarise_effect(encoded: bytes) -> Any:
    """Leave out the numbers of lent objects and shared parts, which depend on the checks that ran before."""
    try:
        value = shown_value(encoded)
        return summarise([value[0][1:], value[1]] if type(value) is tuple else [part for _, part in value])
    except (ValueError, TypeError, LookupError):
        return ""


def _said_in(reply: Reply) -> list[str]:
    return [text for text in vars(reply).values() if type(text) is str]
