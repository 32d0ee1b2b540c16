"""The two ways in which a laptop starts the work's processes: forks on Linux, and new interpreters elsewhere."""

import contextlib
import os
import signal

import pytest

from autograder.kit.programs.limits import Limits
from autograder.kit.programs.program import Program
from autograder.kit.programs.spawner import Spawner
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol import messages, wire
from autograder.kit.student.forks import Forks
from autograder.kit.work import RunConfig, Work

SOURCE = """
import json, os, random, signal

def look():
    json.uses = getattr(json, "uses", 0) + 1
    return json.uses, hash("text"), random.random()

def parent():
    return os.getppid()

def leave():
    os._exit(3)

def crash():
    os.kill(os.getpid(), signal.SIGSEGV)

def spin():
    while True: pass
"""


@pytest.fixture(scope="module", params=[Forks, lambda: Spawner(keeps_spare=True)], ids=["forks", "spare"])
def launcher(request):
    with contextlib.closing(request.param()) as launcher:
        yield launcher


def answer(launcher, name):
    with Program(launcher, Work.of("work", SOURCE), RunConfig(Limits(seconds=0.3))) as program:
        program.begin_check(1)
        return wire.decode(program.ask(messages.Call(name, wire.encode(((), {})))).encoded)


def test_each_process_starts_as_a_new_interpreter_does(launcher):
    assert answer(launcher, "look") == answer(launcher, "look") == answer(Spawner(), "look")


@pytest.mark.parametrize(("name", "cause"), [("leave", "exited"), ("crash", "segfault"), ("spin", "cpu_limit")])
def test_the_end_of_a_process_is_explained_and_costs_no_other(launcher, name, cause):
    with pytest.raises(Stopped) as stopped:
        answer(launcher, name)
    assert stopped.value.cause.code == cause
    assert answer(launcher, "look")[0] == 1


def test_new_interpreters_take_over_if_the_process_that_forks_has_died():
    with contextlib.closing(Forks()) as forks:
        server = answer(forks, "parent")
        assert server == answer(forks, "parent") != os.getpid()
        os.kill(server, signal.SIGKILL)
        assert answer(forks, "parent") == os.getpid()
