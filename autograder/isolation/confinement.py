"""Which kind of confinement this machine offers, and the first: Landlock for files, seccomp for system calls."""

from __future__ import annotations

import mimetypes
import os
import re
import sys
import sysconfig
from pathlib import Path

from autograder.isolation.kernel import drop_capabilities
from autograder.isolation.linked_packages import LinkedFinder, linked_packages, site_folders
from autograder.kit.programs.launcher import REPEATABLE_ENVIRONMENT

KIND_VARIABLE = "AUTOGRADER_CONFINEMENT"
# For the second kind, `SeparateUser`. A rootless container has no ids above 65535.
STUDENT_IDS = range(30_000, 60_000)
SYSTEM_DATA = (
    *("/etc/ld.so.cache", "/usr/share/zoneinfo", "/usr/share/fonts", "/etc/localtime", "/usr/lib/locale"),
    *("/etc/os-release", *(sysconfig.get_config_var("TZPATH") or "/usr/share/zoneinfo").split(os.pathsep)),
    *mimetypes.knownfiles,  # openpyxl cannot be imported if one of these exists and is unreadable.
)
# torch and psutil fail without these.
MACHINE_FILES = ("/proc/cpuinfo", "/proc/meminfo", "/proc/stat")

# Docker gives a container all of these by default.
_NEEDED_CAPABILITIES = {"CHOWN": 0, "DAC_OVERRIDE": 1, "KILL": 5, "SETGID": 6, "SETUID": 7, "SYS_CHROOT": 18}
_MACHINE_PATHS = ("/dev/urandom", "/sys/devices/system/cpu", *MACHINE_FILES)


def why_unavailable() -> str | None:
    """What keeps this machine from confining code, if anything."""
    if sys.platform != "linux":
        return "confinement needs Linux"
    if os.environ.get(KIND_VARIABLE, "") not in ("", "user"):
        return f"{KIND_VARIABLE} must be `user` or not set"
    if uses_separate_user() and (obstacle := _why_no_separate_user()):
        if os.environ.get(KIND_VARIABLE):
            return f"{KIND_VARIABLE} asks for a separate user, which {obstacle}"
        return f"this kernel does not offer Landlock (Linux 5.13 or later), and a separate user {obstacle}"
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, OSError, RuntimeError):
        return "libseccomp is not installed (the package is libseccomp2 on Debian and Ubuntu)"
    return None


def uses_separate_user() -> bool:
    if os.environ.get(KIND_VARIABLE) == "user":
        return True
    import py_landlock

    try:
        py_landlock.get_abi_version()
    except (py_landlock.LandlockError, OSError):
        return True
    return False


def _why_no_separate_user() -> str | None:
    if os.geteuid() != 0:
        return "needs root"
    found = re.search(r"CapEff:\s*(\w+)", Path("/proc/self/status").read_text())
    held = int(found[1], 16) if found else 0
    if missing := [name for name, bit in _NEEDED_CAPABILITIES.items() if not held >> bit & 1]:
        return f"needs capabilities that root lacks here ({', '.join(missing)})"
    return None


def server_environment() -> dict[str, str]:
    """Return all the variables that a fork server gets, and so the work."""
    # Some Pythons cannot start, or find their libraries, without this one.
    needed = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
    return {"LANG": "C.UTF-8", "USER": "student", **REPEATABLE_ENVIRONMENT, **needed}


def python_paths() -> list[Path]:
    """Not `sys.path`, which an editable install points at the course."""
    return [Path(sysconfig.get_path("stdlib")), *site_folders(), Path(__file__).parents[1], *linked_packages()]


def shared_library_paths() -> list[Path]:
    # The last holds the interpreter's own, and conda's.
    return [*map(Path, ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib")), Path(sys.base_prefix, "lib")]


def readable_paths() -> list[Path]:
    """The most that every confined process may read."""
    paths = [*python_paths(), *shared_library_paths(), *map(Path, SYSTEM_DATA + _MACHINE_PATHS)]
    return sorted({path.resolve() for path in paths if path.exists()})


class Confinement:
    """Prepared once in the fork server; applied in each fork."""

    def __init__(self) -> None:
        from autograder.isolation.landlock import FileRules
        from autograder.isolation.syscalls import SyscallFilter

        self.filter, self._files = SyscallFilter(), FileRules(map(str, readable_paths()))
        if linked := linked_packages():
            sys.meta_path.append(LinkedFinder(linked))

    def apply(self, scratch: str, readable: list[str]) -> None:
        self._files.apply(scratch, [f"/proc/{os.getpid()}", *readable])
        drop_capabilities()
        self.filter.load()
