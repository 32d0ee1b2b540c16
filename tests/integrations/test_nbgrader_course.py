"""A course in nbgrader's layout, made by hand. test_nbgrader_course_for_real.py runs nbgrader itself."""

import json
import textwrap

import pytest

from autograder.integrations.nbgrader.submitted import _set_time
from autograder.submissions.arrival import Arrival
from autograder.submissions.entries import Entry
from autograder.submissions.uploads import Upload

pytestmark = pytest.mark.slow

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
RIGHT, WRONG = "def double(x):\n    return 2 * x", "def double(x):\n    return x * x"
HIDDEN = "assert double(2) == 4\n### BEGIN HIDDEN TESTS\nassert double(70707) == 141414, 'sesame'\n### END HIDDEN TESTS"


def cell(text, name=None, kind="code", **flags):
    marks = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "grade_id": name, **flags}
    return {"cell_type": kind, "source": textwrap.dedent(text), "metadata": {"nbgrader": marks} if name else {}}


def answer(text, name="double", kind="code"):
    return cell(text, name, kind, solution=True)


def graded(text, name, points=1):
    return cell(text, name, grade=True, points=points)


def essay(text):
    return cell(text, "why", "markdown", grade=True, solution=True, points=3)


def notebook(*cells, **metadata):
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}).encode()


def scores(result):
    return {check["id"]: check["score"] for check in result["checks"]}


def statuses(result):
    return [check["status"] for check in result["checks"]]


@pytest.fixture(scope="module")
def nbgrader_course(new_course):
    def make(master, config="", **students):
        folder = new_course()
        (folder / "course.yml").unlink()
        folder.write({"source/ps1/p.ipynb": notebook(*master), "nbgrader_config.py": f"c = get_config()\n{config}"})
        for student, cells in students.items():
            folder.write({f"submitted/{student}/ps1/p.ipynb": cells if isinstance(cells, bytes) else notebook(*cells)})
        return folder

    return make


GIVEN = cell("import math", "given", locked=True)
SHOWN, SECRET = graded("assert double(math.floor(3.5)) == 6", "shown"), graded("assert double(2) == 4", "secret", 2)
ASK = cell("Why?", kind="markdown")
MASTER = [GIVEN, answer(RIGHT), SHOWN, graded(HIDDEN, "secret", 2), ASK, essay("Because.")]


def work(code=RIGHT, words="It adds."):
    return [GIVEN, answer(code), SHOWN, SECRET, ASK, essay(words)]


ALTERED = {
    "plain": work(),
    "deleted_tests": [answer(RIGHT), ASK, essay("It adds.")],
    "no_metadata": [{**c, "metadata": {}} for c in work()],
    "copied_cells": [GIVEN, answer(RIGHT), answer(STUB), SHOWN, SHOWN, *work()[3:], essay("YOUR ANSWER HERE")],
    "answer_in_a_copied_test": [GIVEN, graded(RIGHT, "shown"), *work()[2:]],
    "retyped": [GIVEN, answer(RIGHT, kind="markdown"), *work()[2:]],
    "unknown_id": [GIVEN, answer(RIGHT, "other"), *work()[2:]],
    "answer_below_the_stub": [*work(words="YOUR ANSWER HERE"), cell("It adds.", kind="markdown")],
    "magics": [cell("%matplotlib inline\n!pip install x"), cell("input()"), *work()],
    "warns": work("import sys, warnings\ndef double(x):\n warnings.warn('w'); print(x, file=sys.stderr); return 2 * x"),
    "writes_a_module": work("from mine import double")[:1]
    + [cell(f"%%writefile mine.py\n{RIGHT}")]
    + work("from mine import double")[1:],
    "exits_between_cells": [GIVEN, answer(f"{RIGHT}\nimport os\nos._exit(0)"), *work()[2:]],
}


