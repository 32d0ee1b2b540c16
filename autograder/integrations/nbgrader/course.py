"""A course that is kept in nbgrader's layout."""

from __future__ import annotations

from decimal import Decimal
from pathlib import Path

from autograder.assignments.folder import CourseFolder
from autograder.course.model import Assignment, Course, Limits
from autograder.course.settings import Late
from autograder.grading.answer_key import AnswerKey
from autograder.integrations.nbgrader.config import Config
from autograder.integrations.nbgrader.database import Database, read_database
from autograder.integrations.nbgrader.masters import read_master, solved_master
from autograder.integrations.nbgrader.submitted import split_submitted
from autograder.kit.errors import UserError
from autograder.kit.files import is_junk
from autograder.languages.release import Release
from autograder.marks.imported import Imports
from autograder.people.roster import Student
from autograder.submissions.entries import Entry
from autograder.submissions.uploads import Upload

_LONGEST_SECONDS = 3600
_CUTOFF_DAYS = "Autograder.cutoff_days"
_LATE_PLUGIN = "AssignLatePenalties.plugin_class"


class NbgraderFolder(CourseFolder):
    def __init__(self, course: Course, config: Config, database: Database) -> None:
        # nbgrader too enrols whoever has a folder.
        with_folder = {path.name: Student(path.name) for path in _folders(config.folder("submitted"))}
        self._config, self._database = config, database
        super().__init__(course, with_folder | database.people)

    def answer_key(self, assignment: Assignment) -> AnswerKey:
        return read_master(self.course, assignment)

    def settings_files(self) -> list[Path]:
        folders = map(self._config.folder, ("source", "submitted"))
        return [self._config.root / "nbgrader_config.py", _database_path(self._config), *folders]

    def key_folder(self, assignment: Assignment) -> Path:
        return self._config.folder("source") / assignment.id

    def model_solutions(self, assignment: Assignment) -> dict[str, bytes]:
        return solved_master(self.course, assignment)

    def released_folder(self, assignment: Assignment) -> Path:
        return self._config.folder("release") / assignment.id

    def is_released(self, assignment: Assignment) -> bool:
        return any(self.released_folder(assignment).glob("*.ipynb"))

    def handed_out(self, assignment: Assignment) -> Release:
        return self.answer_key(assignment).release()

    def imports(self, assignment: Assignment) -> Imports:
        return Imports(self._database.records.get(assignment.id, {}), self._config.has(_LATE_PLUGIN))

    def collected(self, entries: list[Entry], path: Path, assignment: Assignment) -> list[Upload] | None:
        return split_submitted(entries, path, self.course.root, read_master(self.course, assignment))


def open_nbgrader_course(root: Path) -> NbgraderFolder | None:
    """Return None if the folder has no master notebooks."""
    config = Config(root.resolve())
    if not _assignment_names(config):
        return None
    database = read_database(_database_path(config))
    seconds = config.get("Execute.timeout", config.get("ExecutePreprocessor.timeout", 30))
    limits = Limits(
        seconds=min(seconds, _LONGEST_SECONDS) if seconds and seconds > 0 else _LONGEST_SECONDS,
        memory_mb=min(max(16, int(config.get("Autograder.memory_mb", 2048) or 0)), 1_000_000),
    )
    # Not validated, since nbgrader allows any folder's name as an id.
    assignments = [
        Assignment.model_construct(id=name, title=name, due=database.due_dates.get(name), limits=limits)
        for name in _assignment_names(config)
    ]
    late_is_zero = not config.has(_LATE_PLUGIN) and config.get("LateSubmissionPlugin.penalty_method", "none") == "zero"
    late = Late(penalty=Decimal(100 * late_is_zero), cutoff_days=_cutoff_days(config))
    course = Course(title=config.title(), late=late, assignments=assignments)
    course._root = config.root
    return NbgraderFolder(course, config, database)


def _database_path(config: Config) -> Path:
    url: str = config.get("CourseDirectory.db_url", "sqlite:///gradebook.db")
    if not url.startswith("sqlite:///"):
        raise UserError("nbgrader_config.py keeps the gradebook on a database server. Only SQLite can be read.")
    return config.root / url.removeprefix("sqlite:///")


def _cutoff_days(config: Config) -> int | None:
    days = config.get(_CUTOFF_DAYS, 0) if config.has(_CUTOFF_DAYS) else None
    if days is not None and days not in range(1001):
        raise UserError(f"nbgrader_config.py: {_CUTOFF_DAYS} must be a whole number from 0 to 1000.")
    return days


def _assignment_names(config: Config) -> list[str]:
    return [path.name for path in _folders(config.folder("source")) if any(path.glob("*.ipynb"))]


def _folders(parent: Path) -> list[Path]:
    return sorted(path for path in parent.glob("*") if path.is_dir() and not is_junk(path.name))
