"""A root folder that holds Python, R and their libraries and nothing else, made without mounting anything.

Run this module to fill the folder that AUTOGRADER_JAIL names ahead of time, as an image's build does.
"""

from __future__ import annotations

import atexit
import contextlib
import fcntl
import os
import secrets
import shutil
import stat
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Container, Iterator
from pathlib import Path

from autograder.isolation.confinement import MACHINE_FILES, STUDENT_IDS, SYSTEM_DATA, python_paths, shared_library_paths
from autograder.isolation.linked_packages import linked_packages
from autograder.isolation.sweeper import SweptFolder
from autograder.kit.errors import UserError
from autograder.kit.files import digest_of
from autograder.kit.programs.scratch import remove_folder
from autograder.kit.r.installation import installation

JAIL_VARIABLE = "AUTOGRADER_JAIL"
_DEVICES = ("/dev/null", "/dev/urandom")
_PROCESSOR_FILES = ("kernel_max", "online", "possible", "present", "cpu[0-9]*/topology/*")
# As deep as /usr/lib/x86_64-linux-gnu/blas/libblas.so.3.
_SHARED_LIBRARIES = ("*.so*", "*-linux-*/*.so*", "*-linux-*/*/*.so*")
_making = threading.Lock()


class Jail:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.root = self.folder / "root"
        self.scratch = self.root / "scratch"

    @classmethod
    def shared(cls) -> Jail:
        """The one that the environment names. Else a new one, for this process and those it starts, until it ends."""
        with _making:
            if not os.environ.get(JAIL_VARIABLE):
                folder = SweptFolder("autograder-jail-", _beside_the_libraries())
                os.environ[JAIL_VARIABLE] = str(folder.path)
                atexit.register(folder.remove)
            jail = cls(Path(os.environ[JAIL_VARIABLE]))
            jail._prepare()
            return jail

    def new_scratch_root(self) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        folder.chmod(0o711)
        return folder

    def next_user(self) -> int:
        """Ids go round, for all who use this jail. A process ends long before its id comes up again."""
        with self._locked(), open(self.folder / "users", "r+") as file:
            number = (int(file.read() or secrets.randbelow(len(STUDENT_IDS))) + 1) % len(STUDENT_IDS)
            file.seek(0)
            file.write(f"{number:10}")
        return STUDENT_IDS[number]

    def _prepare(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        record, wanted = self.folder / "installed", _installed()
        with self._locked():
            if self.folder.stat().st_uid != 0 or (not record.exists() and any(self.folder.iterdir())):
                raise UserError(f"{JAIL_VARIABLE} names {self.folder}, which is in use. Name a new folder.")
            if not record.exists() or record.read_text() != wanted:
                self.folder.chmod(0o700)
                record.write_text("")
                (self.folder / "users").touch()
                remove_folder(self.root)
                self._fill()
                record.write_text(wanted)
            self._describe_machine()

    def _fill(self) -> None:
        whole, libraries = [*python_paths(), *_r_paths(), *map(Path, SYSTEM_DATA)], shared_library_paths()
        trees = {path.resolve() for path in whole if path.exists()}
        for tree in trees:
            if self.folder.is_relative_to(tree):
                raise UserError(f"{self.folder} lies inside {tree}. Name another folder in {JAIL_VARIABLE}.")
        stdlib = Path(sysconfig.get_path("stdlib")).resolve()
        unused = {str(path) for path in {stdlib / "site-packages", stdlib / "test"} - trees}
        for tree in trees - {tree for tree in trees if trees & set(tree.parents)}:
            mirror(tree, self._place(tree), unused)
        for folder in {path.resolve() for path in libraries}:
            for file in (file for pattern in _SHARED_LIBRARIES for file in folder.glob(pattern)):
                if file.is_file() and not trees & set(file.parents):
                    mirror(file.resolve(), self._place(file))
        for path in sorted({*whole, *libraries}):
            if path.exists():
                self._alias(path, self.root / path.resolve().relative_to("/"))
        _make_folder(self.scratch, 0o711)
        # So that a scratch folder has one path, inside and outside.
        self._alias(self.root, self.root)

    def _describe_machine(self) -> None:
        """Each time, since an image is built on one machine and run on another."""
        processors = Path("/sys/devices/system/cpu")
        for file in [*map(Path, MACHINE_FILES), *(file for name in _PROCESSOR_FILES for file in processors.glob(name))]:
            with contextlib.suppress(OSError):
                partial = self.folder / "partial"
                partial.write_bytes(file.read_bytes())
                partial.chmod(0o644)
                partial.replace(self._place(file))
        for device in map(Path, _DEVICES):
            with contextlib.suppress(FileExistsError, PermissionError):  # Little code needs them.
                os.mknod(self._place(device), stat.S_IFCHR, device.stat().st_rdev)
                self._place(device).chmod(0o666 if device.name == "null" else 0o444)

    def _place(self, path: Path) -> Path:
        place = self.root / path.relative_to("/")
        _make_folder(place.parent)
        return place

    def _alias(self, path: Path, target: Path) -> None:
        place = self.root / path.relative_to("/")
        # A mirrored link can lead out of the jail, as seen from here.
        if not os.path.lexists(place) and place.parent.resolve().is_relative_to(self.root):
            self._place(path).symlink_to(os.path.relpath(target, place.parent.resolve()))

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        descriptor = os.open(self.folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)


def mirror(source: Path | str, target: Path | str, without: Container[str] = ()) -> None:
    """Every student can read the result and none can write it, whatever the modes of the original."""
    status = os.lstat(source)
    if stat.S_ISDIR(status.st_mode):
        os.mkdir(target)
        os.chmod(target, 0o755)
        for name in os.listdir(source):
            if f"{source}/{name}" not in without:
                mirror(f"{source}/{name}", f"{target}/{name}", without)
    elif stat.S_ISLNK(status.st_mode):
        os.symlink(os.readlink(source), target)
    elif stat.S_ISREG(status.st_mode) and not os.path.lexists(target):
        theirs = status.st_uid in STUDENT_IDS or status.st_gid in STUDENT_IDS
        if status.st_mode & 0o6006 == 0o004 and not theirs:
            with contextlib.suppress(OSError):  # Another file system.
                return os.link(source, target)
        shutil.copyfile(source, target)
        os.chmod(target, 0o644)
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))  # Else compiled modules count as stale.


