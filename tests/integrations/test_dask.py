"""`grade --scheduler`, on real `dask scheduler` and `dask worker` processes on loopback."""

import contextlib
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys

import pytest

from ..certificates import self_signed
from ..waiting import until

pytest.importorskip("distributed")
pytestmark = pytest.mark.slow

HALF = "def balance(deposit, rate, years):\n    return deposit * (1 + rate) ** years\n"
SIMPLE = "def balance(deposit, rate, years):\n    return deposit * (1 + rate * years)\n"
# The first is for connections that must fail. The second also leaves a busy machine the time to connect.
IMPATIENT, BRISK = ({"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": limit} for limit in ("3s", "10s"))
QUIET = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder, env):
        self.folder, self.env, self.processes = folder, env, []

    def start(self, *args, env=None):
        home = self.folder / str(len(self.processes))
        home.mkdir()
        with open(home / "log", "w") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *args, *QUIET],
                cwd=home,
                env=os.environ | self.env | {"TMPDIR": str(home)} | (env or {}),
                stdout=log,
                stderr=log,
            )
        process.home = home
        self.processes.append(process)
        return process

    def wait_for(self, process, words):
        until(lambda: words in (process.home / "log").read_text() or process.poll() is not None)
        assert process.poll() is None, (process.home / "log").read_text()

    def add_worker(self, env=None):
        worker = self.start("worker", self.address, "--nthreads", "1", "--no-nanny", env=env)
        self.wait_for(worker, "Registered to")
        return worker

    def copies_of_checks(self):
        return list(self.folder.glob("*/autograder-checks-*"))


@contextlib.contextmanager
def running_cluster(folder, workers, protocol="tcp", env=None):
    cluster = Cluster(folder, env or {})
    try:
        scheduler = cluster.start("scheduler", "--port", "0", "--protocol", protocol, "--scheduler-file", "at.json")
        cluster.wait_for(scheduler, "Scheduler at")
        file = scheduler.home / "at.json"
        until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        cluster.scheduler, cluster.address = scheduler, json.loads(file.read_text())["address"]
        cluster.workers = [cluster.add_worker() for _ in range(workers)]
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster"), 2) as cluster:
        yield cluster


def hand_in(course, number, pause=0.0):
    sources = [course.read("solutions/interest/interest.py"), HALF, SIMPLE]
    top = f"import time\ntime.sleep({pause})\n"
    course.write({f"in/s{n:02}/interest.py": f"{top}{sources[n % 3]}# {n}\n" for n in range(number)})
    return course


def stored(course):
    with contextlib.suppress(sqlite3.OperationalError):
        uri = f"file:{course / 'grades/gradebook.sqlite'}?mode=ro"
        with contextlib.closing(sqlite3.connect(uri, uri=True)) as db:
            return db.execute("SELECT count(*) FROM results").fetchone()[0]
    return 0


@contextlib.contextmanager
def midway(course, cluster, env=None):
    command = [sys.executable, "-m", "autograder", "grade", "interest", "in", "--json", "--scheduler", cluster.address]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A background job of a shell starts with Ctrl-C ignored.
    options = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), "env": os.environ | (env or {})}
    with subprocess.Popen(command, cwd=course.path, text=True, **options, **pipes) as grading:
        try:
            until(lambda: stored(course) >= 2 or grading.poll() is not None)
            assert grading.poll() is None, grading.communicate()
            yield grading
        finally:
            grading.kill()


@pytest.fixture(scope="module")
def local_marks(new_course):
    marks = hand_in(new_course(), 18).grade("interest", "in")
    assert len({result["score"] for result in marks.values()}) == 3
    return marks


def test_a_cluster_gives_the_marks_of_a_local_run_and_keeps_no_checks(course, cluster, local_marks):
    assert hand_in(course, 18).grade("interest", "in", "--scheduler", cluster.address) == local_marks
    assert not cluster.copies_of_checks()
    course.edit("solutions/interest/test_interest.py", "points(4)", "points(6)")
    assert "s00: 10 of 10 -> 12 of 12" in course.run("regrade", "interest", "--scheduler", cluster.address).stdout


