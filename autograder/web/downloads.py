"""Grades an LMS's download in the background, while staff watch."""

from __future__ import annotations

import contextlib
import logging
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from autograder.assignments.folder import CourseFolder
from autograder.course.model import Assignment
from autograder.gradebook.store import open_gradebook
from autograder.kit.errors import UserError
from autograder.kit.files import safe_file_name
from autograder.workflows.grading import GradingOptions, grade_uploads
from autograder.workflows.intake import Received

PostedFile = tuple[str, BinaryIO]


@dataclass
class DownloadProgress:
    name: str
    total: int = 0
    done: int = 0
    is_finished: bool = False
    error: str = ""
    received: Received | None = None

    @contextlib.contextmanager
    def progress(self, total: int) -> Iterator[Callable[[], None]]:
        self.total = total
        yield self._advance

    def _advance(self) -> None:
        self.done += 1


class Downloads:
    def __init__(self, jobs: int | None, confined: bool) -> None:
        self._jobs, self._confined = jobs, confined
        self._lock = threading.Lock()
        # By assignment.
        self.latest: dict[str, DownloadProgress] = {}

    def start(
        self, folder: CourseFolder, assignment: Assignment, who: str, download: PostedFile, worksheet: PostedFile | None
    ) -> None:
        with self._lock:
            if any(not job.is_finished for job in self.latest.values()):
                raise UserError("Another download is being graded. Wait until it is done.")
            incoming = tempfile.TemporaryDirectory(prefix="incoming-", dir=folder.course.grades)
            path = _save(download, Path(incoming.name, "download"))
            sheet = _save(worksheet, Path(incoming.name, "worksheet")) if worksheet else None
            job = self.latest[assignment.id] = DownloadProgress(path.name)

        def run() -> None:
            try:
                with incoming, open_gradebook(folder.course.grades, create=True) as gradebook:
                    options = GradingOptions(self._jobs, self._confined, job.progress)
                    summary = grade_uploads(folder, gradebook, assignment, path, options, who, worksheet=sheet)
                    job.received = summary.received
            except (UserError, OSError) as error:
                job.error = str(error).replace(f"{path.parent}/", "")
            except Exception:
                logging.getLogger("autograder").exception("A download could not be graded")
                job.error = "Grading stopped on a fault of ours; the server's log has the details."
            finally:
                job.is_finished = True

        threading.Thread(target=run, daemon=True).start()


def _save(upload: PostedFile, folder: Path) -> Path:
    folder.mkdir()
    path = folder / safe_file_name(upload[0][-60:])
    with path.open("wb") as file:
        shutil.copyfileobj(upload[1], file)
    return path
