"""A submission's forks share its limits, reach nothing outside it, and end with it. Every loop of forks is bounded."""

import contextlib
import os
import signal
import subprocess
import sys
import textwrap

import pytest

from autograder.isolation import forker
from autograder.kit.programs import usage
from autograder.kit.programs.group import members
from autograder.kit.programs.launcher import SandboxFault
from autograder.kit.programs.limits import MAX_PROCESSES, MAX_THREADS, Limits
from autograder.kit.programs.program import Program
from autograder.kit.programs.spawner import Spawner
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol import messages, wire
from autograder.kit.work import RunConfig, Work

from ..waiting import until
from .test_deaths import start_with

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who is in a group")

HEAD = """
import ctypes, multiprocessing, os, posix, resource, signal, time
from os import getpid
def fork(job):
    if pid := posix.fork():
        return pid
    try:
        job()
    finally:
        os._exit(0)
def nap(): time.sleep(30)
def burn(seconds):
    while time.process_time() < seconds: pass
def hold(mb):
    held = b"x" * (mb << 20)
    nap()
def error(function, *args):
    try:
        function(*args)
    except OSError as caught:
        return type(caught).__name__
"""
GREEDY = {
    "many": ("for _ in range(100): os.fork() or nap()", "process_limit"),
    "doubling": ("for _ in range(7): os.fork()\nnap()", "process_limit"),
    "busy": ("for _ in range(3): fork(lambda: burn(0.3))\nnap()", "cpu_limit"),
    "brief": ("for _ in range(100): os.waitpid(fork(lambda: burn(0.01)), 0)", "cpu_limit"),
    "memory": ("for _ in range(14): fork(lambda: hold(55))\nnap()", "memory_limit"),
    "memory_alone": ("held = [b'x' * 2**20 for _ in range(200)]; nap()", "memory_limit"),
}
HIDDEN = {
    "orphans": ("for _ in range(100): os.waitpid(fork(lambda: fork(nap)), 0)\nnap()", "process_limit"),
    "busy_orphans": (
        "for _ in range(8): os.waitpid(fork(lambda: fork(lambda: burn(0.1))), 0); time.sleep(0.1)\nnap()",
        "cpu_limit",
    ),
    "never_waited_for": (
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN)\nfor _ in range(100): fork(int); time.sleep(0.005)",
        "process_limit",
    ),
}


@pytest.fixture(scope="module", params=["", pytest.param("user", marks=pytest.mark.slow)], ids=["default", "user"])
def confined(request):
    if request.param and os.geteuid() != 0:
        pytest.skip("a separate user needs root")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTOGRADER_CONFINEMENT", request.param)
        with contextlib.closing(forker.Forker()) as launcher:
            yield launcher


def program(launcher, body, seconds=10):
    source = f"{HEAD}\ndef f(*args):\n{textwrap.indent(body, '    ')}\n"
    return Program(launcher, Work.of("work", source), RunConfig(Limits(seconds, memory_mb=64)))


def call(running, name="f", *args):
    running.begin_check(0)
    try:
        reply = running.ask(messages.Call(name, wire.encode((args, {}))))
    except Stopped as stopped:
        return stopped.cause.code
    if isinstance(reply, messages.Raised):
        return "memory_limit" if reply.error == "MemoryError" else reply.error
    return reply.value


def is_gone(group):
    return not any(usage._fields(pid, "stat")[:1] not in ([], [b"Z"]) for pid in members(group))


def assert_stopped(launcher, body, cause):
    with program(launcher, body, seconds=0.6 if cause == "cpu_limit" else 10) as running:
        group = call(running, "getpid")
        assert call(running) == cause
        until(lambda: is_gone(group))
        assert call(running, "getpid") > 0


@pytest.mark.parametrize("name", GREEDY | HIDDEN)
def test_limits_hold_for_all_processes_together(confined, name):
    assert_stopped(confined, *(GREEDY | HIDDEN)[name])


@pytest.mark.parametrize("name", ["many", "busy"])
def test_a_laptop_gives_the_same_cause(name):
    assert_stopped(Spawner(), *GREEDY[name])


def test_memory_that_forks_share_counts_once(confined):
    with program(confined, "held = b'x' * (50 << 20)\nfor _ in range(20): fork(nap)\ntime.sleep(0.2)") as running:
        assert call(running) is None


def test_forking_is_bounded_while_nobody_watches(confined):
    body = """def double():
    while not os.path.exists("answered"): time.sleep(0.01)
    for _ in range(8):
        if error(posix.fork): os.makedirs("refused", exist_ok=True)
    nap()
fork(double)
return os.getpid()"""
    with program(confined, body) as running:
        group, scratch = call(running), running._connection.scratch.path
        (scratch / "answered").touch()
        until((scratch / "refused").exists)
        assert MAX_PROCESSES < len(members(group)) <= MAX_PROCESSES + MAX_THREADS + 1