def test_no_library_logs_a_traceback_once_a_cluster_is_in_use(course, cluster):
    """Whether they do when a connection drops is a matter of timing, so this makes each of them."""
    script = """
import atexit, logging, runpy
for name in ("distributed", "distributed.client", "distributed.comm.tcp", "tornado.application", "asyncio"):
    atexit.register(logging.getLogger(name).error, "lost", exc_info=OSError("a dropped connection"))
runpy.run_module("autograder", run_name="__main__")
"""
    command = [sys.executable, "-c", script, "grade", "interest", "in", "--scheduler", cluster.address]
    done = subprocess.run(command, cwd=hand_in(course, 1).path, capture_output=True, text=True, check=True)
    assert stored(course) == 1 and "dropped connection" not in done.stderr


def test_students_on_a_worker_read_the_data_but_not_the_checks_beside_it(course, cluster):
    check = """
        import os, pytest

        @pytest.mark.points(1)
        def test_data(student):
            assert "autograder-checks-" in __file__
            assert student.read("data/rate.txt") == "0.05"

        @pytest.mark.points(2)
        def test_checks(student):
            assert student.read(__file__) == student.read(os.path.abspath("interest.py")) == "refused"
    """
    source = (
        "def read(path):\n    try:\n        return open(path).read()\n    except OSError:\n        return 'refused'\n"
    )
    (course / "solutions/interest/mistakes.py").unlink()
    course.write({"solutions/interest/test_interest.py": check, "solutions/interest/data/rate.txt": "0.05"})
    course.write({"solutions/interest/interest.py": source, "in/s1/interest.py": f"{source}# mine\n"})
    assert course.grade("interest", "in", "--scheduler", cluster.address)["s1"]["score"] == 3


def test_an_nbgrader_course_is_graded_too(course, cluster):
    def notebook(code):
        flags = [{"grade_id": "f", "solution": True}, {"grade_id": "t", "grade": True, "points": 2}]
        usual = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
        cells = [
            {"cell_type": "code", "source": text, "metadata": {"nbgrader": usual | marks}}
            for text, marks in zip([f"def f(x):\n    return {code}", "assert f(3) == 6"], flags)
        ]
        return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})

    (course / "course.yml").unlink()
    course.write({"source/ps1/p.ipynb": notebook("2 * x"), "nbgrader_config.py": "c = get_config()"})
    course.write({"submitted/a/ps1/p.ipynb": notebook("x + x"), "submitted/b/ps1/p.ipynb": notebook("x")})
    results = course.grade("ps1", "submitted", "--scheduler", cluster.address)
    assert (results["a"]["score"], results["b"]["score"]) == (2, 0)


def test_killing_a_worker_midway_changes_no_mark(course, cluster, local_marks):
    victim = cluster.add_worker()
    with midway(hand_in(course, 18, pause=0.3), cluster) as grading:
        until(lambda: list(victim.home.glob("autograder-checks-*")))
        victim.kill()
        assert stored(course) < 18
        output, errors = grading.communicate(timeout=90)
    assert grading.returncode == 0, errors
    assert {result["student"]: result for result in json.loads(output)["results"]} == local_marks
    assert stored(course) == 18
    until(lambda: not cluster.copies_of_checks())


def test_ctrl_c_takes_the_checks_off_the_workers(course, cluster):
    with midway(hand_in(course, 18, pause=0.3), cluster) as grading:
        assert cluster.copies_of_checks()
        grading.send_signal(signal.SIGINT)
        assert "Traceback" not in grading.communicate(timeout=90)[1]
    assert stored(course) < 18
    until(lambda: not cluster.copies_of_checks())


