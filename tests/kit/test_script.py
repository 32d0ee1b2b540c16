"""The `script` fixture, against `python ID.py` itself."""

import os
import re
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from autograder import assert_close
from autograder.isolation.forker import Forker
from autograder.kit.checks.check import Check
from autograder.kit.checks.check_run import CheckRun
from autograder.kit.checks.output import first_difference
from autograder.kit.checks.script import Script
from autograder.kit.checks.structure import rules_of
from autograder.kit.checks.verdict import conclude
from autograder.kit.dialect import Dialect
from autograder.kit.files import read_tree, write_tree
from autograder.kit.programs.program import Program
from autograder.kit.programs.spawner import Spawner
from autograder.kit.work import RunConfig, Work

from ..conftest import Folder

STDIN, ARGS, FILES = "20\r\né\n", ["--n", "3"], {"in/a.csv": b"1,2\n"}
HELPER = b"def half(x):\n    return 1 / x\n"
STARTER = "# YOUR CODE HERE\n"
SCRIPTS = {
    "input": "if __name__ == '__main__':\n    print(repr(input('Bill? ')), input(), end='')",
    "too much input": "while True:\n    input('> ')",
    "bytes": "import sys\nsys.stdout.buffer.write(sys.stdin.buffer.read()[::-1].hex().encode())",
    "descriptor 0": "print(open(0).read().split())",
    "descriptors": "import os, sys\nprint('a')\nos.write(1, b'b')\nprint('c', file=sys.stderr)\nos.write(2, b'd')",
    "exit": "import sys\nprint(sys.argv)\nsys.exit(259)",
    "exit with text": "exit('no')",
    "hard exit": "import os\nprint('a', flush=True)\nprint('b')\nos._exit(4)",
    "error": "import helper\ntry:\n    helper.half(0)\nexcept Exception:\n    raise KeyError('k')",
    "syntax": "print('a')\nprint(",
    "argparse": "import argparse\np = argparse.ArgumentParser()\np.add_argument('--m')\np.parse_args()",
    "unflushed": "f = open('out.txt', 'w')\nf.write(open('in/a.csv').read())\nimport os\nos.remove('in/a.csv')",
    "atexit": "import atexit, threading\natexit.register(print, 1)\nthreading.Timer(0.05, print, [2]).start()",
    "destructor": "class A:\n    def __del__(self):\n        print('gone')\na = A()",
    "closed": "import sys\nprint('a')\nsys.stdout.close()",
    "pool": "import multiprocessing as m\ndef f(x): return -x\nwith m.Pool(2) as p: print(p.map(f, [1, 2]))",
}


@pytest.fixture(scope="module")
def forker():
    with closing(Forker()) as forker:
        yield forker


def result_of(launcher, source, check, forbid=()):
    config = RunConfig(forbid=forbid, rules=rules_of([], [], lambda: Work.of("tip", STARTER), Dialect()))
    work = Work.of("tip", source, {"helper.py": HELPER} if "helper" in source else {})
    with Program(launcher, work, config) as program:
        run = CheckRun(Check("c", "c", "c", True, 1, runs_only_scripts=True), program, 0)
        try:
            check(Script(SimpleNamespace(check_run=run)))
        except BaseException as error:
            return conclude(run, error)
        return conclude(run, None)


@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.parametrize("side", ["grading", pytest.param("laptop", marks=pytest.mark.slow)])
def test_a_script_runs_as_python_runs_it(forker, tmp_path, side, name):
    write_tree(tmp_path, {"tip.py": SCRIPTS[name].encode(), "helper.py": HELPER, **FILES})
    command = [sys.executable, "-B", "-E", "-X", "utf8", "tip.py", *ARGS]
    real = subprocess.run(command, cwd=tmp_path, input=STDIN.encode(), capture_output=True)
    runs = []
    launcher = forker if side == "grading" else Spawner()
    result = result_of(launcher, SCRIPTS[name], lambda script: runs.append(script(STDIN, ARGS, FILES)))
    assert result.status == "passed", result
    (done,) = runs
    stderr = real.stderr.decode().replace(f"{tmp_path}{os.sep}", "")
    assert (done.stdout, done.exit_code) == (real.stdout.decode(), real.returncode)
    assert re.sub(r"(?m)^ *[~^]+\n", "", done.stderr) == re.sub(r"(?m)^ *[~^]+\n", "", stderr)
    assert done.files == {name: content for name, content in read_tree(tmp_path).items() if not name.endswith(".py")}


def prints_22(script):
    done = script(stdin="20\n")
    assert done.stdout == "22.00\n" and done.exit_code == 0
    assert done.files["out"] == b""


