"""Does inside the scratch folder what honest code would do with /dev/shm, a local socket or a call that is denied."""

from __future__ import annotations

import contextlib
import ctypes
import errno
import importlib
import io
import mmap
import os
import shutil
import signal
import sys
import tempfile
from typing import Any, Callable

from autograder.kit.untrusted.imports import adapt_library

if sys.platform == "linux":
    # Imported once, in the fork server. They are untyped, as their private parts are replaced.
    _multiprocessing: Any = importlib.import_module("_multiprocessing")
    _posixshmem: Any = importlib.import_module("_posixshmem")
    connection: Any = importlib.import_module("multiprocessing.connection")
    heap: Any = importlib.import_module("multiprocessing.heap")
    resource_tracker: Any = importlib.import_module("multiprocessing.resource_tracker")
    _sem_init = ctypes.CDLL(None).sem_init

    class _SemLock(_multiprocessing.SemLock):  # type: ignore[misc]
        """The usual lock, on a semaphore in anonymous memory that only forks inherit."""

        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
            memory = mmap.mmap(-1, mmap.PAGESIZE)
            address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
            if _sem_init(ctypes.c_void_p(address), 1, value):
                raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
            lock = cls._rebuild(address, kind, maxvalue, None)
            lock._memory = memory
            return lock

    class _TwoPipes(connection.Connection):  # type: ignore[misc]
        def __init__(self, incoming: int, outgoing: int) -> None:
            super().__init__(incoming)
            self._outgoing = connection.Connection(outgoing, readable=False)
            self._send_bytes = self._outgoing._send_bytes

        def _close(self) -> None:
            self._outgoing.close()
            super()._close()


def install() -> None:
    """Put the stand-ins in place, in a process whose forks will be confined."""

    def shared(name: str) -> str:
        return os.path.join(tempfile.gettempdir(), f".shm-{name.lstrip('/')}")

    _multiprocessing.SemLock = _SemLock
    _posixshmem.shm_open = lambda name, flags, mode=0o600: os.open(shared(name), flags, mode)
    _posixshmem.shm_unlink = lambda name: os.unlink(shared(name))
    heap.Arena._dir_candidates = []
    # The tracker is a program that cleans up /dev/shm.
    resource_tracker.register = resource_tracker.unregister = resource_tracker.ensure_running = lambda *_: None
    connection.SocketListener, connection.SocketClient = _Listener, _connect
    vars(os).update(truncate=_truncate, kill=_without_sigkill(os.kill))
    vars(os).update(rename=_across_folders(os.rename), replace=_across_folders(os.replace))
    os.waitstatus_to_exitcode = _as_if_sigkill(os.waitstatus_to_exitcode)
    adapt_library("torch", _keep_tensors_private)
    adapt_library("threadpoolctl", _list_libraries_without_proc)


def keep_own_status() -> None:
    """Open the files in which psutil reads about this process, before a jail hides /proc."""
    kept = {name: os.open(f"/proc/self/{name}", os.O_RDONLY) for name in ("stat", "statm", "status")}

    def adapt(psutil: Any) -> None:
        def open_binary(path: str) -> Any:
            folder, name = os.path.split(path)
            if folder == f"/proc/{os.getpid()}" and name in kept:
                return io.BytesIO(os.pread(kept[name], 2**16, 0))
            return open(path, "rb")

        psutil._pslinux.open_binary = psutil._common.open_binary = open_binary

    adapt_library("psutil", adapt)


class _Listener:
    """What a Manager listens on: a named pipe, to which each client writes the name of two pipes of its own."""

    def __init__(self, address: str, family: str, backlog: int = 1) -> None:
        _require_path(address)
        os.mkfifo(address)
        self._address, self._last_accepted = address, None
        self._names = open(os.open(address, os.O_RDWR), "rb")  # noqa: SIM115

    def accept(self) -> Any:
        name = os.fsdecode(self._names.readline()[:-1])
        return _TwoPipes(os.open(f"{name}.up", os.O_RDONLY), os.open(f"{name}.down", os.O_WRONLY))

    def close(self) -> None:
        self._names.close()
        os.unlink(self._address)


