"""A process of ours that dies is reported with its own exception or signal."""

import operator
import sys

import pytest

from autograder.course.loading import load_course
from autograder.grading import pool
from autograder.grading.solution import Solution
from autograder.isolation import forker
from autograder.kit.programs import spawner
from autograder.kit.programs.deaths import describe_death
from autograder.kit.programs.launcher import SandboxFault, python_command

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the fork server needs Linux")

BREAKS_CONFINEMENT = "import pyseccomp; del pyseccomp.SyscallFilter"
DEATHS = [
    ("import not_installed", "ModuleNotFoundError.*not_installed"),
    ("import os; os.write(2, b'noise\\n' * 50_000); 1 / 0", "ZeroDivisionError"),
    ("import os, signal; os.kill(os.getpid(), signal.SIGTERM)", "SIGTERM"),
]


def start_with(monkeypatch, module, code):
    """Make each process that the module starts run this code first."""

    def command(name):
        *python, ours = python_command(name)
        return [*python, f"{code}\n{ours}"]

    monkeypatch.setattr(module, "python_command", command)


@pytest.mark.parametrize(("code", "error"), [*DEATHS, (BREAKS_CONFINEMENT, "AttributeError.*SyscallFilter")])
def test_a_fork_server(monkeypatch, code, error):
    start_with(monkeypatch, forker, code)
    server = forker.Server.start((), None)
    for _ in range(2):
        with pytest.raises(SandboxFault, match=error):
            server.ask(0, 0, [])


@pytest.mark.parametrize(("code", "error"), DEATHS)
def test_a_worker(monkeypatch, course, code, error):
    start_with(monkeypatch, pool, code)
    key = Solution.read(load_course(course.path), "interest")
    with pool.Worker(key, confined=True) as worker, pytest.raises(pool.WorkerFault, match=error):
        worker.ask(repr)


def test_a_fork_server_that_split_from_its_worker(monkeypatch, course):
    start_with(monkeypatch, pool, BREAKS_CONFINEMENT)
    key = Solution.read(load_course(course.path), "interest")
    files = {"interest.py": (course / "solutions/interest/interest.py").read_bytes()}
    with pool.Worker(key, confined=True) as worker, pytest.raises(pool.WorkerFault, match="Attr.*SyscallFilter"):
        worker.ask(operator.methodcaller("examine", files, [key.release()]))


def test_a_spawned_process(monkeypatch):
    start_with(monkeypatch, spawner, "raise OSError('no luck')")
    process = spawner.Spawner().launch(())
    with pytest.raises(EOFError):
        process.receive(lambda: None)
    assert "OSError: no luck" in describe_death(process.stop(30), process.last_error())
