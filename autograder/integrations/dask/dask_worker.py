"""What runs inside a Dask worker: one batch's solution in a private folder, and warm workers for it."""

from __future__ import annotations

import pickle
import socket
import threading
import time
from dataclasses import replace
from typing import Any

from autograder.grading.answer_key import AnswerKey
from autograder.grading.environment import environment_hash
from autograder.grading.pool import Worker, WorkerFault
from autograder.grading.secrets import require_confinement
from autograder.isolation.confinement import why_unavailable
from autograder.isolation.sweeper import SweptFolder
from autograder.kit.errors import UserError
from autograder.kit.files import read_tree, write_tree

# A coordinator that is killed cannot say that it is done. One that was only slow sends the solution again.
IDLE_SECONDS = 60.0

_LOADED_VERSION = environment_hash()
_batches: dict[str, DaskWorker] = {}
_lock = threading.Lock()


def pack(key: AnswerKey) -> bytes:
    """Return the answer key as bytes, with the assignment's data among its files."""
    data = read_tree(key.config.data) if key.config.data else {}
    return pickle.dumps(replace(key, files=key.files | {f"data/{name}": data[name] for name in data}))


def refusal(version: str, confined: bool) -> str | None:
    """Why this machine will not grade, if it will not."""
    # Results are stored under the coordinator's hash, and a missing library would cost a student marks.
    # The uncached one shows an upgrade under a running Dask worker.
    if not version == _LOADED_VERSION == environment_hash.__wrapped__():
        return "it has another version of autograder, Python or a package. Install the same ones and restart it."
    if confined and (reason := why_unavailable()):
        return f"students' code cannot be confined there: {reason}."
    return None


def serve(batch: str, version: str, confined: bool, request: bytes, packed: bytes | None) -> tuple[str, Any]:
    """The Dask task. It takes plain values, so that a worker of another version gets far enough to refuse."""
    try:
        with _lock:
            if batch not in _batches:
                if reason := refusal(version, confined):
                    raise UserError(reason)
                if packed is None:
                    from distributed import get_worker

                    return "unprepared", get_worker().address
                _batches[batch] = DaskWorker(pickle.loads(packed), confined)
                threading.Thread(target=_dismiss_when_idle, args=(batch,), daemon=True).start()
            holder = _batches[batch]
            worker = holder.lend()
        try:
            function, args = pickle.loads(request)
            return "done", pickle.dumps(worker.ask(function, *args))
        finally:
            with _lock:
                holder.take_back(worker)
    except WorkerFault as fault:
        return "fault", str(fault)
    except (UserError, OSError) as error:
        return "refused", f"The worker on {socket.gethostname()} refuses to grade: {error}"


def dismiss(batch: str) -> None:
    with _lock:
        if holder := _batches.pop(batch, None):
            holder.close()


def _dismiss_when_idle(batch: str) -> None:
    while True:
        time.sleep(IDLE_SECONDS / 10)
        with _lock:
            if batch not in _batches:
                return
            if _batches[batch].idle_seconds() > IDLE_SECONDS:
                return _batches.pop(batch).close()


class DaskWorker:
    """Its methods are called with the lock held."""

    def __init__(self, key: AnswerKey, confined: bool) -> None:
        self._confined, self._closed, self._last_used = confined, False, time.monotonic()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._private = SweptFolder("autograder-checks-")
        folder = self._private.path / key.folder.name
        data = folder / "data" if key.config.data else None
        self._key = replace(key, folder=folder, config=replace(key.config, data=data))
        try:
            if confined:
                require_confinement(self._key, [])
            (data or folder).mkdir(parents=True)
            write_tree(folder, key.files)
        except BaseException:
            self.close()
            raise

    def lend(self) -> Worker:
        worker = self._idle.pop() if self._idle else Worker(self._key, self._confined)
        self._busy.add(worker)
        return worker

    def take_back(self, worker: Worker) -> None:
        self._busy.remove(worker)
        self._last_used = time.monotonic()
        if self._closed:
            worker.close()
        else:
            self._idle.append(worker)

    def idle_seconds(self) -> float:
        return 0 if self._busy else time.monotonic() - self._last_used

    def close(self) -> None:
        self._closed = True
        for worker in self._busy:
            worker.abandon()
        for worker in self._idle:
            worker.close()
        self._private.remove()
