"""Long work that a server does in the background, one job at a time: grading a download, and regrading."""

from __future__ import annotations

import contextlib
import logging
import queue
import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from autograder.assignments.folder import CourseFolder
from autograder.course.model import Assignment
from autograder.gradebook import incoming
from autograder.gradebook.incoming import Incoming, PostedFile
from autograder.gradebook.store import Gradebook, open_gradebook
from autograder.kit.errors import UserError
from autograder.workflows.grading import Change, GradingOptions, Preview, grade_uploads, preview_regrade, store_regrade
from autograder.workflows.intake import Received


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
        self._waiting: queue.SimpleQueue[tuple[Job, Task, Incoming | None]] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._stopping = False
        # By assignment: the downloads since the last time that none waited, and the latest preview or regrade.
        self.downloads: dict[str, list[Job]] = {}
        self.regrades: dict[str, Job] = {}

    def start(self) -> None:
        """Take up the downloads that were not finished when the server last stopped."""
        incoming.remove_fragments(grades := self._current().course.grades)
        for dropped in incoming.waiting(grades):
            self._add_download(dropped)
        threading.Thread(target=self._work, daemon=True).start()

    def stop(self) -> None:
        self._stopping = True

    def grade_download(self, assignment: Assignment, who: str, download: PostedFile, sheet: PostedFile | None) -> None:
        self._add_download(incoming.put(self._current().course.grades, assignment.id, who, download, sheet))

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

    def _add_download(self, dropped: Incoming) -> None:
        job = Job("download", name := dropped.assignment, dropped.download.name)
        with self._lock:
            earlier = self.downloads.get(name, [])
            self.downloads[name] = [*(earlier if any(not other.is_finished for other in earlier) else ()), job]
        self._waiting.put((job, partial(_grade, dropped), dropped))

    def _work(self) -> None:
        while not self._stopping:
            job, task, dropped = self._waiting.get()
            try:
                folder = self._current()
                with open_gradebook(folder.course.grades, create=True) as gradebook:
                    options = GradingOptions(self._cores, self._confined, job.progress)
                    task(job, folder, gradebook, folder.course.assignment(job.assignment), options)
            except (UserError, OSError) as error:
                job.error = re.sub(rf"{re.escape(str(dropped.place))}/\w+/", "", str(error)) if dropped else str(error)
            except Exception:
                logging.getLogger("autograder").exception("A %s of %s failed", job.kind, job.assignment)
                job.error = "It stopped on a fault of ours; the server's log has the details."
            if dropped and not self._stopping:
                dropped.remove()
            job.is_finished = True


def _grade(
    dropped: Incoming,
    job: Job,
    folder: CourseFolder,
    gradebook: Gradebook,
    assignment: Assignment,
    options: GradingOptions,
) -> None:
    summary = grade_uploads(
        folder, gradebook, assignment, dropped.download, options, dropped.who, worksheet=dropped.worksheet
    )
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
