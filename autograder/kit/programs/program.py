"""One piece of work as the trusted side sees it: load it, ask it, and start again after a crash."""

from __future__ import annotations

import contextlib
import gc
import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, Callable

import numpy as np

from autograder.kit.causes import DENIED, Cause
from autograder.kit.checks.structure import notes_on
from autograder.kit.objects.link import Link
from autograder.kit.programs.connection import Connection, our_fault
from autograder.kit.programs.launcher import Launcher, SandboxFault
from autograder.kit.programs.limits import AMPLE, HURRIED_SHARE, WALL_FACTOR, Budget
from autograder.kit.programs.watch import Stopped, Watch, out_of_memory
from autograder.kit.protocol import messages, wire
from autograder.kit.protocol.messages import Denied, LoadProblem, LoadStep, Question, Raised, Reply, Returned, Traces
from autograder.kit.protocol.operations import room_to_nest
from autograder.kit.protocol.replies import check_reply
from autograder.kit.results import Note, by_location
from autograder.kit.work import RunConfig, Work, libraries_to_preload

IMPORT_SECONDS = 30
# After this many top-level statements have hung or crashed, the rest run only if a definition needs them.
_PATIENT_LOADS = 4
_MAX_LOADS = 10
_MAX_PROBLEMS = 20
# Of the calls that the work makes to what one check lends.
_MAX_CALLBACK_BYTES = 256 * 2**20
_MAX_NESTING = 300
_MAX_EFFECTS, _MAX_EFFECT_BYTES = 4, 100_000
_MEANWHILE = (messages.Class, messages.Changed, messages.Apply, messages.Borrow)


