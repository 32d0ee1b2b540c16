"""The system calls that confined code may make. All others fail, including any that a newer kernel adds."""

from __future__ import annotations

import contextlib
import ctypes
import errno
import fcntl
import os
import resource
import signal
import socket
import stat
import struct
import termios

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, Arg

from autograder.isolation.kernel import libc
from autograder.kit.programs.limits import MAX_PROCESSES, MAX_THREADS

# Landlock decides which files the calls that take a path may reach.
_ALWAYS = """
    read write readv writev pread64 pwrite64 close close_range lseek dup dup2 dup3 pipe pipe2 sendfile
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate fsync fdatasync umask
    mmap munmap mremap mprotect madvise msync brk membarrier get_mempolicy
    rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_sigpending sigaltstack restart_syscall
    alarm setitimer getitimer pause nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    select pselect6 poll ppoll epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 sendto recvfrom getsockname
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity sched_getparam sched_getscheduler getcpu
    getpid getppid gettid getuid geteuid getgid getegid getgroups getrlimit getrusage getrandom sysinfo uname
    exit exit_group wait4 waitid getpgid getpgrp getsid getresuid getresgid getpriority
    symlink symlinkat copy_file_range fadvise64 shutdown getpeername getsockopt
"""
_CLONE_THREAD = 0x10000
# The C library's `fork` asks for SIGCHLD, and may add these flags, which only tell the new process its id.
_FORK_FLAGS = 0x01200000
_PR_SET_NAME, _PR_GET_NAME = 15, 16
_SET_MODE_FILTER, _NEW_LISTENER = 1, 8
_FICLONE = 0x40049409
_INSTRUCTION_BYTES = 8
_ALL_BITS = 2**64 - 1
# Stands for the process's own id, so that the filter is compiled once and only patched in each fork.
_OWN_PID = 0x7A5EC0DE
# Stands for the action that asks the gate, which libseccomp will not compile where the kernel lacks it.
_ASK, _RET_USER_NOTIF = ERRNO(0xA5C), 0x7FC00000
# Passing either of these limits is punished with SIGKILL.
_FATAL_LIMITS = (resource.RLIMIT_CPU, resource.RLIMIT_RTTIME)

_Calls = list[tuple[str, list[Arg]]]


def _number(name: str) -> int:
    return int(pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name))


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class SyscallFilter:
    """Two filters: one lists what is allowed at all, and one sends forks and signals through the gate."""

    def __init__(self) -> None:
        self.signal_calls = {_number("kill"), _number("tgkill")}
        # The fork server reads each fork's listener from the first socket.
        self.listeners, self._handover = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._seccomp = _number("seccomp")
        gated: _Calls = [(name, [Arg(0, NE, _OWN_PID)]) for name in ("kill", "tgkill")]
        gated.append(("clone", [Arg(0, MASKED_EQ, _CLONE_THREAD, 0)]))
        self._gate = _replace(_compile(ALLOW, {_ASK: gated}), _ASK, _RET_USER_NOTIF)
        # As on a file system without extended attributes or shared blocks, which copying allows for.
        unsupported: _Calls = [(name, []) for name in ("listxattr", "llistxattr", "flistxattr")]
        unsupported.append(("ioctl", [Arg(1, EQ, _FICLONE)]))
        actions = {ALLOW: _allowed(), ERRNO(0): _skipped(), ERRNO(errno.ENOTSUP): unsupported}
        # A filter cannot see the flags of `clone3`. On this error the C library falls back to `clone`.
        self._listed = _compile(ERRNO(errno.EPERM), {**actions, ERRNO(errno.ENOSYS): [("clone3", [])]})

    def load(self, has_own_user: bool = False) -> None:
        # Python's own handler stays in place from here on, so a handler that the code sets is still called.
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.siginterrupt(signal.SIGCHLD, False)
        gate = _replace(self._gate, _OWN_PID, os.getpid())
        try:
            listener = self._load(gate, _NEW_LISTENER)
        except OSError:  # gVisor has no listeners, and some containers have taken the only one.
            if has_own_user:
                resource.setrlimit(resource.RLIMIT_NPROC, (MAX_PROCESSES + MAX_THREADS + 1,) * 2)
            else:
                self._load(_replace(gate, _RET_USER_NOTIF, ERRNO(errno.EPERM)))
        else:
            socket.send_fds(self._handover, [b"%d" % os.getpid()], [listener])
            os.close(listener)
        self.listeners.close()
        self._handover.close()
        self._load(self._listed)

    def _load(self, code: bytes, flags: int = 0) -> int:
        program = _Program(len(code) // _INSTRUCTION_BYTES, code)
        result: int = libc().syscall(self._seccomp, _SET_MODE_FILTER, flags, ctypes.byref(program))
        if result < 0:
            raise OSError(ctypes.get_errno(), "cannot load the seccomp filter")
        return result


def _compile(default: int, actions: dict[int, _Calls]) -> bytes:
    rules = pyseccomp.SyscallFilter(default)
    with contextlib.suppress(OSError):  # A tree loads in a third of a list's time. It needs libseccomp 2.5.
        rules.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, 2)
    for action, calls in actions.items():
        for name, conditions in calls:
            if _number(name) >= 0:
                rules.add_rule(action, name, *conditions)
    # A filter is a few kilobytes, which a pipe holds. conda-forge's Pythons have no `os.memfd_create`.
    read_end, write_end = os.pipe()
    with open(write_end, "wb") as pipe:
        rules.export_bpf(pipe)
    with open(read_end, "rb") as exported:
        return exported.read()


