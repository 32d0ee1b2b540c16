"""What the server keeps between requests."""

from __future__ import annotations

import ast
import contextlib
import gc
import secrets
import sys
import threading
from pathlib import Path
from typing import Any

from autograder.assignments.folder import CourseFolder
from autograder.gradebook.database import StorageError
from autograder.gradebook.store import open_gradebook
from autograder.kit.errors import UserError
from autograder.marks.term import Term
from autograder.web.pages import compile_templates
from autograder.workflows.answers import progress
from autograder.workflows.courses import open_course
from autograder.workflows.jobs import Jobs
from autograder.workflows.lti import Lti
from autograder.workflows.passback_loop import PassbackLoop
from autograder.workflows.queue import Queue
from autograder.workflows.screening import Screener


def _parse_in_turn() -> None:
    """Before Python 3.11.8, two threads in `ast.parse` can make it raise SystemError."""
    lock, parse = threading.RLock(), ast.parse

    def in_turn(*args: Any, **kwargs: Any) -> Any:
        with lock:
            return parse(*args, **kwargs)

    ast.parse = in_turn


class Site:
    def __init__(self, root: Path, jobs: int | None, confined: bool) -> None:
        self._folder = open_course(root)
        self._stamps = self._folder.stamp()
        self._lock = threading.Lock()
        # For staff. Meanwhile the last good version is used, so that a typo at the deadline refuses no upload.
        self.problem = ""
        self.queue = Queue(self.current, jobs, confined)
        self.screener = Screener()
        # Signs the names that pages give to checks, from which nobody can then guess a hidden check's id.
        self.secret = secrets.token_bytes()
        self.jobs = Jobs(self.current, jobs, confined)
        self.lti, self.confined = Lti(self.current), confined
        self.passback = PassbackLoop(self.current, self.lti)

    def start(self) -> None:
        if sys.version_info < (3, 11, 8):
            _parse_in_turn()
        self.queue.start()
        self.jobs.start()
        self.lti.start()
        self.passback.start()
        self._work_out_marks(self.current())

    def stop(self) -> None:
        self.passback.stop()
        self.lti.stop()
        self.jobs.stop()
        self.queue.stop()

    def current(self) -> CourseFolder:
        with self._lock:
            if (stamps := self._folder.stamp()) != self._stamps:
                self._stamps = stamps
                try:
                    folder = open_course(self._folder.course.root)
                    folder.take_over(self._folder)
                    self._folder, self.problem = folder, ""
                    self._work_out_marks(self._folder)
                except (UserError, OSError) as error:
                    self.problem = str(error)
                    if isinstance(error, StorageError):  # It may pass without any file's changing.
                        self._stamps = []
            return self._folder

    def _work_out_marks(self, folder: CourseFolder) -> None:
        """Do so once in the background, so that no page waits for the whole class."""

        def work() -> None:
            with contextlib.suppress(UserError), open_gradebook(folder.course.grades) as gradebook:
                term = Term(folder, gradebook)
                for assignment in folder.course.assignments:
                    if any(mark.state == "awaiting_mark" for mark in term.marks(assignment).values()):
                        progress(term, assignment)
            compile_templates()
            gc.freeze()  # Else a page would now and then wait for the collector to walk through them all.

        threading.Thread(target=work, daemon=True).start()