@pytest.mark.parametrize(
    ("source", "status", "code", "line"),
    [
        ("print('22.00 ')", "failed", "wrong_output", None),
        ("print('22.00')", "failed", "file_missing", None),
        ("\nprint(input() + 1)", "failed", "program_raised", 2),
        ("\nwhile True: print('y' * 999)", "crashed", "output_limit", 2),
        ("try:\n    sorted([])\nexcept Exception: pass", "failed", "forbidden", 2),
        ("import os\nos.listdir('/nowhere')", "grader_error", "denied", 2),
        (STARTER + "\n", "not_attempted", "untouched", None),
        ("def main():\n    raise NotImplementedError\nmain()", "not_attempted", "not_started", 2),
        ("print('22.00')\nraise NotImplementedError", "not_attempted", "not_started", 2),
    ],
)
def test_a_lost_check_has_its_cause_and_line(forker, source, status, code, line):
    result = result_of(forker, source, prints_22, forbid=("sorted",))
    assert (result.status, result.cause.code, result.where and result.where.line) == (status, code, line)


@pytest.mark.parametrize("check", [prints_22, lambda script: assert_close(script().stdout, "22.00\n")])
def test_the_first_difference_is_in_the_evidence_and_not_in_the_cause(forker, check):
    result = result_of(forker, "print('22.00\\t')", check)
    assert result.cause.facts == {"stream": "stdout", "how": "spaces"}
    assert r"'22.00\t\n'" in result.evidence.message


@pytest.mark.parametrize("source", ["print('22.00')", "open('out', 'w').write('22.00\\n')"])
def test_the_stubs_raise_left_below_a_program_spoils_no_output(forker, source):
    def check(script):
        done = script(files={"in": "20"})
        assert done.stdout == "22.00\n" or done.files["out"] == b"22.00\n"

    assert result_of(forker, f"{source}\nraise NotImplementedError", check).status == "passed"


def test_a_program_that_is_not_written_earns_nothing_by_its_error(forker):
    def check(script):
        assert script(files={"in": "x"}).exit_code == 1

    assert result_of(forker, "import sys\nraise NotImplementedError", check).status == "not_attempted"


def test_a_comparison_that_the_check_got_past_is_not_blamed(forker):
    def check(script):
        done = script()
        assert done.stdout == "a\n" or "b" in done.stdout
        assert done.exit_code == 1

    assert result_of(forker, "print('b')", check).cause.code == "wrong_answer"


@pytest.mark.parametrize(
    ("actual", "how"), [("", "empty"), ("a b", "spaces"), ("A\nb\n", "case"), ("a\n", "short"), ("a\nb\nc", "long")]
)
def test_how_output_differs(actual, how):
    assert first_difference(actual, "a\nb\n")[0] == how


TIP = """
def tip(bill):
    ### BEGIN SOLUTION
    return bill * 1.1
    ### END SOLUTION

### BEGIN SOLUTION
bill = float(input("Bill? "))
print(f"{tip(bill):.2f}")
### END SOLUTION
"""
CHECKS = """
import pytest

@pytest.mark.public
def test_function(student):
    assert student.tip(0) == 0 and student.tip(10) > 10

def test_random(script, rng):
    stdin = f"{rng.integers(1, 10**6)}\\n"
    assert script(stdin=stdin).stdout == script.reference(stdin=stdin).stdout
"""
MISTAKES = """
from autograder import mistake

@mistake("tip", hint="hint-function")
def doubles(bill):
    return bill * 2

@mistake("__main__", hint="hint-whole")
def no_tip():
    print(f"{float(input('Bill? ')):.2f}")
"""


@pytest.mark.slow
def test_a_script_through_verify_and_grading(tmp_path):
    course = Folder(tmp_path)
    assignment = "{id: tip, title: Tip, forbid: [while], due: 2020-01-01 12:00, cutoff: 2020-01-02 12:00}"
    course.write({"course.yml": f"title: T\nseed: 12345678\nassignments: [{assignment}]"})
    course.write({"solutions/tip/tip.py": TIP, "solutions/tip/test_tip.py": CHECKS})
    course.write({"solutions/tip/mistakes.py": MISTAKES, "in/right/tip.py": TIP})
    course.write({"in/function/tip.py": TIP.replace("1.1", "2"), "in/whole/tip.py": TIP.replace("{tip(bill)", "{bill")})
    course.write({"in/loop/tip.py": TIP + "while not bill: pass\n"})
    assert "keeps full marks" not in course.run("verify", "--mutate").stdout
    results = course.grade("tip", "in")
    assert {name: result["score"] for name, result in results.items()} == {
        "right": 2,
        "function": 1,
        "whole": 1,
        "loop": 1,
    }
    for name in ("function", "whole"):
        page = course.read(f"grades/feedback/tip/{name}.html").partition("The file that was graded")[0]
        assert set(re.findall(r"hint-(\w+)", page)) == {name}
        assert "python tip.py" in page and "Bill? " in page
