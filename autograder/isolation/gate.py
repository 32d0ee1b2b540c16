"""Lets confined code fork up to a limit, and signal its own processes. The kernel asks the fork server each time."""

from __future__ import annotations

import contextlib
import errno
import fcntl
import os
import struct

from autograder.kit.programs.group import is_member, members
from autograder.kit.programs.limits import MAX_PROCESSES

# The kernel's `seccomp_notif` and `seccomp_notif_resp`, and the requests that carry them.
_QUESTION, _ANSWER = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_GO_AHEAD = 1


class Gate:
    """Decides by a call's numbers alone, which the caller cannot change while it waits."""

    def __init__(self, group: int, listener: int, signal_calls: set[int]) -> None:
        self.listener, self._group, self._signal_calls = listener, group, signal_calls
        self._forking: set[int] = set()

    def answer(self) -> None:
        with contextlib.suppress(FileNotFoundError, InterruptedError):  # The caller was interrupted, or has died.
            question = fcntl.ioctl(self.listener, _RECEIVE, bytes(_QUESTION.size))
            number, thread, _, call, _, _, target, *_ = _QUESTION.unpack(question)
            error = self._refuse_signal(target) if call in self._signal_calls else self._refuse_fork(thread)
            fcntl.ioctl(self.listener, _SEND, _ANSWER.pack(number, 0, -error, 0 if error else _GO_AHEAD))

    def _refuse_signal(self, argument: int) -> int:
        (target,) = struct.unpack("i", struct.pack("I", argument & 0xFFFFFFFF))  # As the kernel reads it.
        if target in (0, -self._group) or (target > 0 and is_member(target, self._group)):
            return 0
        return errno.ESRCH if target > 0 and not os.path.exists(f"/proc/{target}") else errno.EPERM

    def _refuse_fork(self, thread: int) -> int:
        # Any other thread that was let through may still be on its way, with a process that cannot be seen yet.
        self._forking = {other for other in self._forking - {thread} if is_member(other, self._group)}
        # The room above the limit lets the trusted side see that it was passed.
        if len(members(self._group)) + len(self._forking) > 2 * MAX_PROCESSES:
            return errno.EAGAIN
        self._forking.add(thread)
        return 0
