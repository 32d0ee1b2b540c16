"""Batches that are killed, interrupted, starved or doubled. Only processes with the test's own tag are touched."""

import contextlib
import os
import random
import signal
import sqlite3
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from autograder.gradebook.store import open_gradebook

from ..waiting import children_of, until

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="processes are found through /proc")]

HALF = "def balance(deposit, rate, years):\n    return deposit * (1 + rate) ** years\n"
WRONG = "def balance(deposit, rate, years):\n    return -1\n"
STUDENTS = 12
STUCK = {"loop": "while True: pass", "sleep": "import time; time.sleep(3600)"}
WAITS = """
@pytest.fixture(autouse=True)
def wait(student):
    import os, time
    while os.path.exists({!r}) and student.NUMBER == {}:
        time.sleep(0.01)
"""


class Class:
    """A course with submissions, a scratch disk of its own, and the batches that run on it."""

    def __init__(self, course, scratch):
        self.course, self.scratch, self.batches = course, scratch, []
        # The one variable that reaches fork servers too, so it marks every process of ours, orphans included.
        self.tag = f"/nowhere/{uuid.uuid4()}"
        libraries = ":".join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), self.tag]))
        self.env = {"TMPDIR": str(scratch), "LD_LIBRARY_PATH": libraries}
        right = course.read("solutions/interest/interest.py")
        self.expected = {}
        for number in range(STUDENTS):
            source, self.expected[f"s{number:02}"] = [(right, 10), (HALF, 5), (WRONG, 0)][number % 3]
            # The pause spreads the results over several commits.
            added = f"import time\ntime.sleep(0.04)\nNUMBER = {number}  # <{number}>"
            course.write({f"in/s{number:02}/interest.py": f"{source}\n{added}\n"})

    @contextlib.contextmanager
    def unfinished(self):
        """Keep the checks of the last submission waiting, so that no batch can end before it is hit."""
        (gate := self.course / "gate").touch()
        for name, added in (("interest.py", "NUMBER = 0"), ("test_interest.py", WAITS.format(str(gate), STUDENTS - 1))):
            file = f"solutions/interest/{name}"
            self.course.write({file: f"{self.course.read(file)}\n{added}\n"})
        yield
        gate.unlink()

    def start(self, *args):
        batch = subprocess.Popen(
            [sys.executable, "-m", "autograder", "grade", "interest", "in", "--jobs=2", *args],
            cwd=self.course.path,
            env=os.environ | self.env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.batches.append(batch)
        return batch

    def processes(self):
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if self.tag.encode() in (folder / "environ").read_bytes():
                    found.append(int(folder.name))
        return found

    def below(self, batch, depth):
        """Workers at depth 1, and their fork servers at 2."""
        pids = [batch.pid]
        for _ in range(depth):
            pids = [child for pid in pids for child in children_of(pid)]
        return sorted(set(pids) & set(self.processes()))

    def query(self, sql):
        path = self.course / "grades/gradebook.sqlite"
        with contextlib.closing(sqlite3.connect(f"file:{path}?mode=rw", uri=True)) as db:
            return db.execute(sql).fetchall()

    def finished(self):
        query = """SELECT r.id, student, score FROM results r JOIN submissions s ON s.id = submission
                   WHERE status = 'graded'"""
        try:
            return self.query(query)
        except sqlite3.OperationalError:  # Not made yet.
            return []

    def reach(self, batch, progress):
        until(lambda: self.below(batch, 1) if not progress else len(self.finished()) >= progress, "progress")
        return self.finished()

    def assert_recovers(self, kept):
        until(lambda: not self.processes(), "every process to end")
        self.course.run("export")
        assert self.query("PRAGMA integrity_check") == [("ok",)]
        results = self.course.grade("interest", "in", env=self.env)
        assert {student: result["score"] for student, result in results.items()} == self.expected
        finished = self.finished()
        assert set(kept) <= set(finished)
        assert sorted(row[1:] for row in finished) == sorted(self.expected.items())
        assert self.query("SELECT count(*) FROM submissions") == [(STUDENTS,)]
        for number, student in enumerate(self.expected):
            assert f"&lt;{number}&gt;" in self.course.read(f"grades/feedback/interest/{student}.html")
        until(lambda: not self.processes(), "every process to end")
        assert not list(self.scratch.iterdir())


def kill(pids):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


@pytest.fixture
def group(course, tmp_path_factory):
    group = Class(course, tmp_path_factory.mktemp("scratch"))
    yield group
    kill(group.processes())
    for batch in group.batches:
        batch.wait()
        batch.stderr.close()


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 4))])
@pytest.mark.parametrize("victim", ["batch", "worker", "fork server", "everything", "ctrl-c"])
def test_a_batch_that_is_hit_at_any_moment_can_be_completed(group, victim, seed):
    chance = random.Random(f"{victim} {seed}")
    with group.unfinished():
        batch = group.start()
        group.reach(batch, 0 if seed == 1 else 1)
        time.sleep(chance.uniform(0, 0.03 if seed == 1 else 0.4))
        kept = group.finished()
        if victim == "ctrl-c":
            os.killpg(batch.pid, signal.SIGINT)
        elif victim in ("batch", "everything"):
            kill([batch.pid, *(group.processes() if victim == "everything" else [])])
        else:
            kill([chance.choice(until(lambda: group.below(batch, 1 if victim == "worker" else 2), victim))])
    said = batch.communicate(timeout=60)[1]
    if victim == "ctrl-c":
        assert batch.returncode == 130 and said.count("\n") == 1 and "finished is kept" in said, said
    elif victim in ("batch", "everything"):
        assert batch.returncode == -signal.SIGKILL and not said
    else:
        assert batch.returncode == 0 and len(group.finished()) == STUDENTS, said
    group.assert_recovers(kept)


