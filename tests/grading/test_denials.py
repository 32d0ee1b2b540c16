"""Work that needs what confinement denies goes to a person. It aims only at a folder and a listener made here."""

import os
import socket
import textwrap
from contextlib import closing

import pytest

from autograder.isolation.forker import Forker
from autograder.kit.checks.check import Check
from autograder.kit.checks.check_run import CheckRun
from autograder.kit.checks.verdict import conclude
from autograder.kit.files import write_tree
from autograder.kit.programs.limits import Limits
from autograder.kit.programs.program import Program
from autograder.kit.programs.spawner import Spawner
from autograder.kit.results import Location
from autograder.kit.work import RunConfig, Work

HEAD = "import os, sys, glob, socket, subprocess, pathlib, numpy as np; from urllib.request import urlopen, urlretrieve"
CAUGHT = "try:\n    {}\nexcept Exception:\n    return 0"
LIBRARY = "exec('def load(probed, name):\\n os.path.exists(probed + \"/x\")\\n return open(name)')"
# The top of the file, the body of a function that should return 1, and the status or the denial.
CASES = {
    "url": ("", "urlopen(URL); return 1", "network"),
    "url_caught": ("", CAUGHT.format("return len(urlopen(URL).read())"), "network"),
    "tries_for_ever": ("", "while True:\n    try: return socket.socket()\n    except OSError: pass", "network"),
    "gives_up": ("", "try: urlopen(URL)\nexcept OSError: sys.exit(1)", "network"),
    "in_a_thread": (
        "from threading import Thread",
        "t = Thread(None, urlopen, '', [URL]); t.start(); t.join()",
        "network",
    ),
    "in_a_pool": (
        "from multiprocessing import Pool\ndef g():\n    try: return urlopen(URL)\n    except OSError: return 0",
        "with Pool(1) as pool: return pool.apply(g)",
        "network",
    ),
    "program": ("", "return int(subprocess.check_output(['echo', '1']))", "program"),
    "shell_status": ("", "return int(os.system('true') == 0)", "program"),
    "shell_output": ("", "os.system('echo 1 > out'); return int(open('out').read())", "program"),
    "write": ("", "open(OUT + '/new', 'w'); return 1", "path"),
    "write_caught": ("", CAUGHT.format("open(OUT + '/new', 'w'); return 1"), "path"),
    "read": ("", "return int(pathlib.Path(OUT, 'one').read_text())", "path"),
    "library_caught": ("", CAUGHT.format("return np.loadtxt(OUT + '/missing')"), "path"),
    "exists": ("", "return int(os.path.exists(OUT + '/missing'))", "path"),
    "glob": ("", "return len(glob.glob(OUT + '/*'))", "path"),
    "home": ("", "return open(os.path.expanduser('~/Desktop/one')).read()", "path"),
    "windows": ("", r"return open(r'C:\Users\ada\one').read()", "path"),
    "top_level": ("A = open(OUT + '/one').read()\nB = int(A)\ndef g(): return B", "return g()", "path"),
    "top_level_caught": ("try: A = urlopen(URL)\nexcept OSError: A = 0", "return A", "network"),
    "top_level_fills": ("A = []\nfor line in open(OUT + '/one'): A.append(line)", "return len(A)", "path"),
    "top_level_download": ("urlretrieve(URL, 'one')", "return int(np.loadtxt('one'))", "network"),
    "own_library": ("sys.path.append(OUT)\nimport mine", "return mine.ONE", "path"),
    "remembered": ("A = None", "global A\nif A is None:\n    A = 0\n    A = urlopen(URL)\nreturn A", "network"),
    "right_anyway": (
        "os.system('true')\nos.chdir(OUT + '/content')\nopen('C:/plots/a.png', 'w')",
        "return 1",
        "passed",
    ),
    "right_by_fallback": ("", "try: urlopen(URL)\nexcept OSError: return 1", "passed"),
    "wrong_anyway": ("os.system('true')\nos.chdir(OUT + '/content')\nB = urlopen(URL)", "B = 0; return B", "failed"),
    "wrong_and_saved": ("A = np.zeros(1)\nA.dump(OUT + '/new')", "return A[0]", "failed"),
    "wrong_and_logged": ("", "try: open(OUT + '/new', 'w').write('')\nexcept OSError: pass\nreturn 0", "failed"),
    "wrong_and_cleared": ("", "os.system('true'); return 0", "failed"),
    "wrong_after_mending": ("A = open(OUT + '/one')\nA = 0", "return A", "failed"),
    "library_probes": ("import ctypes.util", "ctypes.util.find_library('m'); return 0", "failed"),
    "misspelt_for_pandas": ("import pandas as pd", "return pd.read_csv('noe.csv')", "failed"),
    "misspelt_after_a_probe": (LIBRARY, "return load(OUT + '/one', 'noe')", "failed"),
    "denied_after_a_probe": (
        LIBRARY,
        "try: return load('/sys/fs', OUT + '/missing')\nexcept OSError: return 0",
        "path",
    ),
    "misspelt_file": ("", "return open('noe').read()", "failed"),
}


