"""The coordinator's handle on worker processes."""

from __future__ import annotations

import contextlib
import itertools
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from typing import Any, Concatenate, ParamSpec, TypeVar

from autograder.grading.answer_key import AnswerKey
from autograder.isolation.confinement import server_environment, uses_separate_user
from autograder.isolation.scratch_root import scratch_root
from autograder.kit.errors import UserError
from autograder.kit.programs.deaths import ErrorOutput, describe_death
from autograder.kit.programs.launcher import REPEATABLE_ENVIRONMENT, python_command

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Value = TypeVar("Value")


class WorkerFault(UserError):
    """Our machinery failed twice in a row."""


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Worker:
    def __init__(self, key: AnswerKey, confined: bool, core: int | None = None) -> None:
        self.key, self._confined, self._core = key, confined, core
        self._popen: subprocess.Popen[bytes] | None = None
        self._abandoned = False
        self._held = contextlib.ExitStack()

    def __enter__(self) -> Worker:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self) -> subprocess.Popen[bytes]:
        if not self._popen:
            root = self._held.enter_context(scratch_root(self._confined))
            command, environment, greeting = self._how_to_start()
            popen = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=environment,
                # Out of reach of the terminal's Ctrl-C.
                start_new_session=True,
            )
            assert popen.stderr
            self._errors = ErrorOutput(popen.stderr)
            popen.stderr = None  # Else `communicate` would read it too.
            # The worker reads nothing until it has its libraries, and others can start meanwhile.
            greeting += pickle.dumps((self.key, self._confined, root))
            self._greeter = threading.Thread(target=_write, args=(popen, greeting), daemon=True)
            self._greeter.start()
            self._popen = popen  # Only now, since Ctrl-C may come at any line. A worker ends when its input closes.
            with contextlib.suppress(ProcessLookupError):  # The first request finds that it died.
                if sys.platform == "linux" and self._core is not None:
                    os.sched_setaffinity(self._popen.pid, [self._core])
        return self._popen

    def ask(
        self, function: Callable[Concatenate[Any, Arguments], Value], *args: Arguments.args, **_: Arguments.kwargs
    ) -> Value:
        """Run `function(grader, *args)` in the worker. After a fault of ours it runs once more, in a new one."""
        for _attempt in range(2):
            kind, value = self._exchange(pickle.dumps((function, args)))
            if kind == "done":
                return value  # type: ignore[no-any-return]
            self.close()
            if kind == "refused":
                raise UserError(value)
            if self._abandoned:
                break
        raise WorkerFault(value)

    def abandon(self) -> None:
        """Interrupt the current request, from any thread."""
        self._abandoned = True
        if popen := self._popen:
            _kill(popen)

    def close(self) -> None:
        popen, self._popen = self._popen, None
        with self._held:
            if popen:
                _kill(popen)
                self._greeter.join()
                with contextlib.suppress(OSError):
                    popen.communicate()

    def _how_to_start(self) -> tuple[list[str], dict[str, str], bytes]:
        environment = os.environ | REPEATABLE_ENVIRONMENT
        if not self._confined or uses_separate_user():
            return python_command("autograder.grading.worker"), environment, b""
        command = [*python_command("autograder.grading.boot"), *self.key.config.libraries]
        path = [place for place in os.environ.get("PYTHONPATH", "").split(os.pathsep) if place]
        return command, server_environment(), pickle.dumps((environment, path))

    def _exchange(self, request: bytes) -> tuple[str, Any]:
        try:
            popen = self.start()
            if self._abandoned:  # Perhaps while there was no process to kill.
                return "fault", "grading was interrupted"
            assert popen.stdout
            self._greeter.join()
            _write(popen, request)
            return pickle.load(popen.stdout)  # type: ignore[no-any-return]
        except (EOFError, pickle.UnpicklingError):
            self.close()
            return "fault", f"the process that runs the checks {describe_death(popen.wait(), self._errors.last_line())}"
        except OSError as error:
            return "fault", error.strerror or str(error)


def _write(worker: subprocess.Popen[bytes], content: bytes) -> None:
    assert worker.stdin
    with contextlib.suppress(OSError):  # If it has died, it may have left its reason behind.
        worker.stdin.write(content)
        worker.stdin.flush()


def _kill(worker: subprocess.Popen[bytes]) -> None:
    """Its fork server sees the hang-up and ends, and a student's processes end with whichever started them."""
    if sys.platform == "win32":
        worker.kill()
    elif worker.returncode is None:  # Until it has been waited for, its id cannot be another's.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(worker.pid, signal.SIGKILL)


def local_workers(key: AnswerKey, confined: bool, number: int) -> list[Worker]:
    """A worker and its student take turns, which is quicker on one core. So with a worker for each, they stay put."""
    if sys.platform == "linux" and number == core_count():
        return [Worker(key, confined, core) for core in os.sched_getaffinity(0)]
    return [Worker(key, confined) for _ in range(number)]


def in_parallel(
    workers: list[Worker], task: Callable[[Worker, Item], Value], items: Iterable[Item]
) -> Generator[Value]:
    """Results as they finish. Items are drawn only as workers come free, so memory stays flat."""
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(item: Item) -> Value:
        worker = idle.get()
        try:
            return task(worker, item)
        finally:
            idle.put(worker)

    items = iter(items)
    executor = ThreadPoolExecutor(len(workers))
    try:
        running = {executor.submit(run, item) for item in itertools.islice(items, 2 * len(workers))}
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            # Before drawing more, which can fail or be interrupted.
            yield from (future.result() for future in sorted(done, key=lambda future: bool(future.exception())))
            running |= {executor.submit(run, item) for item in itertools.islice(items, len(done))}
    except BaseException:
        executor.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.abandon()
        raise
    finally:
        executor.shutdown()