@pytest.mark.parametrize(
    "code",
    [
        "raise KeyboardInterrupt",
        "class A:\n def __set_name__(*_): raise KeyboardInterrupt\nclass B: a = A()",
        "try: raise KeyboardInterrupt\nfinally: half_made",
    ],
)
def test_ctrl_c_in_an_import_or_a_clean_up_ends_as_usual(tmp_path, code):
    (tmp_path / "hit.py").write_text(
        "import autograder.cli as cli\n"
        f"cli.add_commands = lambda app, _: app.command()(lambda: exec({code!r}, {{}}))\n"
        "cli.main()"
    )
    done = subprocess.run([sys.executable, "-m", "hit"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "Stopped. What was stored before is kept.\n")


@pytest.mark.parametrize(
    ("stuck", "ending", "args"),
    [
        ("loop", signal.SIGKILL, ()),
        ("sleep", signal.SIGKILL, ()),
        ("sleep", signal.SIGINT, ()),
        ("loop", signal.SIGKILL, ("--unconfined",)),
        ("sleep", signal.SIGINT, ("--unconfined",)),
    ],
)
def test_code_that_is_stuck_ends_with_the_batch(group, stuck, ending, args):
    group.course.edit("course.yml", "seconds: 5", "seconds: 600")
    group.course.write({"in/s00/interest.py": f"{HALF}\nopen('stuck', 'w').close()\n{STUCK[stuck]}\n"})
    batch = group.start(*args)
    until(lambda: any("stuck" in files for _, _, files in os.walk(group.scratch)), "the student's code")
    batch.send_signal(ending)
    until(lambda: not group.processes(), "every process to end")
    assert not any("stuck" in files for _, _, files in os.walk(group.scratch))


@contextlib.contextmanager
def own_disk(folder, size):
    folder.mkdir(exist_ok=True)
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(file):
    with open(file, "ab", buffering=0) as filler, pytest.raises(OSError, match="No space"):
        while True:
            filler.write(bytes(2**20))


@pytest.mark.parametrize("place", ["grades", pytest.param("scratch", marks=pytest.mark.slow)])
def test_a_disk_that_fills_midway_costs_no_mark(group, place):
    folder, size = (group.course / "grades", "4m") if place == "grades" else (group.scratch, "70m")
    with own_disk(folder, size):
        with group.unfinished():
            batch = group.start()
            kept = group.reach(batch, 1)
            os.kill(batch.pid, signal.SIGSTOP)  # So that it cannot go on while the disk fills.
            fill(folder / "filler")
            os.kill(batch.pid, signal.SIGCONT)
        said = batch.communicate(timeout=60)[1]
        assert "Traceback" not in said and len(group.finished()) < STUDENTS
        if place == "grades":
            assert batch.returncode == 1 and "full" in said, said
        fill(folder / "filler")
        assert kept[0][1] in group.course.run("export").stdout
        (folder / "filler").unlink()
        group.assert_recovers(kept)


@pytest.mark.parametrize("head_start", [0, pytest.param(2, marks=pytest.mark.slow)])
def test_two_batches_at_once_store_each_result_once(group, head_start):
    first = group.start()
    kept = group.reach(first, head_start) if head_start else []
    for batch in (first, group.start()):
        said = batch.communicate(timeout=60)[1]
        assert batch.returncode == 0, said
    assert group.query("SELECT count(*) FROM results") == [(STUDENTS,)]
    group.assert_recovers(kept)


def test_many_can_make_one_gradebook_at_once(tmp_path):
    together = threading.Barrier(4)

    def store(folder, content):
        together.wait(60)
        with open_gradebook(folder, create=True) as gradebook:
            return gradebook.put_blob(content)

    contents = [b"a", b"b", b"c", b"d"]
    with ThreadPoolExecutor(4) as threads:
        for folder in (tmp_path / str(number) for number in range(40)):
            hashes = list(threads.map(store, [folder] * 4, contents))
            with open_gradebook(folder) as gradebook:
                assert [gradebook.blob(digest) for digest in hashes] == contents


def test_marks_are_the_same_with_one_job_or_many(group, new_course):
    one, many = (new_course().grade("interest", group.course / "in", "--jobs", jobs) for jobs in (1, 3))
    assert one == many
    assert {student: result["score"] for student, result in one.items()} == group.expected


def test_marks_are_the_same_under_heavy_load(course, new_course):
    """All share one core with six busy processes, so work that takes a third of its limit runs well past it."""
    right = course.read("solutions/interest/interest.py")
    busy = "import time\nend = time.process_time() + 0.15\nwhile time.process_time() < end: pass\n"
    endless = f"{HALF}\ndef years_to_double(rate):\n    while True: pass\n"
    course.write({"in/busy/interest.py": busy + right, "in/half/interest.py": HALF, "in/loop/interest.py": endless})
    loaded = new_course()
    for folder in (course, loaded):
        folder.edit("course.yml", "seconds: 5", "seconds: 0.45")
    calm = course.grade("interest", "in")
    cores = os.sched_getaffinity(0)
    with contextlib.ExitStack() as stack:
        os.sched_setaffinity(0, {max(cores)})
        stack.callback(os.sched_setaffinity, 0, cores)
        for _ in range(6):
            code = "import signal\nsignal.alarm(120)\nwhile True: pass"
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", code])).kill)
        assert loaded.grade("interest", course / "in", "--jobs=2") == calm
    assert {student: result["score"] for student, result in calm.items()} == {"busy": 10, "half": 5, "loop": 5}
