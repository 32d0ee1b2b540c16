"""What the server keeps between requests."""

from __future__ import annotations

import threading
from pathlib import Path

from autograder.assignments.folder import CourseFolder
from autograder.kit.errors import UserError
from autograder.web.downloads import Downloads
from autograder.workflows.courses import open_course
from autograder.workflows.queue import Queue
from autograder.workflows.screening import Screener


class Site:
    def __init__(self, root: Path, jobs: int | None, confined: bool) -> None:
        self._folder = open_course(root)
        self._stamps = self._stamp()
        self._lock = threading.Lock()
        # For staff. Meanwhile the last good version is used, so that a typo at the deadline refuses no upload.
        self.problem = ""
        self.queue = Queue(self.current, jobs, confined)
        self.screener = Screener()
        self.downloads = Downloads(jobs, confined)

    def current(self) -> CourseFolder:
        with self._lock:
            if (stamps := self._stamp()) != self._stamps:
                self._stamps = stamps
                try:
                    self._folder, self.problem = open_course(self._folder.course.root), ""
                except (UserError, OSError) as error:
                    self.problem = str(error)
            return self._folder

    def _stamp(self) -> list[tuple[int, int]]:
        course = self._folder.course
        paths = [course.root / name for name in ("course.yml", course.roster or "course.yml")]
        return [(stat.st_mtime_ns, stat.st_size) for stat in (path.stat() for path in paths if path.exists())]