def test_a_fork_that_returns_does_not_answer(confined):
    with program(confined, "return args[0] if os.fork() else 'the fork'") as running:
        assert [call(running, "f", number) for number in range(5)] == list(range(5))


def test_no_process_leaves_the_group(confined):
    body = """ours, theirs = multiprocessing.Pipe()
fork(lambda: theirs.send([error(os.setsid), error(os.setpgid, 0, 0)]))
return ours.recv()"""
    with program(confined, body) as running:
        assert call(running) == ["PermissionError"] * 2


def test_signals_reach_the_submission_alone(confined):
    body = """pid = fork(nap)
os.kill(pid, signal.SIGKILL)
return os.WIFSIGNALED(os.waitpid(pid, 0)[1]), [error(os.kill, other, signal.SIGTERM) for other in args]"""
    waits = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with (
        program(confined, body) as running,
        program(confined, "pass") as classmate,
        subprocess.Popen(waits, stdin=subprocess.PIPE) as bystander,
    ):
        other = call(classmate, "getpid")
        assert call(running, "f", other, -other, bystander.pid) == (True, ["PermissionError"] * 3)
        assert call(classmate, "getpid") == other and bystander.poll() is None


@pytest.mark.parametrize(
    "attempt",
    [
        "fork(lambda: posix.kill(os.getppid(), 9))",
        "error(os.killpg, 0, 9)",
        "error(resource.setrlimit, resource.RLIMIT_CPU, (0, 0)); burn(0.05)",
    ],
)
def test_the_work_cannot_die_by_sigkill(confined, attempt):
    with program(confined, f"{attempt}\ntime.sleep(0.1)\nreturn 'alive'") as running:
        assert call(running) == "alive"


def test_a_kill_for_lack_of_memory_is_our_fault(confined, monkeypatch):
    with program(confined, "fork(nap); time.sleep(0.1)") as running:
        assert call(running) is None
        monkeypatch.setattr(usage, "_kills_for_memory", lambda: -1)
        with pytest.raises(SandboxFault):
            call(running)


def test_forks_end_even_if_the_fork_server_is_killed(confined):
    with program(confined, "fork(lambda: fork(nap)); fork(nap); return os.getpid(), os.getppid()") as running:
        group, server = call(running)
        assert not is_gone(group)
        os.kill(server, signal.SIGKILL)
        until(lambda: is_gone(group))
        with pytest.raises(SandboxFault):
            call(running)


def test_shared_memory_is_not_shared_with_a_classmate(confined):
    body = "from multiprocessing.shared_memory import SharedMemory\nreturn SharedMemory('ours', args[0], 8).size"
    with program(confined, body) as first, program(confined, body) as second:
        assert [call(first, "f", True), call(first, "f", False)] == [8, 8]
        assert call(second, "f", False) == "FileNotFoundError"


def test_the_oldest_landlock_can_move_between_folders(monkeypatch):
    monkeypatch.delenv("AUTOGRADER_CONFINEMENT", raising=False)
    if forker.uses_separate_user():
        pytest.skip("this kernel has no Landlock")
    start_with(monkeypatch, forker, "import py_landlock as module; module.get_abi_version = lambda: 1")
    body = """import pathlib
os.makedirs("a/inner"); os.mkdir("b"); pathlib.Path("a/inner/f").write_text("kept")
refused = error(posix.rename, "a/inner", "b/inner")
os.rename("a/inner", "b/inner"); pathlib.Path("b/inner/f").replace("a/g")
return refused, os.listdir("a"), os.listdir("b/inner"), open("a/g").read()"""
    with contextlib.closing(forker.Forker()) as launcher, program(launcher, body) as running:
        assert call(running) == ("OSError", ["g"], [], "kept")


def test_warming_up_leaves_no_thread_module_or_class_behind(confined):
    body = (
        "import sys, threading, torch, pandas\nassert '_warm_up' not in sys.modules and threading.active_count() == 1\n"
    )
    body += "x = torch.ones(2, requires_grad=True); x.sum().backward()\nraise ValueError"
    with program(confined, body) as running:
        running.begin_check(0)
        reply = running.ask(messages.Call("f", wire.encode(((), {}))))
    assert type(reply.value) is ValueError


def test_work_that_stops_reading_a_large_question_is_stopped(confined):
    body = "import threading\nthreading.Timer(0.05, os.kill, [getpid(), signal.SIGSTOP]).start()"
    with program(confined, body, seconds=0.1) as running:
        assert call(running) is None
        until(lambda: usage._fields(running.plain_connection().pid, "stat")[0] == b"T")
        assert call(running, "f", bytes(2**20)) == "wall_limit"
