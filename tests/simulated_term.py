"""A course that is run in this process, through the workflows. Its students and their work are simulated."""

import contextlib
import dataclasses
import itertools
import pickle
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from autograder.assignments.scaffold import start_course
from autograder.gradebook.backup import back_up, restore
from autograder.gradebook.store import open_gradebook
from autograder.grading.pool import Worker
from autograder.kit.files import write_tree
from autograder.marks.final import Finals
from autograder.workflows import grading, releasing
from autograder.workflows.courses import open_course
from autograder.workflows.staff_decisions import StaffDecisions

HALF = "def balance(deposit, rate, years):\n    return deposit * (1 + rate) ** years\n"
RIGHT = f"""{HALF}

def years_to_double(rate):
    if rate <= 0:
        raise ValueError
    return next(years for years in range(1, 999) if (1 + rate) ** years >= 2)
"""
PDF = {"report.pdf": b"%PDF-1.4"}
EARLY, ON_TIME, LATE, TOO_LATE = (datetime(2020, 3, day, 12, tzinfo=UTC) for day in (1, 2, 4, 20))
PENALTY = "late: {penalty: 10, cutoff_days: 7}\n"
STYLE = ", questions: [{id: style, title: Style, rubric: {Clear: 2}}]"
NAMES = {"ada": "Ada Quill", "bo": "Bo Reed", "cy": "Cy Vale"}


class RememberingWorkers:
    """Real workers, kept for each version of the checks, with each of their answers remembered."""

    def __init__(self, folder):
        self._folder, self._workers, self._answers = folder, {}, {}

    @contextlib.contextmanager
    def lend(self, key, number):
        self._key = key
        yield [self]

    def ask(self, function, *args):
        version = (self._key.id, self._key.digest())
        if version not in self._workers:
            folder = Path(tempfile.mkdtemp(dir=self._folder), self._key.id)
            write_tree(folder, self._key.files)
            self._workers[version] = Worker(dataclasses.replace(self._key, folder=folder), confined=True)
        if (question := (version, pickle.dumps((function, args)))) not in self._answers:
            self._answers[question] = self._workers[version].ask(function, *args)
        return self._answers[question]

    def start(self):
        pass

    close = abandon = start

    def end(self):
        for worker in self._workers.values():
            worker.close()


class SimulatedTerm:
    def __init__(self, path, workers, settings=PENALTY, style=False):
        self.path, self.id, self.settings, self.style = path, "interest", settings, style
        self.options = grading.GradingOptions(remote_workers=workers.lend)
        # Each student's present id, by the start of their email address.
        self.ids, self.batches = {person: f"s{number}" for number, person in enumerate(NAMES, 1)}, 0
        # Each student's group, if the assignment has groups.
        self.teams = None
        start_course(path)
        self.write_settings()

    def write_settings(self):
        more, teams = STYLE * self.style + ", groups: Team" * (self.teams is not None), self.teams or {}
        assignment = f"{{id: {self.id}, title: Interest, due: 2020-03-02 23:59{more}}}"
        settings = f"title: Term\nseed: 1\nroster: roster.csv\n{self.settings}assignments: [{assignment}]\n"
        rows = [
            f"{s},{NAMES.get(p, p)},{p}@example.org" + f",{teams.get(p, '')}" * bool(teams) + "\n"
            for p, s in self.ids.items()
        ]
        rows.insert(0, "id,name,email" + ",Team" * bool(teams) + "\n")
        write_tree(self.path, {"course.yml": settings.encode(), "roster.csv": "".join(rows).encode()})

    def edit(self, prefix, old, new):
        """Swap two texts in the reference, or with the prefix `test_` in the checks."""
        path = self.path / "solutions" / self.id / f"{prefix}{self.id}.py"
        text = path.read_text()
        assert old in text or new in text
        path.write_text(text.replace(new, old) if new in text else text.replace(old, new))

    def change_assignment_id(self, new):
        folder = (self.path / "solutions" / self.id).rename(self.path / "solutions" / new)
        for prefix in ("", "test_"):
            (folder / f"{prefix}{self.id}.py").rename(folder / f"{prefix}{new}.py")
        self.id = new
        self.write_settings()

    @contextlib.contextmanager
    def staff(self, write=True):
        folder = open_course(self.path)
        with open_gradebook(folder.course.grades, create=write) as gradebook:
            yield StaffDecisions(folder, gradebook, "a TA"), folder.course.assignments[0]

    def do(self, action):
        with self.staff() as (staff, assignment):
            return action(staff, assignment)

    def release(self):
        """Hand out the starter alone, as proving a whole bundle takes seconds. Return it."""
        folder = open_course(self.path)
        starter = folder.answer_key(folder.course.assignments[0]).release().starter
        releasing.release(folder, {self.id: starter})
        return starter

    def batch(self, uploads):
        """Write a folder of uploads. Each is the text of the assignment's file, or files by name."""
        self.batches += 1
        path = self.path / f"batch{self.batches}"
        for name, work in uploads.items():
            write_tree(path / name, {f"{self.id}.py": work.encode()} if isinstance(work, str) else work)
        return path

    def grade(self, uploads, at=None, worksheet=None):
        path = uploads if isinstance(uploads, Path) else self.batch(uploads)
        with self.staff() as (staff, assignment):
            known = {"submitted_at": at, "worksheet": worksheet}
            return grading.grade_uploads(staff.folder, staff.gradebook, assignment, path, self.options, "a TA", **known)

    def regrade(self):
        with self.staff() as (staff, assignment):
            return grading.regrade(staff.folder, staff.gradebook, assignment, self.options, "a TA")[1]

    def back_up(self):
        path = next(p for n in itertools.count() if not (p := self.path / f"backup{n}").exists())
        back_up(self.path / "grades", path)
        return path

    def restore(self, backup):
        shutil.rmtree(self.path / "grades")
        restore(backup, self.path / "grades", "a TA")

    def marks(self):
        with self.staff(write=False) as (staff, assignment):
            return staff.term.marks(assignment)

    def scores(self):
        return {student: mark.score for student, mark in self.marks().items() if mark.attempt or mark.score}

    def holds(self):
        return {student: mark.hold.code for student, mark in self.marks().items() if mark.hold}

    def finals(self):
        with self.staff(write=False) as (staff, _):
            return {student: Finals(staff.term).of(student).grade for student in staff.term.roster}

    def notices(self):
        with self.staff(write=False) as (staff, _):
            return [notice.code for notice in Finals(staff.term).notices()]
