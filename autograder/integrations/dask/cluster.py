"""The coordinator's handle on the workers of a Dask cluster. `dask_worker.py` is the other end."""

from __future__ import annotations

import contextlib
import logging
import pickle
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import Any, Concatenate

from autograder.grading.answer_key import AnswerKey
from autograder.grading.environment import environment_hash
from autograder.grading.pool import Arguments, Value, Worker, WorkerFault
from autograder.integrations.dask import dask_worker
from autograder.kit.errors import UserError

try:
    import dask
    import distributed
except ImportError:
    raise UserError("--scheduler needs Dask. Install this package with its extra `dask`.") from None

_POLL_SECONDS = 1.0
_RESUME = "What was graded is stored. Run the command again for the rest."


@contextlib.contextmanager
def hire(address: str, jobs: int | None, confined: bool, key: AnswerKey, number: int) -> Iterator[list[Worker]]:
    """One worker for each thread of the cluster, unless `jobs` says how many."""
    with contextlib.closing(Cluster(address, key, confined)) as cluster:
        threads = cluster.inspect()
        yield [RemoteWorker(cluster, key, confined) for _ in range(max(1, min(jobs or threads, number)))]


class RemoteWorker(Worker):
    """One request at a time, on whichever machine Dask finds free. It has no process of its own."""

    def __init__(self, cluster: Cluster, key: AnswerKey, confined: bool) -> None:
        super().__init__(key, confined)
        self._cluster = cluster

    def start(self) -> Any:
        """Each machine starts its processes when its first request arrives."""

    def ask(
        self, function: Callable[Concatenate[Any, Arguments], Value], *args: Arguments.args, **_: Arguments.kwargs
    ) -> Value:
        reply = self._cluster.exchange(pickle.dumps((function, args)), lambda: self._abandoned)
        return pickle.loads(reply)  # type: ignore[no-any-return]


class Cluster:
    """One batch's connection. Certificates and timeouts come from Dask's own configuration."""

    def __init__(self, address: str, key: AnswerKey, confined: bool) -> None:
        self._address, self._confined = address, confined
        self._batch, self._version, self._packed = uuid.uuid4().hex, environment_hash(), dask_worker.pack(key)
        self._patience = dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        # Dask, Tornado and asyncio log tracebacks for what is reported here in words, up to the process's exit.
        logging.disable()
        try:
            if not address.strip():
                raise ValueError("the address is empty")
            if address.startswith("tls://") and not distributed.Security().get_tls_config_for_role("client")["cert"]:
                raise ValueError("no certificate is set here. Set the variables DASK_DISTRIBUTED__COMM__TLS__*")
            self._client = distributed.Client(address, timeout=self._patience, set_as_default=False)
        except Exception as error:
            raise UserError(
                f"Cannot reach a Dask scheduler at {address}: {str(error).rstrip('.')}.\n"
                "Check the address, that the scheduler is running, and for tls:// your certificates."
            ) from None

    def inspect(self) -> int:
        """How many threads there are. Raises if any worker refuses, before a check is sent anywhere."""
        started = time.monotonic()
        with self._connected():
            while not (threads := self._threads(started)):
                time.sleep(_POLL_SECONDS / 5)
            answers = self._client.run(dask_worker.refusal, self._version, self._confined, on_error="return")
        for worker, answer in answers.items():
            if isinstance(answer, str):
                raise UserError(f"The worker at {worker} refuses to grade: {answer}")
            if answer and not isinstance(answer, OSError):  # One that has just died is only left out.
                raise UserError(f"The worker at {worker} cannot run this version of autograder: {answer!r}.")
        return threads

    def exchange(self, request: bytes, is_abandoned: Callable[[], bool]) -> bytes:
        kind, value = self._run(request, None, is_abandoned)
        if kind == "unprepared":
            kind, value = self._run(request, self._packed, is_abandoned, workers=[value], allow_other_workers=True)
        if kind == "done":
            return value  # type: ignore[no-any-return]
        raise WorkerFault(value) if kind == "fault" else UserError(value)

    def close(self) -> None:
        if self._client.status == "running":
            with contextlib.suppress(Exception):  # Workers that cannot be told clear up when they have been idle.
                self._client.run(dask_worker.dismiss, self._batch, on_error="ignore", callback_timeout=self._patience)
        with contextlib.suppress(OSError, CancelledError):
            self._client.close()

    def _run(
        self, request: bytes, packed: bytes | None, is_abandoned: Callable[[], bool], **where: Any
    ) -> tuple[str, Any]:
        """If its worker dies, Dask gives the task to another."""
        with self._connected():
            arguments = (self._batch, self._version, self._confined, request, packed)
            future = self._client.submit(dask_worker.serve, *arguments, pure=False, **where)
            staffed = time.monotonic()
            try:
                while not is_abandoned():
                    with contextlib.suppress(TimeoutError):
                        return future.result(_POLL_SECONDS)  # type: ignore[no-any-return]
                    if self._threads(staffed):
                        staffed = time.monotonic()
                return "fault", "grading was interrupted"
            except distributed.KilledWorker as error:
                last = error.last_worker.address  # Dask does not pass on why, so only that worker's log can say.
                return "fault", f"each Dask worker that took this submission died (see the log of the last, at {last})"
            finally:
                future.release()

    def _threads(self, last_seen: float) -> int:
        threads: int = sum(self._client.nthreads().values())
        if not threads and time.monotonic() - last_seen > self._patience:
            raise UserError(f"The scheduler at {self._address} has had no workers for {self._patience:g} s. {_RESUME}")
        return threads

    @contextlib.contextmanager
    def _connected(self) -> Iterator[None]:
        """Not a WorkerFault, which would be stored for every submission that is left."""
        try:
            yield
        except UserError:
            raise
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise UserError(f"The connection to the scheduler at {self._address} was lost. {_RESUME}") from None
            raise UserError(
                f"The cluster at {self._address} could not run a task: {error!r}.\n"
                "The scheduler and every worker need the same versions of autograder and Dask as this machine."
            ) from None