@pytest.mark.parametrize(("victim", "words"), [(0, "was lost"), (1, "has had no workers")], ids=["scheduler", "worker"])
def test_losing_the_whole_cluster_stops_the_batch_and_costs_nobody(course, tmp_path, local_marks, victim, words):
    hand_in(course, 18, pause=0.2)
    with running_cluster(tmp_path, 1) as cluster, midway(course, cluster, BRISK) as grading:
        cluster.processes[victim].kill()
        errors = grading.communicate(timeout=90)[1]
    assert grading.returncode == 1 and words in errors and "Traceback" not in errors, errors
    results = json.loads(course.run("export", "--format", "json").stdout)["assignments"][0]["results"]
    kept = [result for result in results if result["status"] == "graded"]
    assert all(result["score"] is None and result["hold"] == "ungraded" for result in results if result not in kept)
    assert 2 <= len(kept) < 18
    assert all(result["score"] == local_marks[result["student"]]["score"] for result in kept)
    assert course.grade("interest", "in") == local_marks


def test_a_worker_that_cannot_confine_or_has_another_engine_refuses(course, tmp_path_factory, repository):
    other = tmp_path_factory.mktemp("other")
    shutil.copytree(repository / "autograder", other / "autograder")
    with open(other / "autograder/results.py", "a") as file:
        file.write("# Another version.\n")
    faults = {"cannot be confined": {"AUTOGRADER_CONFINEMENT": "none"}, "another version": {"PYTHONPATH": str(other)}}
    hand_in(course, 2)
    with running_cluster(tmp_path_factory.mktemp("cluster"), 0) as cluster:
        for words, env in faults.items():
            worker = cluster.add_worker(env)
            assert words in course.refusal("grade", "interest", "in", "--scheduler", cluster.address)
            assert not stored(course) and not cluster.copies_of_checks()
            worker.kill()
            worker.wait()


def test_a_usual_worker_with_threads_clears_up_after_a_killed_coordinator(course, tmp_path):
    with running_cluster(tmp_path, 0) as cluster:
        cluster.wait_for(cluster.start("worker", cluster.address, "--nthreads", "2"), "Registered to")
        with midway(hand_in(course, 18, pause=0.3), cluster) as grading:
            grading.kill()
        assert len(cluster.copies_of_checks()) == 1
        until(lambda: not cluster.copies_of_checks())


def test_an_unreachable_scheduler_is_named(course):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{closed.getsockname()[1]}", ""):
            done = hand_in(course, 1).run(
                "grade", "interest", "in", "--scheduler", address, succeeds=False, env=IMPATIENT
            )
            assert f"Cannot reach a Dask scheduler at {address}" in done.stderr
    assert not stored(course)


def test_a_tls_address_without_a_certificate_names_the_variables(course):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tls://127.0.0.1:{closed.getsockname()[1]}"
        refusal = hand_in(course, 1).refusal("grade", "interest", "in", "--scheduler", address)
    assert "no certificate is set" in refusal and "DASK_DISTRIBUTED__COMM__TLS__" in refusal


def test_every_dask_command_in_the_manual_keeps_its_http_port_on_loopback(repository):
    lines = (repository / "docs/cluster.md").read_text("utf-8").splitlines()
    commands = [line for line in lines if line.startswith("dask ")]
    assert commands and all("--dashboard-address 127.0.0.1:0" in command for command in commands)


def tls_settings(folder, name):
    key, certificate = self_signed(folder, name)
    settings = {"REQUIRE_ENCRYPTION": "True", "TLS__CA_FILE": certificate}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        settings |= {f"TLS__{role}__KEY": key, f"TLS__{role}__CERT": certificate}
    return {f"DASK_DISTRIBUTED__COMM__{setting}": str(value) for setting, value in settings.items()}


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_with_tls_only_the_right_certificate_grades(course, tmp_path, local_marks):
    ours, theirs = tls_settings(tmp_path, "ours"), tls_settings(tmp_path, "theirs")
    stranger = ours | IMPATIENT | {name: value for name, value in theirs.items() if "CLIENT" in name}
    hand_in(course, 18)
    with running_cluster(tmp_path, 1, "tls", ours) as cluster:
        assert cluster.address.startswith("tls://127.0.0.1:")
        done = course.run("grade", "interest", "in", "--scheduler", cluster.address, succeeds=False, env=stranger)
        assert "Cannot reach" in done.stderr
        assert course.grade("interest", "in", "--scheduler", cluster.address, env=ours) == local_marks