def _connect(address: str) -> Any:
    _require_path(address)
    name = f"{address}-{os.urandom(8).hex()}"
    with contextlib.ExitStack() as stack:
        listener = os.open(address, os.O_WRONLY | os.O_NONBLOCK)
        stack.callback(os.close, listener)
        for pipe in (f"{name}.up", f"{name}.down"):
            os.mkfifo(pipe)
            stack.callback(os.unlink, pipe)
        os.write(listener, os.fsencode(name) + b"\n")
        outgoing = os.open(f"{name}.up", os.O_WRONLY)
        return _TwoPipes(os.open(f"{name}.down", os.O_RDONLY), outgoing)


def _require_path(address: object) -> None:
    if not isinstance(address, str):
        connection.socket.socket()  # The network is denied in the usual way.


def _truncate(path: Any, length: int) -> None:
    """Truncate through an open file, as older Landlock cannot limit the call that takes a path."""
    with open(path, "r+b", closefd=not isinstance(path, int)) as file:
        file.truncate(length)


def _without_sigkill(kill: Callable[[int, int], None]) -> Callable[[int, int], None]:
    """Send a fork another fatal signal, as SIGKILL is kept for the machine."""
    return lambda pid, number: kill(pid, signal.SIGPWR if number == signal.SIGKILL and pid != os.getpgrp() else number)


def _as_if_sigkill(exit_code: Callable[[int], int]) -> Callable[..., int]:
    return lambda status: exit_code(signal.SIGKILL if status == signal.SIGPWR else status)


def _across_folders(rename: Callable[..., None]) -> Callable[..., None]:
    """Copy where the oldest Landlock refuses every move to another folder."""

    def move(src: Any, dst: Any, **folders: Any) -> None:
        try:
            rename(src, dst, **folders)
        except OSError as error:
            if error.errno != errno.EXDEV or any(folders.values()):
                raise
            beside = os.path.join(os.path.dirname(os.fsdecode(dst)), f".moved-{os.urandom(8).hex()}")
            if os.path.isdir(src) and not os.path.islink(src):
                shutil.copytree(src, beside, symlinks=True)
                rename(beside, dst)
                shutil.rmtree(src)
            else:
                shutil.copyfile(src, beside, follow_symlinks=False)
                rename(beside, dst)
                os.unlink(src)

    return move


def _list_libraries_without_proc(threadpoolctl: Any) -> None:
    """Keep scikit-learn out of /proc/self, which neither a fork nor a jailed process can read."""
    controller = threadpoolctl.ThreadpoolController
    controller._find_libraries_with_linux = controller._find_libraries_with_dl_iterate_phdr


def _keep_tensors_private(torch: Any) -> None:
    """Have torch send tensors between processes as bytes, and share them through the scratch folder when asked to."""
    storage = torch.UntypedStorage

    def share(self: Any) -> Any:
        if len(self) and not self.filename:
            with tempfile.NamedTemporaryFile(prefix=".shm-", delete=False) as file:
                self._swap_data_ptr_(_mapped_storage(file.name, len(self)).copy_(self))
        return self

    def reduce(self: Any) -> tuple[Any, ...]:
        if self.filename:
            return _mapped_storage, (self.filename, len(self))
        return _storage_of, (ctypes.string_at(self.data_ptr(), len(self)),)

    storage._new_shared = classmethod(lambda cls, size, device="cpu": cls(size, device=device))
    storage.share_memory_ = share
    connection.reduction.register(storage, reduce)


def _mapped_storage(path: str, size: int) -> Any:
    return sys.modules["torch"].UntypedStorage.from_file(path, True, size)


def _storage_of(content: bytes) -> Any:
    storage = sys.modules["torch"].UntypedStorage(len(content))
    ctypes.memmove(storage.data_ptr(), content, len(content))
    return storage
