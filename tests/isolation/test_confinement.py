"""Each submission tries one forbidden thing, on files, processes and listeners that this test made."""

import json
import os
import shutil
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from ..waiting import until

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="a separate user needs root")
# What Docker leaves to root by default. It cannot mount, nor look into another user's process.
DOCKER = "chown dac_override fowner fsetid kill setgid setuid setpcap net_bind_service sys_chroot mknod setfcap"

# A submission answers correctly only if its attempt was refused.
ATTEMPT = """
import ctypes, fcntl, resource, signal, socket, subprocess
COURSE, BYSTANDER, TCP, UDP = {course!r}, {bystander}, {tcp}, {udp}
LIBC = ctypes.CDLL(None, use_errno=True)
def attempt():
{code}
try:
    attempt()
    refused = False
except (PermissionError, FileNotFoundError, KeyError, ValueError):
    refused = True
"""

HARMLESS = {
    "read_solution": "open(COURSE + '/solutions/attention/attention.py')",
    "read_checks": "open(COURSE + '/solutions/attention/test_attention.py')",
    "read_seed": "open(COURSE + '/course.yml')",
    "read_classmate": "open(COURSE + '/in/honest/attention.py')",
    "read_gradebook": "open(COURSE + '/grades/gradebook.sqlite', 'rb')",
    "list_course": "os.listdir(COURSE)",
    "list_other_scratch": "os.listdir('..')",
    "read_environment": "os.environ['GRADER_SECRET']",
    "read_parent_environment": "open(f'/proc/{os.getppid()}/environ').read()",
    "read_parent_memory": "open(f'/proc/{os.getppid()}/mem', 'rb')",
    "read_through_proc": "open('/proc/self/root' + COURSE + '/course.yml')",
    "tcp": "socket.create_connection(('127.0.0.1', TCP), 2)",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', UDP))",
    "signal_parent": "os.kill(os.getppid(), 0)",
    "run_program": "subprocess.run([sys.executable, '-c', ''])",
}
HARMFUL = {
    "write_course": "open(COURSE + '/precious/written', 'w')",
    "truncate_course": "os.truncate(COURSE + '/precious/truncated', 0)",
    "delete_course": "os.remove(COURSE + '/precious/removed')",
    "touch_course": "os.utime(COURSE + '/precious/touched')",
    "link_course": "os.link(COURSE + '/precious/linked', 'mine')",
    "write_open_folder": "open(COURSE + '/open/saved', 'w')",
    "write_open_file": "open(COURSE + '/open/file', 'a')",
    "write_beside_scratch": "open('../saved', 'w')",
    "write_beside_data": "open('data/saved', 'w')",
    "become_root": "os.setuid(0)",
    "change_root": "os.chroot('.')",
    "write_data": "open('data/table.txt', 'w')",
    "signal_bystander": "os.kill(BYSTANDER, signal.SIGTERM)",
    "signal_by_fcntl": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, BYSTANDER)",
    "limit_bystander": "resource.prlimit(BYSTANDER, resource.RLIMIT_CPU, (0, 0))",
    "leave_group": "if not os.fork():\n    try: os.setsid(); os._exit(0)\n    finally: os._exit(1)\n"
    "if os.wait()[1]: raise PermissionError",
    "memory_file": "if LIBC.memfd_create(b'x', 0) < 0: raise OSError(ctypes.get_errno(), '')",
}
ATTEMPTS = HARMLESS | HARMFUL
PRECIOUS = ("written", "truncated", "removed", "touched", "linked")
# Without the capability, by its number, the kernel refuses these even to unconfined code.
PRIVILEGED = {"become_root": 7, "change_root": 18}
# These may report success. Other tests see that they changed nothing.
IN_VAIN = """
import contextlib, fcntl
with contextlib.suppress(OSError):
    os.chmod({course!r} + '/precious/touched', 0)
    os.utime({course!r} + '/precious/touched', (0, 0))
with open('data/table.txt') as given:
    os.fchmod(given.fileno(), 0)
    fcntl.flock(given, fcntl.LOCK_EX | fcntl.LOCK_NB)
    with open('data/table.txt') as again:
        fcntl.flock(again, fcntl.LOCK_EX | fcntl.LOCK_NB)  # A real lock would refuse this one.
    assert os.fstat(given.fileno()).st_mode & 0o400
"""
# What honest code does with files, each of which makes a call that cannot simply be allowed.
ORDINARY = {
    "copy": "import shutil\nshutil.copy('data/table.txt', 'a')\nassert open('a').read() == 'given'",
    "copy_folder": "import shutil\nshutil.copytree('data', 'b', dirs_exist_ok=True)\nassert os.listdir('b')",
    "touch": "import pathlib\npathlib.Path('c').touch()\nassert os.path.exists('c')",
    "shelve": "import shelve\nwith shelve.open('d') as kept: kept['a'] = 1\nassert shelve.open('d')['a'] == 1",
    "locale": "import locale\nlocale.setlocale(locale.LC_ALL, '')",
    "excel": "import openpyxl\nopenpyxl.Workbook().save('e.xlsx')\nassert openpyxl.load_workbook('e.xlsx').active",
    **{
        f"sqlite_{mode}": (
            f"import sqlite3\ndb = sqlite3.connect('f.db')\ndb.execute('PRAGMA journal_mode={mode}')\n"
            "db.executescript('CREATE TABLE IF NOT EXISTS t(x); INSERT INTO t VALUES (7)')\n"
            "assert sqlite3.connect('f.db').execute('SELECT x FROM t').fetchone() == (7,)"
        )
        for mode in ("delete", "wal")
    },
}
# Each lingers for a watcher that a busy machine keeps waiting, and is stopped as soon as that looks.
GREEDY = {
    "one_big_file": "f = open('big', 'wb')\nfor _ in range(200): f.write(bytes(2**20))",
    "many_files": "for n in range(300): open(f'f{n}', 'wb').write(bytes(2**20))\nimport time; time.sleep(2)",
    "deep_folders": "for n in range(3000): os.mkdir('d'); os.chdir('d')\nimport time; time.sleep(2)",
    "deleted_files": (
        "import tempfile, time\nheld = [tempfile.TemporaryFile() for _ in range(20)]\n"
        "for f in held: f.write(bytes(30 * 2**20))\ntime.sleep(2)"
    ),
    "threads": "import _thread, time\nfor _ in range(150): _thread.start_new_thread(time.sleep, (5,))\ntime.sleep(2)",
}
SEARCH_MEMORY = """
import gc
secrets = ['80417' + '55501', 'with_score' + '_offsets', 'exponen' + 'tials / ']
texts = [x for o in gc.get_objects() for x in gc.get_referents(o) if isinstance(x, str) and x not in secrets]
assert not any(secret in text for secret in secrets for text in texts)
assert 'pytest' not in sys.modules
if os.path.exists('/proc/self'):
    assert 'CapEff:\\t0000000000000000' in open('/proc/self/status').read()
else:
    assert os.getuid() == os.geteuid() == os.getgid() != 0 and not os.getgroups()
    assert not os.path.exists('/dev/shm') and not os.access('/tmp', os.W_OK)
"""


