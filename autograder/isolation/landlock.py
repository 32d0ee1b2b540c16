"""Limits the files that a process can reach with Landlock, and shuts it off from TCP and from other processes."""

from __future__ import annotations

import os
from collections.abc import Iterable

import py_landlock
from py_landlock import AccessFs, PathBeneathAttr, RulesetAttr, abi

from autograder.isolation.kernel import forbid_new_privileges

_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_WRITE = _READ | AccessFs.WRITE_FILE | AccessFs.TRUNCATE | AccessFs.REFER | AccessFs.MAKE_REG | AccessFs.MAKE_DIR
_WRITE |= AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR | AccessFs.MAKE_SYM | AccessFs.MAKE_FIFO


class FileRules:
    """Worked out once, in the fork server. `py_landlock.Landlock` would cost each fork half a millisecond more."""

    def __init__(self, readable: Iterable[str]) -> None:
        # Seccomp covers what older versions of Landlock lack.
        version = py_landlock.get_abi_version()
        known = abi.get_supported_fs(version)
        self._handled = RulesetAttr(known, abi.get_supported_net(version), abi.get_supported_scope(version))
        self._read, self._write = int(_READ), int(_WRITE & known)
        self._rules = [(path, self._read if os.path.isdir(path) else int(AccessFs.READ_FILE)) for path in readable]
        self._rules.append((os.devnull, int(AccessFs.READ_FILE | AccessFs.WRITE_FILE)))

    def apply(self, scratch: str, folders: Iterable[str]) -> None:
        """Confine this process for good. It may also read these folders, and write in `scratch`."""
        forbid_new_privileges()
        ruleset, rule = py_landlock.create_ruleset(self._handled), PathBeneathAttr()
        for path, access in (*self._rules, *((folder, self._read) for folder in folders), (scratch, self._write)):
            rule.allowed_access, rule.parent_fd = access, os.open(path, os.O_PATH)
            py_landlock.add_rule(ruleset, rule)
            os.close(rule.parent_fd)
        py_landlock.restrict_self(ruleset, None)
        os.close(ruleset)