class Program:
    def __init__(
        self, launcher: Launcher, work: Work, config: RunConfig, budget: Budget = AMPLE, sources: Collection[str] = ()
    ) -> None:
        """`sources` are the files that a Location may name. The default is the work's whole listing."""
        self.work, self._launcher, self._budget = work, launcher, budget
        self.config = replace(config, limits=budget.fit(config.limits), libraries=libraries_to_preload(work, config))
        self._sources = sources or list(work.listing)
        self._connection: Connection | None = None
        self._skip: list[int] = []
        self._step: LoadStep | None = None
        self._essentials_from: int | None = None
        self._last_stop = Cause("deadline")
        self._denied_step: Denied | None = None
        self._unloadable: Stopped | None = None
        self._fault: SandboxFault | None = None
        self._seed: int | None = None
        self._seconds = config.limits.seconds
        self.check_seed = 0
        self._own_limit: float | None = None
        self._received = self._called_back = self._depth = 0
        # The objects that have crossed. Each process has a new one.
        self.link = Link()
        self._first_load = True
        # Filled by the first load alone, which comes before any hidden call.
        self.notes = notes_on(work, config)
        # What the work has needed and been denied since the check began. See `verdict.as_denied`.
        self.denial: Denied | None = None
        # Answers for the work's `stand_ins`.
        self.relay: Callable[[Program, messages.Borrow], Reply] | None = None
        # Is told of each question, with its answer and `Link.effects`.
        self.observer: Callable[[Question, Reply, list[bytes]], None] | None = None
        # Whether the next check gets only a moment.
        self.is_hurried = False
        # Whether only the status of its checks is wanted, so that no time is spent on why one fails.
        self.is_trial = False

    def __enter__(self) -> Program:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def begin_check(
        self, seed: int, checks_to_come: int = 0, seconds: float | None = None, *, load: bool = True
    ) -> None:
        """Load the work, which a check that times its calls must not pay for. Only `ask` raises if that fails.

        The next question starts a new allowance of time, with the global random generators reseeded. That is
        `seconds`, if the check has a limit of its own.
        """
        self._seed, self._seconds = seed, self._budget.seconds(self.config.limits, checks_to_come)
        self.check_seed = seed
        own = seconds and self._budget.seconds(replace(self.config.limits, seconds=seconds), checks_to_come)
        self.denial, self._own_limit, self._called_back = None, own, 0
        if self.is_hurried:
            self.hurry()
        if self._received > 2**20 and self._budget.is_short_of_memory:
            gc.collect()  # A failed check's answers are held by its traceback, which refers to itself.
            self._received = 0
        # Limits are sampled. What the last check got away with must not be blamed on this one.
        if self._connection and self._connection.scratch.is_overfull():
            self.close()
        if load and not self._connection:
            try:
                with contextlib.suppress(Stopped):
                    self._load()
            except SandboxFault as fault:
                self._fault = fault

    def hurry(self) -> None:
        """Leave the check that is under way only a moment."""
        self._own_limit = min(self._own_limit or self._seconds, max(HURRIED_SHARE * self._seconds, 0.05))
        if self._connection:
            self._connection.watch.allow(self._own_limit)

    def ask(self, question: Question, generators: Sequence[np.random.Generator] = (), changes: bytes = b"") -> Reply:
        """Return the work's answer, and advance the Generators in the question. Raises Stopped if none comes."""
        fault, self._fault = self._fault, None
        if fault:
            raise fault
        connection = self._connection or self._load()
        self._depth += 1
        try:
            if not connection.tape.ahead:
                self.start_allowance(connection)
            if self._depth == 1:
                self._release(connection, now=False)
            question.seed, self._seed = self._seed, None
            if changes:
                connection.send(messages.Changed(changes))
            connection.send(question)
            reply: Reply = self._await(connection, messages.ANSWERS)
            if isinstance(reply, Returned):
                self._received += len(reply.encoded)
                if not self._budget.has_room_for(len(reply.encoded)):
                    reply = messages.Unsendable(reply.where, reply.states, "too_large")
            if self._own_limit and not self.is_trial:
                connection.watch.look()
            check_reply(reply, self.config.forbid, generators, self.link)
        except BaseException as error:
            raise self._end(error) from None
        finally:
            self._depth -= 1
        if self.observer:
            self.observer(question, reply, self.link.effects)
        if isinstance(reply, Raised) and reply.error == "MemoryError":
            self.close()  # What it still holds would starve the next check.
        elif isinstance(reply, Raised) and reply.error == "OSError":
            with our_fault():
                connection.scratch.require_room()
        if (self._denied_step or self._essentials_from is not None) and _lacks_a_name(question, reply):
            self.denial = self.denial or self._denied_step
            if self._essentials_from is not None:  # We may have left out the line that sets it.
                raise Stopped("timeout", Cause("unloadable").because(self._last_stop), reply.where)
        return reply

    def start_allowance(self, connection: Connection) -> None:
        """Do what comes before the first question of a check, unless that has been asked."""
        if self._seed is not None:
            if self.link.owes_reset:
                self.link.owes_reset = False
                connection.send(messages.Reset())
            self._release(connection, now=True)
            connection.watch.allow(self._own_limit or self._seconds, is_hurried=self.is_hurried)

    def plain_connection(self) -> Connection | None:
        """Return the connection if it is up, and nothing but their bytes decides what a check makes of its answers."""
        link = self.link
        has_history = link.patched or link.replaced or link.temp_roots or self._essentials_from is not None
        is_watched = self.observer or self._own_limit or self._budget.is_short_of_memory
        return None if has_history or is_watched or self._fault else self._connection

    def run_once(self, question: messages.Run, work: Work | None = None) -> Reply:
        """Return the answer of a new process that has loaded nothing, on this work or another."""
        work, sources = (work, list(work.listing)) if work else (self.work, self._sources)
        with Program(self._launcher, work, self.config, self._budget, sources) as fresh:
            fresh._seed, fresh._seconds, fresh._own_limit = self.check_seed, self._seconds, self._own_limit
            fresh.check_seed, fresh.relay = self.check_seed, self.relay
            fresh._connection = Connection(self._launcher, work, fresh.config, sources, self._budget.deadline)
            try:
                return fresh.ask(question)
            finally:
                self.denial = self.denial or (fresh.denial if work is self.work else None)

    def post_mortem(self) -> Traces:
        """Return what the calls of a failed check left behind, if their process is still there to say."""
        traces = Traces()
        if self._connection and self._seed is None:
            with contextlib.suppress(Stopped):
                try:
                    self._connection.watch.allow(self._seconds)
                    self._connection.send(messages.PostMortem())
                    traces = self._receive(self._connection, (Traces,))
                except BaseException as error:
                    raise self._end(error) from None
        return traces

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            self.link = Link()
            connection.close()

    def _release(self, connection: Connection, *, now: bool) -> None:
        if unused := self.link.released(now=now):
            connection.send(messages.Release(unused))

    def _await(self, connection: Connection, kinds: tuple[type, ...], tick: Callable[[], None] | None = None) -> Any:
        """Return the next message of these kinds, and serve what the program asks meanwhile."""
        while not isinstance(message := self._receive(connection, (*kinds, *_MEANWHILE), tick), kinds):
            is_borrow = isinstance(message, messages.Borrow)
            effect = b"" if is_borrow else getattr(message, "arguments", b"") or getattr(message, "encoded", b"")
            if 0 < len(effect) < _MAX_EFFECT_BYTES and len(self.link.effects) < _MAX_EFFECTS:
                self.link.effects.append(effect)
            if is_borrow and not self.relay:
                raise wire.Malformed("no function is replaced")
            if is_borrow or isinstance(message, messages.Apply):
                self._called_back += 0 if is_borrow else len(message.arguments)
                if self._called_back > _MAX_CALLBACK_BYTES or not self._budget.has_room_for(len(message.arguments)):
                    raise Stopped("crashed", Cause("callback_limit", {"mb": _MAX_CALLBACK_BYTES >> 20}))
                if self._depth > _MAX_NESTING:
                    raise Stopped("crashed", Cause("raised", {"error": "RecursionError"}))
                with room_to_nest():
                    answer = self.relay(self, message) if is_borrow and self.relay else self.link.lender.answer(message)
                if self._connection is not connection:  # It ended in a question that the check asked meanwhile.
                    raise Stopped("crashed", Cause("object_gone"))
                connection.send(answer)
            else:
                self.link.note(message)
            connection.watch.tick()
        return message

    def _receive(self, connection: Connection, kinds: tuple[type, ...], tick: Callable[[], None] | None = None) -> Any:
        while isinstance(message := connection.receive((*kinds, Denied), tick), Denied):
            if message.what not in DENIED:
                raise wire.Malformed("no such denial")
            self.denial = self.denial or message
            connection.watch.tick()
        return message

    def _end(self, error: BaseException) -> BaseException:
        connection, self._connection = self._connection, None
        if connection:
            self.link = Link()
        return connection.end(error) if connection else error

    def _load(self) -> Connection:
        """Start processes until one has loaded the work, each without the statement that stopped the last."""
        while not self._connection:
            if self._unloadable:
                raise self._unloadable
            if time.monotonic() > self._budget.deadline:
                raise Stopped("timeout", Cause("deadline"))
            self._connection = Connection(self._launcher, self.work, self.config, self._sources, self._budget.deadline)
            self._step, denial, link = None, self.denial, self.link
            try:
                self._load_once(self._connection)
            except BaseException as error:
                if not isinstance(ending := self._end(error), Stopped):
                    raise
                self._skip_step(ending)
            finally:
                if not self.work.stand_ins:
                    self.link = link  # Nothing has crossed yet.
                self.denial = denial  # The program says again which questions depend on a line that was denied.
        return self._connection

    def _load_once(self, connection: Connection) -> None:
        whole_file = Watch(connection.pid, connection.scratch, self.config.limits)
        whole_file.allow(2 * IMPORT_SECONDS + WALL_FACTOR * self._seconds)

        def tick() -> None:
            connection.watch.tick()
            try:
                whole_file.tick()
            except Stopped as stopped:
                if stopped.status == "timeout":
                    self._step = None  # No one step is to blame.
                raise

        notes: list[Note] = []
        connection.watch.allow(max(self._seconds, IMPORT_SECONDS))
        connection.send(messages.Load(tuple(self._skip), self._essentials_from))
        receive = self._await if self.work.stand_ins else self._receive
        while not isinstance(message := receive(connection, messages.LOADING, tick), messages.Loaded):
            tick()  # Messages may come so fast that `receive` never waits.
            if isinstance(message, messages.OutOfMemory):
                raise Stopped("crashed", out_of_memory(self.config.limits))
            if isinstance(message, LoadStep):
                self._step, self.denial = message, None
                connection.watch.allow(max(self._seconds, IMPORT_SECONDS if message.is_import else 0))
            elif len(notes) < _MAX_PROBLEMS:
                notes.append(Note(_cause_of(message), message.where))
        connection.watch.look()
        if self._first_load:
            self._first_load = False
            notes = by_location([*self.notes, *notes])
            notes = [n for n in notes if not (self.config.rules.is_script and _comes_of_no_input(n.cause))]
            self.notes = [replace(note, cause=self.config.dialect.worded(note.cause)) for note in notes]

    def _skip_step(self, stopped: Stopped) -> None:
        step, self._last_stop = self._step, stopped.cause
        if step is None and stopped.status == "timeout" and self._essentials_from != 0:
            self._essentials_from = 0
        elif step is None or len(self._skip) >= _MAX_LOADS:
            self._unloadable = Stopped(stopped.status, Cause("unloadable").because(stopped.cause), stopped.where)
        else:
            self._skip.append(step.step)
            self._denied_step = self._denied_step or self.denial
            if self._first_load:
                self.notes.append(Note(Cause("line_skipped").because(stopped.cause), step.where))
            if len(self._skip) >= _PATIENT_LOADS and step.step >= 0:
                earlier = step.step if self._essentials_from is None else self._essentials_from
                if self._first_load and self._essentials_from is None:
                    self.notes.append(Note(Cause("rest_skipped"), step.where))
                self._essentials_from = min(earlier, step.step)


def _comes_of_no_input(cause: Cause) -> bool:
    """Return whether a right script may get this note, as it is loaded for its functions with nothing to read."""
    if cause.code == "line_raised":
        return cause.facts["error"] not in ("SyntaxError", "IndentationError", "TabError", "ModuleNotFoundError")
    return cause.code in ("line_reads_input", "line_exits", "line_skipped", "rest_skipped")


def _lacks_a_name(question: Question, reply: Reply) -> bool:
    errors = ("NameError", "AttributeError") if isinstance(question, messages.Probe) else ("NameError",)
    return isinstance(reply, messages.Missing) or (isinstance(reply, Raised) and reply.error in errors)


def _cause_of(problem: LoadProblem) -> Cause:
    if problem.kind == "forbidden":
        return Cause("line_forbidden", {"rule": problem.text})
    if problem.kind in ("overwrites", "skipped"):
        return Cause("line_overwrites" if problem.kind == "overwrites" else "line_not_needed", {"name": problem.text})
    if problem.error in ("EOFError", "SystemExit"):
        return Cause("line_reads_input" if problem.error == "EOFError" else "line_exits")
    return Cause("line_raised", {"error": problem.error, "message": problem.text})
