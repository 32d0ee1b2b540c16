"""Makes a Course of an nbgrader folder."""

from __future__ import annotations

from decimal import Decimal
from pathlib import Path

from autograder.course.inherited import Inherited, Person
from autograder.course.model import Assignment, Course, Limits
from autograder.course.settings import Late
from autograder.integrations.nbgrader.config import Config
from autograder.integrations.nbgrader.database import read_database
from autograder.kit.errors import UserError
from autograder.kit.files import is_junk

_LONGEST_SECONDS = 3600


def is_nbgrader_course(root: Path) -> bool:
    return not (root / "course.yml").exists() and bool(_assignment_names(Config(root)))


def load_nbgrader_course(root: Path) -> Course:
    config = Config(root.resolve())
    url = config.get("CourseDirectory.db_url", "sqlite:///gradebook.db")
    if not url.startswith("sqlite:///"):
        raise UserError("nbgrader_config.py keeps the gradebook on a database server. Only SQLite can be read.")
    database = read_database(config.root / url.removeprefix("sqlite:///"))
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
    has_plugin = config.has("AssignLatePenalties.plugin_class")
    late_is_zero = not has_plugin and config.get("LateSubmissionPlugin.penalty_method", "none") == "zero"
    course = Course(title=config.title(), late=Late(penalty=Decimal(100 * late_is_zero)), assignments=assignments)
    # nbgrader too enrols whoever has a folder.
    with_folder = {path.name: Person() for path in _folders(config.folder("submitted"))}
    course._root = config.root
    course._inherited = Inherited(with_folder | database.people, database.records, has_plugin)
    return course


def _assignment_names(config: Config) -> list[str]:
    return [path.name for path in _folders(config.folder("source")) if any(path.glob("*.ipynb"))]


def _folders(parent: Path) -> list[Path]:
    return sorted(path for path in parent.glob("*") if path.is_dir() and not is_junk(path.name))
