"""Long work that a server does in the background, one job at a time: grading a download, and regrading."""

from __future__ import annotations

import contextlib
import json
import logging
import queue
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO, Literal

from autograder.assignments.folder import CourseFolder
from autograder.course.model import Assignment
from autograder.gradebook.store import Gradebook, open_gradebook
from autograder.kit.errors import UserError
from autograder.kit.files import safe_file_name, write_whole
from autograder.workflows.grading import Change, GradingOptions, Preview, grade_uploads, preview_regrade, store_regrade
from autograder.workflows.intake import Received

PostedFile = tuple[str, BinaryIO]
_INCOMING, _ORDER = "incoming", "order.json"


@dataclass
class Job:
    kind: Literal["download", "preview", "regrade"]
    assignment: str
    # A download's file.
    name: str = ""
    total: int = 0
    done: int = 0
    is_finished: bool = False
    error: str = ""
    # What it came to, by its kind.
    received: Received | None = None
    preview: Preview | None = None
    changes: list[Change] | None = None

    @contextlib.contextmanager
    def progress(self, total: int) -> Iterator[Callable[[], None]]:
        self.total = total
        yield self._advance

    def _advance(self) -> None:
        self.done += 1


Task = Callable[[Job, CourseFolder, Gradebook, Assignment, GradingOptions], None]


class Jobs:
    def __init__(self, current: Callable[[], CourseFolder], cores: int | None, confined: bool) -> None:
        self._current, self._cores, self._confined = current, cores, confined
        self._waiting: queue.SimpleQueue[tuple[Job, Task, Path | None]] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._stopping = False
        # By assignment: the downloads since the last time that none waited, and the latest preview or regrade.
        self.downloads: dict[str, list[Job]] = {}
        self.regrades: dict[str, Job] = {}

    def start(self) -> None:
        """Take up the downloads that were not finished when the server last stopped."""
        for place in sorted((self._current().course.grades / _INCOMING).glob("*")):
            if (place / _ORDER).exists():
                self._add_download(place)
            else:
                shutil.rmtree(place, ignore_errors=True)  # It never arrived whole, so it got no receipt.
        threading.Thread(target=self._work, daemon=True).start()

    def stop(self) -> None:
        self._stopping = True

    def unfinished_downloads(self, assignment: Assignment) -> list[Job]:
        return [job for job in self.downloads.get(assignment.id, ()) if not job.is_finished]

    def grade_download(self, assignment: Assignment, who: str, download: PostedFile, sheet: PostedFile | None) -> None:
        """Keep the files on disk until they are graded."""
        place = self._current().course.grades / _INCOMING / f"{time.time_ns()}-{threading.get_ident()}"
        for folder, file in (("download", download), ("worksheet", sheet)):
            if file:
                (place / folder).mkdir(parents=True)
                with (place / folder / safe_file_name(file[0][-60:])).open("wb") as copy:
                    shutil.copyfileobj(file[1], copy)
        write_whole(place / _ORDER, json.dumps([assignment.id, who]).encode())
        self._add_download(place)

    def preview_regrade(self, assignment: Assignment) -> None:
        with self._lock:
            if (last := self.regrades.get(assignment.id)) and not last.is_finished:
                raise UserError("A regrade of this assignment is under way. Wait until it is done.")
            self.regrades[assignment.id] = job = Job("preview", assignment.id)
        self._waiting.put((job, _preview, None))

    def store_regrade(self, assignment: Assignment, who: str, seen: str) -> None:
        """`seen` is the `version` of the preview that staff have read."""
        with self._lock:
            last = self.regrades.get(assignment.id)
            if not (last and last.preview and last.preview.version == seen):
                raise UserError("That preview is no longer the latest, so nothing was changed. Read the one below.")
            self.regrades[assignment.id] = job = Job("regrade", assignment.id)
        self._waiting.put((job, partial(_regrade, last.preview, who), None))

    def _add_download(self, place: Path) -> None:
        name, who = json.loads((place / _ORDER).read_bytes())
        (download,), sheet = place.glob("download/*"), next(place.glob("worksheet/*"), None)
        job = Job("download", name, download.name)
        with self._lock:
            earlier = self.downloads.get(name, [])
            self.downloads[name] = [*(earlier if any(not other.is_finished for other in earlier) else ()), job]
        self._waiting.put((job, partial(_grade, download, sheet, who), place))

    def _work(self) -> None:
        while not self._stopping:
            job, task, place = self._waiting.get()
            try:
                folder = self._current()
                with open_gradebook(folder.course.grades, create=True) as gradebook:
                    options = GradingOptions(self._cores, self._confined, job.progress)
                    task(job, folder, gradebook, folder.course.assignment(job.assignment), options)
            except (UserError, OSError) as error:
                job.error = str(error).replace(f"{place}/download/", "").replace(f"{place}/worksheet/", "")
            except Exception:
                logging.getLogger("autograder").exception("A %s of %s failed", job.kind, job.assignment)
                job.error = "It stopped on a fault of ours; the server's log has the details."
            if place and not self._stopping:
                shutil.rmtree(place, ignore_errors=True)
            job.is_finished = True


def _grade(
    download: Path,
    sheet: Path | None,
    who: str,
    job: Job,
    folder: CourseFolder,
    gradebook: Gradebook,
    assignment: Assignment,
    options: GradingOptions,
) -> None:
    summary = grade_uploads(folder, gradebook, assignment, download, options, who, worksheet=sheet)
    job.received, job.changes = summary.received, summary.changes


def _preview(
    job: Job, folder: CourseFolder, gradebook: Gradebook, assignment: Assignment, options: GradingOptions
) -> None:
    job.preview = preview_regrade(folder, gradebook, assignment, options)


def _regrade(
    preview: Preview,
    who: str,
    job: Job,
    folder: CourseFolder,
    gradebook: Gradebook,
    assignment: Assignment,
    options: GradingOptions,
) -> None:
    job.changes = store_regrade(folder, gradebook, assignment, preview, options, who)
