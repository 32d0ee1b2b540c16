"""What an exercise is made of, and how its course, its submissions and its peer's folder are written."""

import random
import re
from dataclasses import dataclass, field
from textwrap import dedent, indent
from typing import NamedTuple

from harness import pytest_score

# Every part has this many checks of one point, and each of its slips fails them all.
CHECKS_OF_A_PART = 4
CLASSES = ("perfect", "slips", "loops", "imports")

# The fixtures of our checks, for plain pytest. The reference's modules lie beside the student's, as right_NAME.
CONFTEST = """
import importlib, types
import pytest

def loaded(prefix):
    modules = [importlib.import_module(prefix + name) for name in {modules!r}]
    package, dot, _ = {modules!r}[0].partition(".")
    return types.SimpleNamespace(**{{package: importlib.import_module(prefix + package)}}) if dot else modules[0]

@pytest.fixture(scope="session")
def student():
    return loaded("")

@pytest.fixture(scope="session")
def reference():
    return loaded("right_")
"""


@dataclass(frozen=True)
class Part:
    """A function or method for students to write. The first right body is the reference's, and the first slip is a
    mistake that the course has a hint for."""

    name: str
    parameters: str
    right: list[str]
    slips: list[str]

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


class Simulated(NamedTuple):
    files: dict[str, str | bytes]
    deserved: int


@dataclass(frozen=True)
class Exercise:
    """In `files`, a line `$name` stands for that part, and `$top` for what a student adds above their answers."""

    files: dict[str, str]
    parts: list[Part]
    # Their inputs grow with the global SCALE.
    checks: str
    # What the known mistakes import. None if the course has none.
    mistakes_head: str | None = "from work import *\n"
    settings: str = ""
    # What the checks need under plain pytest, such as a stand-in for `assert_close`.
    plain_head: str = (
        "import pytest\ndef assert_close(actual, expected):\n    assert actual == pytest.approx(expected)\n"
    )
    # Extra lines for one student in ten each, by the package that they need.
    imports: dict[str, str] = field(
        default_factory=lambda: {
            "pandas": "import pandas as pd\nnotes = pd.Series([1, 2]).mean()\n",
            "sklearn": "from sklearn.metrics import mean_squared_error\nnotes = mean_squared_error([1], [2])\n",
        }
    )

    # The first loop plainly cannot end. The second might, for all that a grader can tell.
    endless = ("done = 0\nwhile done < 5:\n    left = 5 - done", "step = 1\nwhile step != 0:\n    step += 2")
    peer = "pytest"

    def definition(self, name: str, parameters: str, body: str) -> str:
        return f"def {name}({parameters}):\n{indent(body, '    ')}\n"

    def signed(self, number: int) -> str:
        return f'AUTHOR = "s{number:05}"\n'

    def filled(self, bodies: dict[str, str], top: str = "") -> dict[str, str]:
        texts = {p.short_name: self.definition(p.short_name, p.parameters, bodies[p.name]) for p in self.parts}
        texts["top"] = top
        return {
            name: re.sub(r"(?m)^( *)\$(\w+)\n", lambda found: indent(texts[found[2]], found[1]), dedent(text).lstrip())
            for name, text in self.files.items()
        }

    def reference(self) -> dict[str, str]:
        return self.filled({p.name: f"### BEGIN SOLUTION\n{p.right[0]}\n### END SOLUTION" for p in self.parts})

    def mistakes(self) -> dict[str, str]:
        if self.mistakes_head is None:
            return {}
        known = (
            f'@mistake("{part.name}", hint="Read what {part.short_name} must do once more.")\n'
            + self.definition(f"slip_in_{part.short_name}", part.parameters, part.slips[0])
            for part in self.parts
        )
        return {"mistakes.py": f"{self.mistakes_head}from autograder import mistake\n{''.join(known)}"}

    def course(self, scale: int, seconds: int) -> dict[str, str]:
        assignment = f"{{id: work, title: Work, limits: {{seconds: {seconds}}}, {self.settings}}}"
        files = self.reference() | self.mistakes() | {"README.md": "# Work\n\nWrite what is missing.\n"}
        files["test_work.py"] = f"SCALE = {scale}\n{self.checks}"
        return {f"solutions/work/{name}": text for name, text in files.items()} | {
            "course.yml": f"title: Benchmark\nseed: 41\nassignments: [{assignment}]\n"
        }

    def submission(self, number: int, sort: str) -> Simulated:
        """Each student has a style of their own for each part. `sort` is one of CLASSES.

        In `slips`, four in five have a slip, and a quarter of those have two. `loops` is that class, in which one in
        fifty also has an endless loop.
        """
        choices, top = random.Random(number), self.signed(number)
        bodies, faulty = {part.name: choices.choice(part.right) for part in self.parts}, {}
        if sort in ("slips", "loops"):
            slipped = choices.sample(self.parts, (1, 1, 2, 1, 0)[number % 5])
            faulty = {part.name: choices.choice(part.slips) for part in slipped}
        if sort == "loops" and number % 50 == 1:
            faulty[choices.choice(self.parts).name] = self.endless[number // 50 % 2]
        if sort == "imports":
            top += dict(enumerate(self.imports.values())).get(number % 10, "")
        files = self.as_uploaded(self.filled(bodies | faulty, top), choices)
        return Simulated(files, CHECKS_OF_A_PART * (len(self.parts) - len(faulty)))

    def as_uploaded(self, files: dict[str, str], choices: random.Random) -> dict[str, str | bytes]:
        return dict(files)

    def conftest(self) -> str:
        modules = [name.removesuffix(".py").replace("/", ".") for name in self.files if "__init__" not in name]
        return CONFTEST.format(modules=modules)

    def peer_folder(self, upload: dict[str, str | bytes], scale: int) -> dict[str, str | bytes]:
        """Return the upload with the same checks, as the peer runs them."""
        checks = self.checks.replace("from autograder import assert_close\n", self.plain_head)
        right = {f"right_{name}": text for name, text in self.reference().items()}
        settings = {"conftest.py": self.conftest(), "pytest.ini": "[pytest]\nmarkers = public\n"}
        return upload | right | settings | {"test_work.py": f"SCALE = {scale}\n{checks}"}

    def peer_score(self, folder) -> int:
        return pytest_score(folder)


def checks_of(name: str, example: str, hidden: str, fixtures: str = "student, reference") -> str:
    """Return a public check of one example, and three hidden ones, which get `case` for their seed."""
    example, hidden = (indent(dedent(text).strip(), "    ") for text in (example, hidden))
    return f'''

@pytest.mark.public
def test_{name}_example({fixtures.partition(",")[0]}):
    """An example of {name}."""
{example}


@pytest.mark.parametrize("case", range({CHECKS_OF_A_PART - 1}))
def test_{name}({fixtures}, case):
    """Other inputs for {name}."""
{hidden}
'''


def against_reference(name: str, example: str, expected: str, drawn: str, calls: int, options: str = "") -> str:
    """Return the checks of a function whose hidden ones compare it with the reference on the arguments `drawn`."""
    hidden = f"""
        draw = Draw(case)
        for _ in range({calls}):
            args = [{drawn}]
            assert_close(student.{name}(*args), reference.{name}(*args){options})
    """
    return checks_of(name.rpartition(".")[2], f"assert_close(student.{name}({example}), {expected}{options})", hidden)