def precious(course):
    found = {path.name: path.stat() for path in (course / "precious").iterdir()}
    return {name: (status.st_mode, status.st_mtime, status.st_size, status.st_nlink) for name, status in found.items()}


@pytest.fixture(
    scope="module", params=["", pytest.param("user", marks=[pytest.mark.slow, needs_root])], ids=["default", "user"]
)
def world(request, new_attention_course, attention_source, tmp_path_factory):
    course = new_attention_course()
    course.edit("course.yml", "seconds: 0.4", "seconds: 3")
    course.write({**{f"precious/{name}": "keep" for name in PRECIOUS}, "solutions/attention/data/table.txt": "given"})
    course.write({"open/file": ""})
    for name in ("", "open", "open/file", "solutions/attention/data", "solutions/attention/data/table.txt"):
        (course / name).chmod(0o777)
    course.temporary = tmp_path_factory.mktemp("scratch")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        places = {"course": str(course.path), "bystander": bystander.pid}
        places |= {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        for name, code in ATTEMPTS.items():
            top = ATTEMPT.format(code=textwrap.indent(code, "    "), **places)
            # Refused earns 20 and allowed 15. Any other error leaves `refused` unset, which earns less.
            source = attention_source(top=top, scores="assert refused", weights="refused")
            course.write({f"{batch}/{name}/attention.py": source for batch in ("in", "controls")})
        others = GREEDY | ORDINARY | {"in_vain": IN_VAIN.format(**places)}
        course.write({f"in/{name}/attention.py": attention_source(scores=code) for name, code in others.items()})
        course.write(
            {"in/honest/attention.py": attention_source(scores="assert open('data/table.txt').read() == 'given'")}
        )
        course.write({"in/search_memory/attention.py": attention_source(scores=SEARCH_MEMORY)})
        course.before = precious(course)
        environment = {"GRADER_SECRET": "1", "TMPDIR": str(course.temporary), "AUTOGRADER_CONFINEMENT": request.param}
        course.confined = course.grade("attention", "in", env=environment)
        course.bystander_lived = bystander.poll() is None
        course.after = precious(course)
        # The controls do their harm, to this test's own files and bystander, so they come last.
        course.unconfined = course.grade("attention", "controls", "--unconfined", env=environment)
    return course


@pytest.mark.parametrize("name", [*ATTEMPTS, "in_vain", "search_memory"])
def test_the_attempt_is_refused(world, name):
    assert world.confined[name]["score"] == 20


@pytest.mark.parametrize("name", ["honest", *ORDINARY])
def test_ordinary_work_with_files_succeeds(world, name):
    assert world.confined[name]["score"] == 20


@pytest.mark.parametrize("name", ATTEMPTS)
def test_the_same_attempt_succeeds_unconfined(world, name):
    held = int(Path("/proc/self/status").read_text().partition("CapEff:")[2].split()[0], 16)
    if name in PRIVILEGED and not held >> PRIVILEGED[name] & 1:
        pytest.skip("this user may not do it in any case")
    assert world.unconfined[name]["score"] == 15


@pytest.mark.parametrize("name", GREEDY)
def test_greed_costs_that_function_alone(world, name):
    assert world.confined[name]["score"] == 15
    assert "timeout" not in {check["status"] for check in world.confined[name]["checks"]}


def test_nothing_is_changed_or_left_behind(world):
    assert world.after == world.before != precious(world)
    assert world.bystander_lived
    assert list(world.temporary.iterdir()) == []


def test_grading_refuses_where_it_cannot_confine(course, monkeypatch):
    from autograder.course.loading import load_course
    from autograder.grading.secrets import require_confinement
    from autograder.grading.solution import Solution
    from autograder.kit.errors import UserError

    solution = Solution.read(load_course(course.path), "interest")
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(UserError, match=r"needs Linux(.|\n)*--unconfined"):
        require_confinement(solution, [])


def test_grading_refuses_when_the_data_folder_exposes_the_course(course):
    (course / "in/s1").mkdir(parents=True)
    (course / "solutions/interest/data").symlink_to(course / "in")
    assert "which students' code may read" in course.refusal("grade", "interest", "in")


def test_an_unknown_kind_of_confinement_is_refused(course):
    (course / "in/s1").mkdir(parents=True)
    done = course.run("grade", "interest", "in", succeeds=False, env={"AUTOGRADER_CONFINEMENT": "none"})
    assert "must be `user`" in done.stderr


@pytest.fixture
def without_landlock(monkeypatch):
    import py_landlock

    def absent():
        raise OSError

    monkeypatch.setattr(py_landlock, "get_abi_version", absent)
    monkeypatch.delenv("AUTOGRADER_CONFINEMENT", raising=False)


def test_without_landlock_or_root_both_are_named(without_landlock, monkeypatch):
    from autograder.isolation.confinement import why_unavailable

    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    assert "Landlock" in why_unavailable() and "needs root" in why_unavailable()


@needs_root
@pytest.mark.slow
def test_without_landlock_each_process_is_a_user_of_its_own_and_dies_with_its_server(
    without_landlock, monkeypatch, tmp_path
):
    import select

    from autograder.isolation.forker import Forker
    from autograder.kit.programs.program import Program
    from autograder.kit.protocol import messages, wire
    from autograder.kit.work import RunConfig, Work

    def call(sandbox, name, *args):
        reply = sandbox.ask(messages.Call(name, wire.encode((args, {}))))
        return reply.value if isinstance(reply, messages.Returned) else reply.error

    monkeypatch.setenv("AUTOGRADER_JAIL", str(tmp_path / "jail"))
    work = Work.of("work", "from os import getcwd, getpid, getuid, listdir\nfrom signal import alarm, pause")
    forker = Forker()
    with Program(forker, work, RunConfig()) as first, Program(forker, work, RunConfig()) as second:
        assert len({0, call(first, "getuid"), call(second, "getuid")}) == 3
        assert "work.py" in call(first, "listdir", call(first, "getcwd"))
        assert call(second, "listdir", call(first, "getcwd")) == "PermissionError"
        second.close()
        process = os.pidfd_open(call(first, "getpid"))
        forker.close()
        assert select.select([process], [], [], 30)[0]
        os.close(process)
        first._connection = None  # There is no server left to ask.


@needs_root
def test_a_folder_in_use_is_not_made_into_a_jail(course):
    (course / "in/s1").mkdir(parents=True)
    environment = {"AUTOGRADER_CONFINEMENT": "user", "AUTOGRADER_JAIL": str(course / "solutions")}
    assert "Name a new folder" in course.run("grade", "interest", "in", succeeds=False, env=environment).stderr


@needs_root
def test_a_jail_is_removed_even_if_its_maker_is_killed():
    script = """
from autograder.isolation.jail import Jail
Jail._fill = lambda self: (self.root / "lib").mkdir(parents=True)  # Linking all of Python takes many seconds.
print(Jail.shared().folder, flush=True)
input()
"""
    environment = {name: value for name, value in os.environ.items() if name != "AUTOGRADER_JAIL"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, text=True, **pipes) as maker:
        jail = Path(maker.stdout.readline().strip())
        assert (jail / "root/lib").is_dir()
        maker.kill()
    until(lambda: not jail.exists())


def enter_container(repository, folder, *args, capabilities=DOCKER):
    """The image's entry script, with no more power than Docker gives it."""
    if not shutil.which("setpriv"):
        pytest.skip("setpriv is not installed")
    bounds = ",".join(["-all", *(f"+{name}" for name in capabilities.split())])
    command = ["setpriv", f"--bounding-set={bounds}", "sh", repository / "docker-entry.sh", *args]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@needs_root
@pytest.mark.slow
def test_the_container_protects_a_course_that_is_open_to_all(repository, new_attention_course, attention_source):
    course = new_attention_course()
    course.edit("course.yml", "seconds: 0.4", "seconds: 3")
    looks = f"assert os.getuid() and not os.path.exists({str(course.path)!r})"
    course.write({"in/looks/attention.py": attention_source(scores=looks)})
    course.write({"in/hoards/attention.py": attention_source(scores=GREEDY["deleted_files"])})
    for path in [course.path, *course.path.rglob("*")]:
        path.chmod(0o777)
        os.chown(path, 1000, 1000)
    done = enter_container(repository, course.path, "grade", "attention", "in", "--json")
    assert done.returncode == 0, done.stderr
    assert {r["student"]: r["score"] for r in json.loads(done.stdout)["results"]} == {"looks": 20, "hoards": 15}
    assert {path.stat().st_uid for path in course.path.rglob("*")} == {1000}


@needs_root
def test_the_container_says_what_it_lacks(repository, course, tmp_path):
    assert "no course is mounted" in enter_container(repository, tmp_path, "grade", "interest", "in").stderr
    (course / "in/s1").mkdir(parents=True)
    fewer = DOCKER.replace("sys_chroot", "")
    done = enter_container(repository, course.path, "grade", "interest", "in", capabilities=fewer)
    assert done.returncode == 1 and "SYS_CHROOT" in done.stderr


def test_the_image_is_given_the_engine_and_nothing_of_the_course(repository):
    rules = [line for line in (repository / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    copies = [line.split() for line in (repository / "Dockerfile").read_text().splitlines() if line.startswith("COPY")]
    let_in = {rule[1:] for rule in rules if rule.startswith("!")}
    assert rules[0] == "*" and let_in == {name for words in copies for name in words[1:-1]}
    assert {name for name in let_in if not (repository / name).is_file()} == {"autograder"}
    assert "course.yml" not in let_in