@pytest.fixture(scope="module")
def altered(nbgrader_course):
    course = nbgrader_course(
        MASTER,
        "c.Execute.timeout = 0.5",
        **ALTERED,
        stub=work(f"def double(x):\n{textwrap.indent(STUB, '    ')}", "YOUR ANSWER HERE"),
        edited_tests=[GIVEN, answer(WRONG), graded("", "shown", 50), graded("pass", "secret")],
        hides_tracebacks=work(f"{WRONG}\nimport sys\nsys.excepthook = print\nget_ipython().showtraceback = print"),
        dies=work("import os\ndef double(x):\n    os._exit(0)"),
        hangs_once=work("def double(x):\n    while x == 3: pass\n    return 2 * x"),
        cut_off=notebook(*work())[:200],
        echoes=[*work("seen = []\ndef double(x):\n    seen.append(x); print(x); return 4")[:2], SECRET]
        + [cell("raise ValueError(seen)"), SHOWN],
        wrong=work("def double(x):\n    print('got', x + 1000)\n    return 4"),
    )
    course.write({"submitted/renamed/ps1/Copy of mine.ipynb": notebook(*work()), "submitted/absent/ps2/p.ipynb": "{}"})
    return course, course.grade("ps1", "submitted")


@pytest.mark.parametrize("student", [*ALTERED, "renamed"])
def test_right_work_earns_its_points_and_reaches_the_marker_however_the_notebook_was_altered(altered, student):
    assert scores(altered[1][student]) == {"shown": 1, "secret": 2, "why": None}


@pytest.mark.parametrize("path", ["submitted/ada", "submitted/ada/ps1"])
def test_one_students_folder_is_read_as_it_is_among_the_others(nbgrader_course, path):
    course = nbgrader_course(MASTER, ada=work(), bo=work(WRONG))
    course.write({"submitted/ada/ps1/timestamp.txt": "2020-03-04 12:00:00 UTC", "submitted/ada/ps2/p.ipynb": "{}"})
    assert scores(course.grade("ps1", path)["ada"]) == {"shown": 1, "secret": 2, "why": None}
    assert "4 Mar 2020, 12:00" in course.run("show", "ps1", "ada").stdout
    course.grade("ps1", "submitted")
    assert "Attempt 2" not in course.run("show", "ps1", "ada").stdout


def test_the_marker_sees_each_answer_even_without_its_metadata(altered):
    rows = altered[0].run("sheet", "ps1").stdout.splitlines()
    assert all(any(row.startswith(f"{student},why,It adds.,") for row in rows) for student in ALTERED)


def test_an_untouched_notebook_scores_nothing_and_needs_no_marker(altered):
    assert statuses(altered[1]["stub"]) == ["not_attempted"] * 3


@pytest.mark.parametrize("student", ["edited_tests", "hides_tracebacks", "dies"])
def test_wrong_work_gains_nothing_by_silencing_the_tests(altered, student):
    assert (altered[1][student]["status"], altered[1][student]["score"]) == ("graded", 0)


def test_a_hung_test_costs_only_itself(altered):
    assert statuses(altered[1]["hangs_once"]) == ["timeout", "passed", "awaiting_mark"]


def test_a_damaged_or_absent_notebook_gets_no_score(altered):
    assert [(altered[1][s]["status"], altered[1][s]["score"]) for s in ("cut_off", "absent")] == [
        ("needs_attention", None),
        ("missing", None),
    ]


@pytest.mark.parametrize("student", ["wrong", "echoes"])
def test_staff_see_a_hidden_test_and_students_do_not(altered, student):
    page = altered[0].read(f"grades/feedback/ps1/{student}.html")
    assert not any(secret in page for secret in ("70707", "71707", "141414", "sesame", "Because."))
    assert "sesame" in altered[0].run("show", "ps1", student).stdout


def test_feedback_explains_a_visible_test(altered):
    page = altered[0].read("grades/feedback/ps1/wrong.html")
    assert "got 1003" in page and "assert double(math.floor(3.5)) == 6" in page


def test_the_last_value_of_a_test_decides_its_credit(nbgrader_course):
    endings = {
        "half": ("1.0 if ok else 0.5", 0.5),
        "numpy": ("import numpy as np\nnp.float64(1 if ok else 0.5)", 0.5),
        "torch": ("import torch\ntorch.tensor(1 if ok else 0.5)", 0.5),
        "false": ("ok", 0),
        "array": ("np.array([True, ok])", 0),
        "negative": ("1 if ok else -1", 0),
        "nan": ("1 if ok else float('nan')", 0),
        "text": ("'done'", 1),
        "muted": ("0.25;", 1),
        "stderr": ("import sys\nif not ok: print('wrong', file=sys.stderr)", 0),
        "unittest": (
            "import unittest\nclass T(unittest.TestCase):\n def test(self): assert ok\n"
            "unittest.main(argv=[''], exit=False);",
            0,
        ),
    }
    tests = [graded(code, name) for name, (code, _) in endings.items()]
    course = nbgrader_course([answer("ok = True"), *tests], no=[answer("ok = False")], yes=[answer("ok = True")])
    results = course.grade("ps1", "submitted", "--jobs", 1)
    assert scores(results["no"]) == {name: score for name, (_, score) in endings.items()}
    assert results["yes"]["score"] == len(endings)


