"""What a notebook's cells call. It writes the notebook's code to a file, and checks that as a bundle would."""

import importlib.metadata
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from IPython import get_ipython
from IPython.display import Image, display

HERE = Path(__file__).parent
SETTINGS = json.loads((HERE / "checker.json").read_bytes())
NAME = SETTINGS["id"]
RESULTS = HERE / ".results.json"
ENTRY = SETTINGS["entry"]
STUB = (HERE / ENTRY).read_text("utf-8")
# What a script gets when it imports the work.
_MODULE = """import sys
sys.path.insert(0, {checker!r})
from autograder.kit.student.history import load_quietly
load_quietly({source!r}, globals())
"""

sys.path.insert(0, str(HERE / "checker.pyz"))
try:
    from autograder.kit.student.history import History
    from autograder.kit.student.standby import Standby
finally:
    del sys.path[0]
HISTORY = History(get_ipython())
_VARIABLES = {"PYTHONUTF8": "1", "MPLBACKEND": "Agg", "PYTHONDONTWRITEBYTECODE": "1"}
_VARIABLES |= {"AUTOGRADER_NOTEBOOK": "1", "AUTOGRADER_RESULTS": str(RESULTS)}
_CAPTURED = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8", "errors": "replace"}
PYTEST = Standby(HERE, _VARIABLES, **_CAPTURED)


def prepare():
    missing = []
    for requirement in (HERE / "requirements.txt").read_text().splitlines():
        try:
            importlib.metadata.version(re.match(r"[\w.-]+", requirement)[0])
        except importlib.metadata.PackageNotFoundError:
            missing.append(requirement)
    if missing:
        print("Installing", ", ".join(missing))
        _run("-m", "pip", "install", "--quiet", *missing)
    if (HERE / "data").is_dir():
        shutil.copytree(HERE / "data", "data", copy_function=_copy_if_absent, dirs_exist_ok=True)
    for name in SETTINGS["given"]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        _copy_if_absent(HERE / name, name)
    get_ipython().user_ns["__file__"] = os.path.abspath(ENTRY)
    PYTEST.prepare()
    print("Ready.")


def run_checks(*names):
    """Run these public checks, or all, on the cells that you have run."""
    _write_work()
    print(PYTEST.run(["--color=no", *(test for name in names for test in _tests(name))]))


def explore(*arguments):
    """See your finished work in action."""
    source = HISTORY.as_file(STUB, with_interrupted=False)
    (HERE / ENTRY).write_text(_MODULE.format(checker=str(HERE / "checker.pyz"), source=source), "utf-8")
    for picture in HERE.glob("*.png"):
        picture.unlink()
    # The handout asks for changes to the script, so the one that runs is a copy within the student's reach.
    script = Path(f"{NAME}_files", "explore.py")
    script.parent.mkdir(exist_ok=True)
    _copy_if_absent(HERE / "explore.py", script)
    shutil.copy(script, HERE / "_explore.py")
    print(f"To change this script, open {script} in the file browser.\n")
    _run(str(HERE / "_explore.py"), *map(str, arguments), folder=".")
    for picture in sorted(HERE.glob("*.png")):
        display(Image(picture.read_bytes()))


def score_check(name, points, source=None, recorded=None):
    """For nbgrader: the points that one check earns. A hidden one brings its source and the reference's answers."""
    _write_work()
    RESULTS.unlink(missing_ok=True)
    file = next(iter(SETTINGS["checks"]))
    kept = {path: path.read_bytes() for path in (HERE / file, HERE / "checker.json")}
    try:
        if source:
            (HERE / file).write_text(source, "utf-8")
            (HERE / "checker.json").write_text(json.dumps({**SETTINGS, "recorded": recorded}))
        print(PYTEST.run(["--color=no", *([f"{file}::{name}"] if source else _tests(name))]))
    finally:
        for path, content in kept.items():
            path.write_bytes(content)
    statuses = [result["status"] for result in json.loads(RESULTS.read_bytes())]
    passed, cases = statuses.count("passed"), len(statuses)
    assert passed, "This check did not pass."
    return points if passed == cases else points * passed / cases


def _tests(name):
    """Return what pytest calls the checks of this name, in whichever files they are."""
    return [f"{file}::{name}" for file, functions in SETTINGS["checks"].items() if name in functions] or [name]


def _copy_if_absent(source, target):
    if not os.path.exists(target):
        shutil.copy(source, target)


def _run(*arguments, folder=HERE):
    options = {"cwd": folder, "env": os.environ | _VARIABLES, "stdin": subprocess.DEVNULL, **_CAPTURED}
    print(subprocess.run([sys.executable, *arguments], **options).stdout)


def _write_work():
    for path in (path for pattern in SETTINGS["collect"] for path in Path().glob(pattern) if path.is_file()):
        (HERE / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, HERE / path)
    (HERE / ENTRY).write_text(HISTORY.as_file(STUB), "utf-8")
