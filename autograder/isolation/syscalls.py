"""The system calls that confined code may make. All others fail, including any that a newer kernel adds."""

from __future__ import annotations

import ctypes
import errno
import fcntl
import os
import signal
import socket
import struct
import termios

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, Arg

from autograder.isolation.kernel import libc

# Landlock decides which files the calls that take a path may reach.
_ALWAYS = """
    read write readv writev pread64 pwrite64 close close_range lseek dup dup2 dup3 pipe pipe2 sendfile
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate fsync fdatasync umask
    mmap munmap mremap mprotect madvise msync brk membarrier get_mempolicy
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_sigpending sigaltstack restart_syscall
    alarm setitimer getitimer pause nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    select pselect6 poll ppoll epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 sendto recvfrom getsockname
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity sched_getparam sched_getscheduler getcpu
    getpid getppid gettid getuid geteuid getgid getegid getgroups getrlimit getrusage getrandom sysinfo uname
    exit exit_group
"""
_CLONE_THREAD = 0x10000
_PR_SET_NAME, _PR_GET_NAME, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 15, 16, 22, 2
_INSTRUCTION_BYTES = 8
# Stands for the process's own id, so that the filter is compiled once and only patched in each fork.
_OWN_PID = 0x7A5EC0DE


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class SyscallFilter:
    def __init__(self) -> None:
        rules = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
        for action, calls in (
            (ALLOW, _allowed()),
            (ERRNO(0), _skipped()),
            # A filter cannot see this call's flags. On this error the C library falls back to `clone`.
            (ERRNO(errno.ENOSYS), [("clone3", [])]),
            # As on a file system without extended attributes, which `shutil.copy2` allows for.
            (ERRNO(errno.ENOTSUP), [(name, []) for name in ("listxattr", "llistxattr", "flistxattr")]),
        ):
            for name, conditions in calls:
                if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
                    rules.add_rule(action, name, *conditions)
        # The filter is a few kilobytes, which a pipe holds. conda-forge's Pythons have no `os.memfd_create`.
        read_end, write_end = os.pipe()
        with open(write_end, "wb") as pipe:
            rules.export_bpf(pipe)
        with open(read_end, "rb") as exported:
            self._code = exported.read()

    def load(self) -> None:
        code = self._code.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
        program = _Program(len(code) // _INSTRUCTION_BYTES, code)
        if libc().prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.byref(program), 0, 0):
            raise OSError(ctypes.get_errno(), "cannot load the seccomp filter")


def _allowed() -> list[tuple[str, list[Arg]]]:
    rules: list[tuple[str, list[Arg]]] = [(name, []) for name in _ALWAYS.split()]
    rules.append(("clone", [Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)]))
    rules.append(("prlimit64", [Arg(0, EQ, 0), Arg(2, EQ, 0)]))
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
    for number in (0, signal.SIGINT, signal.SIGABRT, signal.SIGSEGV, signal.SIGTERM, signal.SIGALRM, signal.SIGUSR1):
        rules.append(("kill", [Arg(0, EQ, _OWN_PID), Arg(1, EQ, number)]))
        rules.append(("tgkill", [Arg(0, EQ, _OWN_PID), Arg(2, EQ, number)]))
    return rules


def _skipped() -> list[tuple[str, list[Arg]]]:
    """These report success and do nothing. `shutil.copy` and SQLite need them, and Landlock cannot limit their reach.

    No lock is missed, as no other process can write where this one can.
    """
    rules: list[tuple[str, list[Arg]]] = [(name, []) for name in ("chmod", "fchmod", "fchmodat", "flock")]
    rules += [("fcntl", [Arg(1, EQ, command)]) for command in (fcntl.F_SETLK, fcntl.F_SETLKW)]
    # Only with given times: `Path.touch` gives none, and takes success to mean that the file exists.
    rules.append(("utimensat", [Arg(2, NE, 0)]))
    return rules