def _make_folder(path: Path, mode: int = 0o755) -> None:
    """Whatever the umask is."""
    if not path.is_dir():
        _make_folder(path.parent)
        path.mkdir()
        path.chmod(mode)


def _beside_the_libraries() -> str:
    """Links cost nothing, but cannot cross file systems."""
    places = [place for place in (tempfile.gettempdir(), "/var/tmp") if os.access(place, os.W_OK)]
    return next((place for place in places if os.stat(place).st_dev == os.stat(sys.prefix).st_dev), places[-1])


def _r_paths() -> list[Path]:
    found = installation()
    return list(map(Path, found.folders)) if found else []


def _installed() -> str:
    """Changes when a package is added, removed or upgraded: the names of their records hold their versions."""
    records = {str(record): b"" for path in python_paths() for record in path.glob("*-info")}
    for path in linked_packages():  # These are edited in place.
        records |= {
            str(file): b"%d" % file.lstat().st_mtime_ns for file in (path, *path.rglob("*.py")) if file.is_file()
        }
    # Installing a package changes the time of the folder that it goes into.
    records |= {str(f): b"%d" % f.stat().st_mtime_ns for path in _r_paths() for f in (path, *path.glob("*library"))}
    return digest_of({**records, "": f"{sys.version} {python_paths()}".encode()})


if __name__ == "__main__":
    Jail.shared()
