"""Notices when the work asks for something that confinement denies and a laptop allows. Runs on the confined side.

It enforces nothing. A report can only send a lost check to a person, so it need not be trusted.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import linecache
import mmap
import os
import re
import socket
import sys
import threading
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import Any, Callable

from autograder.kit.protocol import messages
from autograder.kit.protocol.messages import Denied
from autograder.kit.results import Location
from autograder.kit.untrusted.dependence import Dependence, is_aside, state_of

_LOOKUPS = {f"socket.{name}" for name in ("getaddrinfo", "gethostbyname", "gethostbyaddr", "getnameinfo")}
_PROGRAMS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"}
_READS = {"os.listdir", "os.scandir", "os.chdir"}
_WRITES = {"os.mkdir", "os.remove", "os.rmdir", "os.rename", "os.truncate", "sqlite3.connect"}
_EVENTS = frozenset({"open", "socket.__new__", *_LOOKUPS, *_PROGRAMS, *_READS, *_WRITES})
# These modules do only what they are told. Any other may look around by itself, and carry on if it cannot.
_OBEDIENT = {"os", "genericpath", "posixpath", "pathlib", "glob", "shutil", "subprocess", "contextlib", __name__}
_OBEDIENT |= {"autograder.kit.untrusted.data_files"}
_WINDOWS_PATH = re.compile(r"[A-Za-z]:|.*\\")
_PATH_IN_TEXT = re.compile(r"""(?<![^\s'"])(?:/|[A-Za-z]:[\\/])\w[^\s'"]*""")
# A library reads these to size itself, as pandas does for each file, and never needs them.
_OF_THE_MACHINE = ("/sys/", "/proc/")
# An error reaches the work's code within this many calls, or the library has dealt with it.
_CALLS_TO_SURFACE = 1000


class Denials:
    """Until `watch` is called, it knows only of a notebook's shell commands, which are never run."""

    def __init__(self) -> None:
        self._dependence = Dependence()
        self._watching = False
        self._reported = False
        self._main = os.getpid(), threading.get_ident()
        # The denial that the running statement met, and whether it was one of writing.
        self._met: tuple[Denied, bool] | None = None
        # The last denial that may have kept a file or a package from arriving.
        self._undelivered: Denied | None = None
        self._busy = threading.local()
        self._send: Callable[[Denied], None] = lambda denial: None

    def report_to(self, send: Callable[[Denied], None]) -> None:
        self._send, self._main = send, (os.getpid(), threading.get_ident())

    def watch(self, scratch: str, data: Iterable[str]) -> None:
        """Start noticing. Call it once the process is confined, in its scratch folder."""
        self._scratch, self._watching = os.path.join(scratch, ""), True
        self._writable = (self._scratch, os.path.join(os.getcwd(), ""), "/dev/")
        self._given = tuple(os.path.join(path, "") for path in (*data, sys.prefix, sys.base_prefix))
        self._home, self._path = os.environ["HOME"], list(sys.path)
        # Other threads and forks leave their report here, as only one may write to the connection.
        self._mailbox = mmap.mmap(-1, mmap.PAGESIZE)
        notice, real_stat = self._notice, os.stat

        def hook(event: str, args: tuple[Any, ...]) -> None:
            if event in _EVENTS:
                notice(event, args)

        # No event tells of `os.path.exists`, with which many libraries start.
        @functools.wraps(real_stat)
        def stat(path: Any, **options: Any) -> os.stat_result:
            try:
                return real_stat(path, **options)
            except OSError:
                notice("os.stat", (path,))
                raise

        for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            supported.add(stat)
        vars(os)["stat"] = stat
        sys.addaudithook(hook)

    def begin_check(self) -> None:
        self._reported = False

    def uses(self, names: Iterable[str]) -> None:
        """Report the denial, if any, that has left one of these global names without its value."""
        if denial := self._dependence.denial_behind(names):
            self._report(denial)

    @contextlib.contextmanager
    def statement(self, statement: ast.stmt, *, forgive: bool = False) -> Iterator[None]:
        """Run a top-level statement inside this, so that whatever later uses its names is known to depend on it.

        With `forgive`, an error that comes of a denial ends only the statement.
        """
        outer, self._met, self._reported = self._met, None, False
        try:
            if denial := self._dependence.denial_before(statement):
                self._report(denial)
            yield
        except BaseException as error:
            self.flush()
            self.raised(error)
            if not (forgive and self._met and isinstance(error, Exception)):
                outer = self._met or outer
                raise
        finally:
            self.flush()
            self._dependence.ran(statement, *(self._met or (None, False)))
            self._met = outer

    def raised(self, error: BaseException) -> None:
        """Report the denial behind an error that the work did not catch, if no event told of it."""
        if self._met:
            return
        with self._alone():
            for link in _chain(error):
                if denial := (self._watching and self._behind(link)) or self._behind_what_is_missing(link):
                    return self._report(denial)

    def skipped(self, command: str) -> None:
        """Record that a notebook's `!command` was not run. It counts once its files or packages are missed."""
        self._undelivered = Denied("program", command[:300], None)

    def needs(self, command: str) -> None:
        """Report that the running code wants the output of a command that was not run, as in `x = !command`."""
        self._report(Denied("program", command[:300], None))

    def report(self, denial: Denied) -> None:
        """Report a denial that another language has noticed."""
        self._report(denial)

    def flush(self) -> None:
        """Pass on what another thread or a fork has met."""
        if self._watching and (size := int.from_bytes(self._mailbox[:2], "little")):
            content, self._mailbox[:2] = self._mailbox[2 : 2 + size], bytes(2)
            self._report(messages.decode(content, (Denied,)))

    def end_question(self) -> None:
        self.flush()
        self._met = None

    def _behind(self, error: BaseException) -> Denied | None:
        if isinstance(error, socket.gaierror) or type(error).__name__ == "URLError":
            return Denied("network", str(error)[:300], None)
        if isinstance(error, (OSError, RuntimeError)):
            named = getattr(error, "filename", None)
            for path in [named] if isinstance(named, str) else _PATH_IN_TEXT.findall(str(error)[:1000]):
                if self._is_denied(path, writes=isinstance(error, PermissionError)):
                    return Denied("path", path[:300], None)
        if isinstance(error, ModuleNotFoundError):
            for path in map(str, sys.path):
                if path not in self._path and self._is_denied(path, writes=False):
                    return Denied("path", path[:300], None)
        return None

    def _behind_what_is_missing(self, error: BaseException) -> Denied | None:
        is_missing = isinstance(error, (FileNotFoundError, ModuleNotFoundError)) or type(error) is LookupError
        return self._undelivered if is_missing else None

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        """Our own looking is no event, and must never raise into the work."""
        self._busy.now = True
        try:
            with contextlib.suppress(Exception):
                yield
        finally:
            self._busy.now = False

    def _notice(self, event: str, args: tuple[Any, ...]) -> None:
        if getattr(self._busy, "now", False):
            return
        frame: FrameType | None = sys._getframe(1)
        is_direct = True
        while frame and not frame.f_code.co_filename.startswith(self._scratch):
            module = str(frame.f_globals.get("__name__"))
            if module.startswith(("importlib._bootstrap", "_frozen_importlib")):
                return  # A library looks around as it is imported.
            is_direct &= module in _OBEDIENT or module.startswith("pathlib.")
            frame = frame.f_back
        with self._alone():
            self._judge(event, args, frame, is_direct)

    def _judge(self, event: str, args: tuple[Any, ...], frame: FrameType | None, is_direct: bool) -> None:
        where = frame and Location(frame.f_code.co_filename.removeprefix(self._scratch), frame.f_lineno)
        writes = event in _WRITES or (event == "open" and bool(args[2] & (os.O_WRONLY | os.O_RDWR)))
        if event in _LOOKUPS or (event == "socket.__new__" and args[1] in (socket.AF_INET, socket.AF_INET6)):
            denial, is_direct = (
                Denied("network", str(args[0])[:300] if event in _LOOKUPS else "to a server", where),
                True,
            )
        elif event == "socket.__new__" or not frame or isinstance(args[0], int):
            return
        elif event in _PROGRAMS:
            denial = Denied("program", (os.fsdecode(args[0]) if event == "os.system" else str(args[1]))[:300], where)
        else:
            paths = map(os.fsdecode, args[: 2 if event == "os.rename" else 1])
            if path := next((path for path in paths if self._is_denied(path, writes)), None):
                denial = Denied("path", path.replace(self._home, "~")[:300], where)
            elif self._undelivered and not writes and not os.path.lexists(args[0]):
                denial = self._undelivered
            else:
                return

        def count() -> None:
            if denial.what != "path" or event == "os.chdir":
                self._undelivered = denial
            if frame:
                lines = linecache.getlines(frame.f_code.co_filename)
                if is_aside("".join(lines), where.line if where else 0, raises=event != "os.system", writes=writes):
                    return
                self._dependence.spoil(state_of(self._own_frames(frame)), denial)
            self._report(denial, writes)

        if is_direct:
            count()
        elif frame and not denial.detail.startswith(_OF_THE_MACHINE):
            self._if_it_surfaces(frame, count)

    def _own_frames(self, frame: FrameType | None) -> Iterator[FrameType]:
        while frame:
            if frame.f_code.co_filename.startswith(self._scratch):
                yield frame
            frame = frame.f_back

    def _if_it_surfaces(self, frame: FrameType, count: Callable[[], None]) -> None:
        """Call `count` if the library's call ends in an error of the system, whether or not the work catches that."""
        calls = iter(range(_CALLS_TO_SURFACE, -1, -1))

        def in_library(*_: object) -> None:
            if not next(calls, 0):
                sys.settrace(None)

        def in_work(_: FrameType, event: str, detail: Any) -> None:
            sys.settrace(None)
            frame.f_trace = None
            with self._alone():
                if event == "exception" and any(map(self._may_come_of_a_denial, _chain(detail[1]))):
                    count()

        frame.f_trace = in_work
        sys.settrace(in_library)

    def _may_come_of_a_denial(self, error: BaseException) -> bool:
        if isinstance(error, FileNotFoundError) and isinstance(error.filename, str) and not self._undelivered:
            return self._is_denied(error.filename, writes=False)  # Else it is misspelt, whatever else was denied.
        return isinstance(error, OSError) or type(error).__module__ == "sqlite3"

    def _is_denied(self, path: str, writes: bool) -> bool:
        whole = os.path.abspath(path)
        is_there = os.path.exists(os.path.dirname(whole) if writes else whole)
        if _WINDOWS_PATH.match(path) or whole.startswith(self._home):
            return not is_there
        if writes:
            return not os.path.join(os.path.realpath(whole), "").startswith(self._writable)
        if os.path.join(whole, "").startswith((*self._writable, *self._given)):
            return False
        try:
            os.close(os.open(whole, os.O_RDONLY | os.O_NONBLOCK))
        except OSError:
            return True
        return False

    def _report(self, denial: Denied, writes: bool = False) -> None:
        if self._main != (os.getpid(), threading.get_ident()):
            if self._watching:
                content = messages.encode(denial)
                self._mailbox[: 2 + len(content)] = len(content).to_bytes(2, "little") + content
            return
        self._met = denial, writes
        if not self._reported:
            self._reported = True
            self._send(denial)  # At once, since code that tries again and again never answers.


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


# An audit hook lasts as long as its process, so a process has one of these.
DENIALS = Denials()