def _replace(code: bytes, old: int, new: int) -> bytes:
    return code.replace(struct.pack("I", old), struct.pack("I", new))


def _but(index: int, number: int) -> list[Arg]:
    """Return conditions that together match 0 to 127, except `number`.

    "Not equal" would not do, as the kernel ignores the upper half of an `int` that the filter compares whole.
    """
    return [Arg(index, MASKED_EQ, _ALL_BITS << bit & _ALL_BITS, (number >> bit ^ 1) << bit) for bit in range(7)]


def _allowed() -> _Calls:
    rules: _Calls = [(name, []) for name in _ALWAYS.split()]
    rules.append(("clone", [Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)]))
    rules.append(("clone", [Arg(0, MASKED_EQ, _ALL_BITS ^ _FORK_FLAGS, signal.SIGCHLD)]))
    for limit in range(16):
        only_reading = [Arg(2, EQ, 0)] if limit in _FATAL_LIMITS else []
        rules.append(("prlimit64", [Arg(0, EQ, 0), Arg(1, EQ, limit), *only_reading]))
    rules += [("rt_sigaction", [other]) for other in _but(0, signal.SIGCHLD)]
    rules.append(("rt_sigaction", [Arg(0, EQ, signal.SIGCHLD), Arg(1, EQ, 0)]))
    rules += [(name, [Arg(mode, MASKED_EQ, 0o170000, stat.S_IFIFO)]) for name, mode in (("mknod", 1), ("mknodat", 2))]
    # asyncio wakes itself through such a pair, which can reach nothing else.
    rules.append(("socketpair", [Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)]))
    rules += [("prctl", [Arg(0, EQ, option)]) for option in (_PR_SET_NAME, _PR_GET_NAME)]
    for name, flags in (("open", 1), ("openat", 2)):
        # Older Landlock lets a file that is opened for reading be truncated.
        rules.append((name, [Arg(flags, MASKED_EQ, os.O_TRUNC, 0)]))
        rules += [(name, [Arg(flags, MASKED_EQ, os.O_ACCMODE, mode)]) for mode in (os.O_WRONLY, os.O_RDWR)]
    for request in (termios.TCGETS, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        rules.append(("ioctl", [Arg(1, EQ, request)]))
    for command in ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL", "F_GETLK"):
        rules.append(("fcntl", [Arg(1, EQ, getattr(fcntl, command))]))
    # Never SIGKILL, so that death by it always means the machine and not the student.
    for name, number in (("kill", 1), ("tgkill", 2)):
        rules += [(name, [other]) for other in _but(number, signal.SIGKILL)]
    return rules


def _skipped() -> _Calls:
    """Return the calls that report success and do nothing."""
    # `shutil.copy` and SQLite need these, and Landlock cannot limit their reach.
    rules: _Calls = [(name, []) for name in ("chmod", "fchmod", "fchmodat", "flock")]
    rules += [("fcntl", [Arg(1, EQ, command)]) for command in (fcntl.F_SETLK, fcntl.F_SETLKW)]
    # Only with given times: `Path.touch` gives none, and takes success to mean that the file exists.
    rules.append(("utimensat", [Arg(2, NE, 0)]))
    rules += [("prlimit64", [Arg(0, EQ, 0), Arg(1, EQ, limit), Arg(2, NE, 0)]) for limit in _FATAL_LIMITS]
    rules += [(name, []) for name in ("setpriority", "sched_setaffinity")]
    # If SIGCHLD were ignored, the kernel would forget the CPU time of each process that ends.
    rules.append(("rt_sigaction", [Arg(0, EQ, signal.SIGCHLD), Arg(1, NE, 0)]))
    return rules
