"""Correct code gives the same answer in plain Python, on the laptop and under both kinds of confinement."""

import contextlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from autograder.isolation.forker import Forker
from autograder.kit.programs.limits import Limits
from autograder.kit.programs.program import Program
from autograder.kit.programs.spawner import Spawner
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol import messages, wire
from autograder.kit.work import RunConfig, Work

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")]

HERE = Path(__file__).parent
ENTRIES = re.findall(r"(?ms)^== (\w+)\n(.*?)^([^\n]+)\n(?===|\Z)", (HERE / "submissions.txt").read_text("utf-8"))
SOURCES = {name: f"{top}def f():\n    return repr(({last}))\n" for name, top, last in ENTRIES}
LIBRARIES = ("pandas", "scipy.stats", "sklearn.ensemble", "matplotlib.pyplot", "torch")
HEAVY = [name for name in SOURCES if re.match("pandas|scipy|sklearn|statsmodels|matplotlib|seaborn|torch", name)]


def answer(program, *args):
    """Return what `f` returns, or else what went wrong, such as a top-level line that failed or a denial."""
    program.begin_check(0)
    try:
        reply = program.ask(messages.Call("f", wire.encode((args, {}))))
    except Stopped as stopped:
        return stopped.cause
    return program.notes or program.denial or (reply.value if isinstance(reply, messages.Returned) else reply)


def alone(launcher, name, libraries=()):
    with Program(launcher, Work.of("work", SOURCES[name]), RunConfig(Limits(30), libraries)) as program:
        return answer(program)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    root = tmp_path_factory.mktemp("plain")
    for name, source in SOURCES.items():
        (root / name).mkdir()
        (root / name / "work.py").write_text(source, "utf-8")
    environment = os.environ | {"MPLBACKEND": "Agg"}
    subprocess.run(
        [sys.executable, HERE / "plain_python.py", root, "statsmodels.api", *LIBRARIES], env=environment, timeout=600
    )
    return {name: (root / name / "answer").read_text() for name in SOURCES}


def differences(answers, plain):
    return {name: (answers[name], plain[name]) for name in SOURCES if answers[name] != plain[name]}


def test_the_laptop_agrees(plain):
    assert len(plain) >= 100
    answers = {name: alone(Spawner(), name) for name in SOURCES if name not in HEAVY}
    # A new interpreter would import these libraries for seconds each time, so they share one.
    files = {f"{name}.py": SOURCES[name].encode() for name in HEAVY}
    work = Work.of("work", "def f(name): return __import__(name).f()", files)
    with Program(Spawner(), work, RunConfig(Limits(60), LIBRARIES)) as program:
        answers |= {name: answer(program, name) for name in HEAVY}
    assert differences(answers, plain) == {}


@pytest.mark.parametrize("kind", ["", "user"], ids=["default", "user"])
def test_confinement_agrees(plain, kind, monkeypatch):
    if kind and os.geteuid() != 0:
        pytest.skip("a separate user needs root")
    monkeypatch.setenv("AUTOGRADER_CONFINEMENT", kind)
    with contextlib.closing(Forker()) as forker:
        answers = {name: alone(forker, name, LIBRARIES if name in HEAVY else ()) for name in SOURCES}
    assert differences(answers, plain) == {}
