"""Keeps the LMS's marks up to date from a server's background, whoever changes them."""

from __future__ import annotations

import logging
import math
import threading
import time
from collections.abc import Callable

from autograder.assignments.folder import CourseFolder
from autograder.gradebook.lti import LtiRecords
from autograder.gradebook.store import open_gradebook
from autograder.kit.errors import UserError
from autograder.marks.term import Term
from autograder.workflows.lti import Lti
from autograder.workflows.passback import Passback

_POLL_SECONDS = 1.0
# It rests this many times as long as it has computed, which leaves the processor to the pages.
_REST = 10


class PassbackLoop:
    def __init__(self, current: Callable[[], CourseFolder], lti: Lti) -> None:
        self._current, self._passback = current, Passback(current, lti)
        self._woken = threading.Event()
        # What has changed since the last look: anything at all, and by assignment, whatever its marks come from.
        self._last: object = None
        self._seen: dict[str, tuple[object, ...]] = {}
        self._due_at = math.inf
        # For staff: why no look could be finished.
        self.problem = ""

    def start(self) -> None:
        threading.Thread(target=self._work, daemon=True).start()

    def stop(self) -> None:
        self._passback.is_stopping = True
        self.wake()

    def wake(self) -> None:
        """Look at every assignment at once."""
        self._woken.set()

    def _work(self) -> None:
        while not self._passback.is_stopping:
            if is_woken := self._woken.is_set():
                self._woken.clear()
            started, rest = time.thread_time(), _POLL_SECONDS
            try:
                self._look(is_woken or bool(self.problem))
                self.problem = ""
            except (UserError, OSError) as error:
                self.problem, rest = str(error), 10
            except Exception:
                logging.getLogger("autograder").exception("Sending marks to the LMS failed")
                self.problem, rest = "It stopped on a fault of ours; the server's log has the details.", 60
            self._woken.wait(max(rest, min(30, _REST * (time.thread_time() - started))))

    def _look(self, at_all: bool) -> None:
        folder = self._current()
        if not folder.enrolment.user_ids:
            return
        with open_gradebook(folder.course.grades) as gradebook:
            # Deadlines pass on the minute, and a command may have stored a choice.
            setting = folder, time.time() // 60, LtiRecords(gradebook.db).course()
            at_all |= self._due_at <= time.time()
            if not at_all and (setting, gradebook.revision()) == self._last:
                return
            last, term = (setting, gradebook.revision()), Term(folder, gradebook)
            now = {
                a.id: (setting, a.graded and term.results_are_out(a) and term.marks(a))
                for a in folder.course.assignments
            }
            changed = [a for a in folder.course.assignments if at_all or now[a.id] != self._seen.get(a.id)]
            due_at = self._passback.send(gradebook, changed)
            self._due_at = due_at if at_all else min(due_at, self._due_at)
            self._last, self._seen = last, dict(now)