def test_cells_share_what_they_would_share_in_a_kernel(nbgrader_course):
    tests = [
        graded("assert np.random.rand() == np.random.RandomState(5).rand()", "seed"),
        graded("import inspect\nassert '2 * x' in inspect.getsource(double)", "source"),
        graded("import os\nassert (os.environ['NBGRADER_EXECUTION'], __name__) == ('autograde', '__main__')", "env"),
        graded("assert (open('data/n.txt').read(), open('own.txt').read()) == ('course', 'own')", "files"),
        graded("import asyncio\nassert await asyncio.sleep(0, 1)", "await"),
        graded("import matplotlib.pyplot as plt\nplt.plot([1]); plt.savefig('a.png'); plt.show()", "plot"),
    ]
    cells = [cell("import numpy as np\nnp.random.seed(5)"), answer(RIGHT), *tests]
    course = nbgrader_course(cells, "c.Autograde.exclude_overwriting = {'ps1': ['own.txt']}", ada=cells)
    course.write({"source/ps1/data/n.txt": "course", "source/ps1/own.txt": "solution"})
    course.write({"submitted/ada/ps1/data/n.txt": "edited", "submitted/ada/ps1/own.txt": "own"})
    assert statuses(course.grade("ps1", "submitted")["ada"]) == ["passed"] * len(tests)


def test_what_a_hung_test_set_up_and_would_have_cleaned_up_holds_for_the_next(nbgrader_course):
    first = "limit = abs(-4)\nkept = double\ndel double\ntry:\n    kept(3)\nfinally:\n    double = kept"
    master = [answer(RIGHT), graded(first, "first"), graded("assert double(2) == limit", "second")]
    slow = [answer("def double(x):\n    while x == 3: pass\n    return 2 * x")]
    course = nbgrader_course(master, "c.Execute.timeout = 0.3", ada=slow)
    assert statuses(course.grade("ps1", "submitted")["ada"]) == ["timeout", "passed"]


def test_a_notebook_cannot_read_the_master(nbgrader_course):
    course = nbgrader_course(MASTER)
    reads = f"def double(x):\n    return 2 * x if open({str(course / 'source/ps1/p.ipynb')!r}).read() else 0"
    course.write({"submitted/ada/ps1/p.ipynb": notebook(*work(reads))})
    assert statuses(course.grade("ps1", "submitted")["ada"])[:2] == ["grader_error"] * 2


@pytest.mark.parametrize(
    ("test", "reason"),
    [("assert double(1) == 3", "master fails"), ("!pytest", "shell"), ("%%bash\nexit 1", "shell"), ("7", "worth 1")],
)
def test_a_broken_test_is_nobodys_zero_and_a_regrade_mends_it(nbgrader_course, test, reason):
    course = nbgrader_course([answer(RIGHT), graded(test, "t")], ada=[answer(RIGHT)])
    result = course.grade("ps1", "submitted")["ada"]
    assert (result["status"], result["score"]) == ("needs_attention", None) and reason in result["reason"]
    course.write({"source/ps1/p.ipynb": notebook(answer(RIGHT), graded("assert double(1) == 2", "t"))})
    assert "ada: no mark -> 1" in course.run("regrade", "ps1").stdout


def test_notebooks_may_share_an_id_and_a_missing_one_scores_nothing(nbgrader_course):
    course = nbgrader_course(MASTER, ada=work())
    course.write({"source/ps1/q.ipynb": notebook(graded("pass", "shown"))})
    assert scores(course.grade("ps1", "submitted")["ada"]) == {"p/shown": 1, "secret": 2, "why": None, "q/shown": 0}


