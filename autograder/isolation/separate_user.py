"""Confines a fork of a root process without Landlock: a jail, a user of its own, and seccomp."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

from autograder.isolation.jail import Jail, mirror
from autograder.isolation.kernel import die_with_parent, drop_capabilities, forbid_new_privileges, libc
from autograder.isolation.syscalls import SyscallFilter
from autograder.kit.untrusted import stand_ins

_PR_SET_DUMPABLE = 4


class SeparateUser:
    """Prepared once in the fork server; applied in each fork."""

    def __init__(self, jail: Jail) -> None:
        self._jail, self._server = jail, os.getpid()
        self.filter = SyscallFilter()

    def apply(self, scratch: str, readable: list[str]) -> None:
        folder, user = Path(scratch), self._jail.next_user()
        inside = Path("/", folder.relative_to(self._jail.root))
        for data in readable:
            if not (self._jail.root / data.lstrip("/")).exists():
                _bring_in(data, folder)
        for path in [folder, *folder.rglob("*")]:
            os.chown(path, user, user, follow_symlinks=False)
        stand_ins.keep_own_status()
        os.chroot(self._jail.root)
        os.chdir(inside)
        os.setgroups([])
        os.setresgid(user, user, user)
        os.setresuid(user, user, user)
        os.umask(0o077)
        drop_capabilities()
        # Changing user clears both of these. The first lets the trusted side see how much is written.
        libc().prctl(_PR_SET_DUMPABLE, 1, 0, 0, 0)
        die_with_parent(self._server)
        forbid_new_privileges()
        self.filter.load(has_own_user=True)


def _bring_in(data: str, scratch: Path) -> None:
    """The course is outside the jail, so the scratch folder's link gets a mirror of the data to point at."""
    copy = scratch.with_name(f"data-{hashlib.sha256(os.fsencode(data)).hexdigest()[:16]}")
    if not copy.exists():
        partial = scratch.with_name(f"{scratch.name}-data")
        mirror(data, partial)
        partial.rename(copy)
    for link in list(scratch.iterdir()):
        if link.is_symlink() and os.readlink(link) == data:
            link.unlink()
            link.symlink_to(copy)
