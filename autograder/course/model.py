"""`course.yml`, typed."""

from __future__ import annotations

import re
import zoneinfo
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from autograder.course.dates import parse_moment
from autograder.course.rules import Forbid, Require
from autograder.course.sections import latest
from autograder.course.settings import Final, Late, Question, Settings
from autograder.kit.errors import UserError, did_you_mean

_TAKEN_IDS = ("autograder", "conftest", "explore", "handin", "mistakes")


def _moment(value: Any) -> Any:
    return parse_moment(value) if isinstance(value, str) else value


def _latest(value: Any) -> Any:
    return latest(_by_section(value)) if isinstance(value, dict) else _moment(value)


def _by_section(value: Any) -> dict[str, datetime]:
    if not isinstance(value, dict):
        return {}
    if not value or not all(isinstance(text, str | datetime) for text in value.values()):
        raise ValueError("give each section one date, like {Mon: 2027-05-10 23:59, Thu: 2027-05-13 23:59}.")
    return {section: _moment(text) for section, text in value.items()}


def _assignment_id(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", text):
        raise ValueError(f"`{text}` cannot name a folder and a Python file. Use letters, digits and underscores.")
    if text.casefold() in _TAKEN_IDS:
        raise ValueError(f"{text}.py has a job of its own in every assignment. Choose another id.")
    return text


def _timezone(name: str) -> str:
    try:
        return zoneinfo.ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        zones = zoneinfo.available_timezones()
        city = "/" + name.casefold().replace(" ", "_").rpartition("/")[2]
        # The nearest name to an offset is a trap: Etc/GMT+2 is two hours behind.
        zones = set() if re.search(r"\d", name) else zones
        same_city = [zone for zone in sorted(zones, key=lambda z: (len(z), z)) if f"/{zone.casefold()}".endswith(city)]
        fix = f" Did you mean `{same_city[0]}`?" if same_city else did_you_mean(name, zones)
        raise ValueError(f"`{name}` is not a time zone.{fix or ' Write it like Europe/Amsterdam.'}") from None


def _pattern(text: str) -> str:
    pattern = text.removeprefix("./").removesuffix("/")
    if "\\" in pattern:
        raise ValueError(f"`{text}` has a backslash. Write / between folders.")
    if re.match(r"[A-Za-z]:|~", pattern) or {"", ".", ".."} & set(pattern.split("/")):
        raise ValueError(f"`{text}` is not a path inside the assignment's folder. Write it like geo/*.py.")
    if re.search(r"[][{}]|[^/]\*\*|\*\*[^/]", pattern):
        raise ValueError(f"`{text}` is not a pattern. Use * or ? within a name, and **/ for any folders.")
    if any(part.startswith(".") for part in pattern.split("/")):
        raise ValueError(f"`{text}` is hidden by its leading dot, and hidden files are left out. Rename it.")
    return pattern


def _collectable(pattern: str) -> str:
    if pattern.casefold().endswith(".zip"):
        raise ValueError(f"`{pattern}` cannot be collected, as every zip in an upload is unpacked. Name its files.")
    return pattern


Patterns = list[Annotated[str, AfterValidator(_pattern)]]
Moment = Annotated[datetime, BeforeValidator(_moment)]
BySection = Annotated[dict[str, datetime], BeforeValidator(_by_section)]
# What a resit has in common with its original, because they share their checks.
SHARED_WITH_RESIT = (
    *("questions", "limits", "requirements", "follow_through"),
    *("forbid", "require", "files", "given", "collect"),
)
AttemptRule = Literal["latest", "first", "best"]
ResultsRule = Literal["when_published", "after_deadline", "at_once"]


class Limits(Settings):
    seconds: float = Field(default=10, gt=0, le=3600)
    memory_mb: int = Field(default=1024, ge=16, le=1_000_000)


class Uploads(Settings):
    max_mb: int = Field(default=10, ge=1, le=50)
    # For each student and assignment.
    per_hour: int = Field(default=20, ge=1, le=10_000)


class Assignment(Settings):
    id: Annotated[str, AfterValidator(_assignment_id)]
    title: str
    # Until then, neither the server nor the site shows it.
    opens: Moment | None = None
    # Either may have a date for each section. These two are then the latest, and the next two have them all.
    due: Annotated[datetime | None, BeforeValidator(_latest)] = None
    cutoff: Annotated[datetime | None, BeforeValidator(_latest)] = None
    due_by_section: BySection = Field(default={}, validation_alias="due")
    cutoff_by_section: BySection = Field(default={}, validation_alias="cutoff")
    # The roster's column that names each student's group.
    groups: str | None = None
    # The assignment whose checks this takes again, and the percentage up to which its mark can count.
    resit_of: str | None = None
    cap: Decimal = Field(default=Decimal(100), gt=0, le=100)
    # These three replace the course's.
    late: Late | None = None
    attempts: AttemptRule | None = None
    show_results: ResultsRule | None = None
    # If not, it is practice: work gets feedback, and counts for nothing.
    graded: bool = True
    # `none` keeps it out of the final grade.
    category: str | None = None
    questions: list[Question] = []
    limits: Limits = Limits()
    # For the bundle's requirements.txt, beyond the packages that its files import.
    requirements: list[str] = []
    # Its column in the LMS's gradebook, if that is not called like its title or id.
    lms_column: str | None = None
    # Whether a check that fails only through an earlier function keeps its points.
    follow_through: bool = True
    forbid: Forbid = []
    require: Require = []
    # What students write, as patterns. The default is ID.py.
    files: Patterns = []
    # Students get these, and grading uses our copy.
    given: Patterns = []
    # Handed in beside the code.
    collect: list[Annotated[str, AfterValidator(_pattern), AfterValidator(_collectable)]] = []

    @property
    def stem(self) -> str:
        """The name of its folder under `solutions/`, and of the file that students write."""
        return self.resit_of or self.id

    @property
    def has_notebook(self) -> bool:
        """Whether students get a notebook, which can stand only for ID.py."""
        return self.files in ([], [f"{self.stem}.py"])


class Course(Settings):
    title: str
    timezone: Annotated[str, AfterValidator(_timezone)] = "UTC"
    seed: str = "0"
    roster: str | None = None
    late: Late = Late()
    slip_days: int = Field(default=0, ge=0, le=365)
    attempts: AttemptRule = "latest"
    show_results: ResultsRule = "when_published"
    uploads: Uploads = Uploads()
    final: Final = Final()
    assignments: list[Assignment]

    _root: Path = PrivateAttr()

    @model_validator(mode="before")
    @classmethod
    def _with_resits_filled_in(cls, data: Any) -> Any:
        listed = data.get("assignments") if isinstance(data, dict) else None
        if not (isinstance(listed, list) and all(isinstance(item, dict) for item in listed)):
            return data

        def filled(item: dict[str, Any]) -> dict[str, Any]:
            original: Any = next((other for other in listed if other.get("id") == item.get("resit_of", ())), {})
            return {key: original[key] for key in SHARED_WITH_RESIT if key in original} | item

        return data | {"assignments": list(map(filled, listed))}

    @property
    def root(self) -> Path:
        return self._root

    @property
    def grades(self) -> Path:
        return self._root / "grades"

    @property
    def zone(self) -> zoneinfo.ZoneInfo:
        return zoneinfo.ZoneInfo(self.timezone)

    @property
    def graded_assignments(self) -> list[Assignment]:
        return [assignment for assignment in self.assignments if assignment.graded]

    def seed_of(self, assignment: Assignment) -> str:
        """Return the seed of the assignment's hidden inputs."""
        return f"{self.seed}/resit {assignment.id}" if assignment.resit_of else self.seed

    def assignment(self, name: str) -> Assignment:
        """By its id, or by its folder as a shell completes it."""
        for assignment in self.assignments:
            if assignment.id == Path(name).name:
                return assignment
        ids = [assignment.id for assignment in self.assignments]
        raise UserError(
            f"This course has no assignment `{name}`.{did_you_mean(name, ids) or ' It has: ' + ', '.join(ids)}"
        )

    def select(self, names: list[str] | None) -> list[Assignment]:
        """The named assignments, or all of them."""
        if not self.assignments:
            raise UserError("course.yml lists no assignments. Add one, with its `id` and `title`.")
        return list({a.id: a for a in map(self.assignment, names)}.values()) if names else self.assignments

    def select_graded(self, names: list[str] | None) -> list[Assignment]:
        """Return the named assignments, or all that are not practice."""
        return [assignment for assignment in self.select(names) if names or assignment.graded]

    def instant(self, moment: datetime) -> datetime:
        """In UTC, where subtraction is right across a change of the clocks. A naive time is in the course's zone."""
        return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).astimezone(UTC)

    def has_opened(self, assignment: Assignment) -> bool:
        return assignment.opens is None or self.instant(assignment.opens) <= datetime.now(UTC)

    def format_due(self, assignment: Assignment) -> str:
        """Return its due date, or that of each section."""
        dates = [f"{self.format_time(due)} for {section}" for section, due in assignment.due_by_section.items()]
        return "; ".join(dates) or (self.format_time(assignment.due) if assignment.due else "")

    def format_time(self, moment: datetime, *, seconds: bool = False) -> str:
        local = self.instant(moment).astimezone(self.zone)
        return f"{local:%a} {local.day} {local:%b %Y, %H:%M}{f':{local:%S}' if seconds else ''} {local:%Z}"