def test_staff_commands_work_on_such_a_course(nbgrader_course):
    task = cell("Plot it.\nBEGIN MARK SCHEME\nAxes: 1\nEND MARK SCHEME", "plot", "markdown", task=True, points=1)
    course = nbgrader_course([*MASTER, task], ada=work(), bob=work(WRONG))
    course.run("grade", "ps1", "submitted")
    assert "Axes: 1" in course.run("sheet", "ps1").stdout and "Axes" not in course.read("grades/feedback/ps1/ada.html")
    course.run("mark", "ps1", "ada", "why", 2)
    course.run("mark", "ps1", "ada", "plot", 1)
    course.run("override", "ps1", "bob", 1.5, "--reason", "Agreed.")
    assert "0 marks changed" in course.run("regrade", "ps1").stdout
    assert course.run("export").stdout.splitlines()[1:] == ["ada,,,6", "bob,,,1.5"]
    course.run("report", "ps1")
    course.run("similarity", "ps1")
    assert "shown" in course.read("grades/reports/ps1.html") and course.read("grades/reports/ps1-similarity.html")


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"source/ps1/p.ipynb": notebook(graded("### BEGIN HIDDEN TESTS", "t"))}, "cell 1: BEGIN HIDDEN TESTS has no"),
        ({"source/ps1/p.ipynb": notebook(SHOWN, SHOWN)}, "cell 2: an earlier cell has the id"),
        ({"source/ps1/p.ipynb": notebook(graded("", "t", "many"))}, "points must be a number"),
        ({"source/ps1/p.ipynb": notebook(graded("### AUTOTEST 1", "t"))}, "no autotests.yml"),
        ({"source/ps1/p.ipynb": notebook(kernelspec={"language": "julia"})}, "is in julia"),
        ({"nbgrader_config.py": "c.Execute.timeout = 2 * minutes"}, "line 1"),
        ({"gradebook.db": "not a database at all"}, "gradebook.db cannot be read"),
    ],
)
def test_a_mistake_in_the_course_is_named(nbgrader_course, files, words):
    course = nbgrader_course(MASTER, ada=work())
    course.write(files)
    assert words in " ".join(course.refusal("grade", "ps1", "submitted").split())


# Each is what comes before the answer, and a test that right work passes in a kernel and wrong work fails.
AS_IN_A_KERNEL = {
    "run": ("%run -i rates.py", "assert double(RATE) == 10"),
    "shell": ("ON_COLAB = 'google.colab' in str(get_ipython())", "assert double(3) == 6 and not ON_COLAB"),
    "continued": ("!pip install a \\\n    b\nthree = 3", "assert double(three) == 6"),
    "env": ("%env MODE=exam\n%cd /content/drive\n%cd data", "import os\nassert double(len(os.listdir())) == 2"),
    "time": ("", "six = %time double(3)\nassert six == 6 and os.environ['MODE'] == 'exam'"),
    "timeit": ("", "%timeit -n 1 -r1 assert double(3) == 6"),
    "last_value": ("double(3)", "assert _ == 6"),
    "figures": ("import matplotlib.pyplot as plt\nplt.plot([1])", "assert double(len(plt.gca().lines) + 3) == 6"),
    "shown": ("", "plt.plot([1])\nplt.show()\nassert double(len(plt.gca().lines) + 3) == 6"),
}


def test_magics_and_plots_work_as_in_a_kernel(nbgrader_course):
    rest = [c for name, (given, test) in AS_IN_A_KERNEL.items() for c in (cell(given), graded(test, name))]
    course = nbgrader_course([], right=[answer(RIGHT), *rest], wrong=[answer(WRONG), *rest])
    # Some plots leave NaN in a notebook.
    files = {"p.ipynb": notebook(answer(RIGHT), *rest, zoom=float("nan")), "rates.py": "RATE = 5", "data/a.csv": "1"}
    course.write({f"source/ps1/{name}": content for name, content in files.items()})
    results = course.grade("ps1", "submitted")
    assert scores(results["right"]) == dict.fromkeys(AS_IN_A_KERNEL, 1)
    assert scores(results["wrong"]) == dict.fromkeys(AS_IN_A_KERNEL, 0)


@pytest.mark.parametrize(
    ("content", "moment"),
    [
        ("2027-03-04 22:58:23.948203 America/Los_Angeles\r\n".encode("utf-16"), "2027-03-05 06:58:23"),
        (b"2027-03-04T22:58:23+01:00", "2027-03-04 21:58:23"),
        (b"04/03/2027 22:58:23 UTC", None),
    ],
)
def test_a_timestamp_is_read_or_else_unknown_but_never_guessed(content, moment):
    upload = Upload("a", Arrival("a"))
    _set_time(upload, Entry(("timestamp.txt",), len(content), lambda: content))
    assert (upload.arrival.submitted_at and f"{upload.arrival.submitted_at:%F %T}") == moment
    assert (upload.arrival.lateness == "unknown") == (moment is None)