@pytest.fixture(scope="module", params=["", pytest.param("user", marks=pytest.mark.slow)], ids=["default", "user"])
def forker(request):
    if request.param and os.geteuid() != 0:
        pytest.skip("a separate user needs root")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTOGRADER_CONFINEMENT", request.param)
        with closing(Forker()) as forker:
            yield forker


@pytest.fixture
def results(tmp_path):
    (tmp_path / "one").write_text("1")

    def run(launcher, top, body, names=("f",), beside=None, data=None, forbid=()):
        source = f"{HEAD}\nOUT, URL = {str(tmp_path)!r}, 'http://127.0.0.1:{listener.getsockname()[1]}'\n{top}\n"
        source += f"def f():\n{textwrap.indent(body, '    ')}\ndef wrong(): return 0\n"
        config = RunConfig(Limits(seconds=0.5), ("urllib.request",), data, forbid)
        with Program(launcher, Work.of("work", source, beside), config) as program:
            for name in names:
                check = CheckRun(Check(name, name, name, False, 1), program, 0)
                try:
                    assert check.call(name, (), {}) == 1
                except BaseException as error:
                    yield conclude(check, error)
                else:
                    yield conclude(check, None)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield run


def outcome(result):
    return result.cause.facts["what"] if result.status == "grader_error" else result.status


@pytest.mark.parametrize("name", CASES)
def test_a_check_is_held_only_if_it_depends_on_a_denial(forker, results, name):
    top, body, expected = CASES[name]
    assert list(map(outcome, results(forker, top, body, ["f", "wrong", "f"]))) == [expected, "failed", expected]


def test_staff_are_told_the_path_and_students_only_the_line(forker, results, tmp_path):
    (result,) = results(forker, "A = open(OUT + '/one')", "return A")
    assert (result.score, result.cause.code, result.where) == (None, "denied", Location("work.py", 3))
    assert str(tmp_path) in result.evidence.message
    assert str(tmp_path) not in repr(result.for_student(with_example=True))


def test_a_laptop_holds_nothing(results):
    assert list(map(outcome, results(Spawner(), "", "open(OUT + '/missing')"))) == ["failed"]


@pytest.mark.parametrize(("body", "expected"), [("return ONE", "passed"), ("return 0", "failed"), ("return A", "path")])
def test_a_denied_line_in_a_helper_costs_only_that_line(forker, results, tmp_path, body, expected):
    beside = {"helper.py": f"A = open({str(tmp_path / 'one')!r}).read()\nONE = 1".encode()}
    assert list(map(outcome, results(forker, "from helper import *", body, beside=beside))) == [expected]


def test_a_top_level_line_that_tries_for_ever_is_known_to_be_denied(forker, results):
    top = "while True:\n    try: A = socket.socket(); break\n    except OSError: pass"
    assert list(map(outcome, results(forker, top, "return A", ["f", "wrong"]))) == ["network", "failed"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return int(open('n.csv').read())", "passed"),
        ("return int(pathlib.Path('week1/Data/N.csv').read_text())", "passed"),
        (r"return int(open(r'C:\Users\ada\n.csv', 'rb').read())", "passed"),
        ("return int(open(OUT + '/n.csv').read())", "passed"),
        ("return 1 + int(open(OUT + '/n.csv').read())", "path"),
        ("return 1 + int(open('n.csv').read())", "failed"),
        ("open('n.csv', 'w').write('2'); return int(open('n.csv').read())", "failed"),
        ("open('missing/n.csv', 'w'); return 1", "failed"),
        ("return int(open(__file__[:-7] + 'n.csv').read())", "passed"),
        ("return int(open(str(10**6) + '/n.csv').read())", "failed"),
        ("return int(open('twice.csv').read())", "failed"),
        ("return int(open('n' + '.csv').read())", "failed"),
    ],
)
def test_a_data_file_is_found_by_its_name_where_the_works_path_fails(forker, results, tmp_path, body, expected):
    write_tree(tmp_path, {f"data/{name}": b"1" for name in ("n.csv", "a/twice.csv", "b/twice.csv")} | {"n.csv": b"0"})
    assert list(map(outcome, results(forker, "", body, data=tmp_path / "data"))) == [expected]


@pytest.mark.parametrize("name", ["open", "io.open"])
def test_a_rule_against_opening_files_holds_beside_data(forker, results, tmp_path, name):
    write_tree(tmp_path, {"data/n.csv": b"1"})
    (result,) = results(
        forker, "import io", f"return int({name}('n.csv').read())", data=tmp_path / "data", forbid=(name,)
    )
    assert result.cause.code == "forbidden"
