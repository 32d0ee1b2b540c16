"""Cells of an nbgrader course run as in a kernel, and what cannot run here goes to a person."""

import sqlite3

import pytest

from autograder.grading import requests
from autograder.grading.pool import Worker
from autograder.integrations.nbgrader.config import Config
from autograder.integrations.nbgrader.course import open_nbgrader_course
from autograder.integrations.nbgrader.database import read_database
from autograder.integrations.nbgrader.masters import read_master
from autograder.isolation.confinement import why_unavailable
from autograder.kit.cell_causes import FOR_STAFF
from autograder.kit.errors import UserError
from autograder.kit.files import write_tree

from .test_nbgrader_course import RIGHT, WRONG, answer, cell, graded, notebook

TEST = graded("assert double(3) == 6", "t")
TIMES_K = "def double(x):\n    return k * x"
# Each is the cells of a right answer. test_real_nbgrader.py has nbgrader grade them too.
AS_IN_JUPYTER = {
    "cell_magic_by_call": [f'get_ipython().run_cell_magic("time", "", "k = 2")\n{TIMES_K}'],
    "imported": [f'from IPython import get_ipython\nget_ipython().run_line_magic("matplotlib", "inline")\n{RIGHT}'],
    "prompts": [">>> def double(x):\n...     return 2 * x"],
    "numbered_prompts": ["In [1]: def double(x):\n   ...:     return 2 * x"],
    "pylab": [f"%pylab inline\nk = int(sqrt(4))\n{TIMES_K}"],
    "captured": ["%%capture said\nprint(2)", f"k = int(said.stdout)\n{TIMES_K}"],
    "last_value": ["1 + 1", f"k = _\n{TIMES_K}"],
    "out": ["1 + 1", "7", f"k = Out[1] if In[2] == '7' else 0\n{TIMES_K}"],
    "timed": [f"k = %time 1 + 1\ntook = %timeit -o -n1 -r 1 k\nassert took.best > 0\n{TIMES_K}"],
    "run": ["%%writefile two.py\nk = 2", f"%run two.py\n{TIMES_K}"],
    "awaited": [f"import asyncio\nk = await asyncio.sleep(0, 2)\n{TIMES_K}"],
    "displayed": [f"from IPython.display import HTML\ndisplay(HTML('<b>'), 1)\nlen?\n{RIGHT}"],
    "configured": [f"%load_ext autoreload\n%autoreload 2\n%config InlineBackend.figure_format = 'svg'\n{RIGHT}"],
    "shell_aside": [f"!echo a \\\n  b\nfiles = !ls\n%ls\n{RIGHT}", "%%bash\necho c"],
}
HELPER = "import sys\ndef expect(got, wanted):\n    if got != wanted:\n        print('wrong', file=sys.stderr)\n"
COMPLAINTS = [
    graded("import marking\nmarking.expect(double(3), 6)", "helper"),
    graded("import logging\nif double(3) != 6:\n    logging.error('wrong')", "logging"),
]


def cells_of(texts):
    return [*map(cell, texts[:-1]), answer(texts[-1]), TEST]


def examine(folder, master, uploads, confined=True, **files):
    """Return the findings for each upload, which is a notebook's cells or else its files."""
    modules = {f"{name}.py": text.encode() for name, text in files.items()}
    write_tree(folder / "source/ps1", {"p.ipynb": notebook(*master), **modules})
    course = open_nbgrader_course(folder).course
    key = read_master(course, course.assignments[0])
    uploads = {name: {"p.ipynb": notebook(*u)} if isinstance(u, list) else u for name, u in uploads.items()}
    with Worker(key, confined and why_unavailable() is None) as worker:
        return {name: worker.ask(requests.examine, upload, [key.release()]) for name, upload in uploads.items()}


def outcomes(found):
    return [check.cause.code if check.score is None else check.score for check in found.checks]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    others = {
        "shell_output": [f"k = !echo 2\nk = int(k[0])\n{TIMES_K}"],
        "script_output": ["%%bash --out two\necho 2", "def double(x):\n    return int(two) * x"],
        "shell_file": ["!echo 2 > k.txt", f"k = int(open('k.txt').read())\n{TIMES_K}"],
        "installed": ["%pip install doubling\nfrom doubling import double"],
        "wrong_anyway": [f"!pip install numpy\n!ls\n%load_ext unheard_of\n{WRONG}"],
        "line_number": ["\n%%capture\n!ls \\\n  -l\n%time y = 1\ndef double(x):\n    return 1 / 0"],
        "equals_everything": ["class A:\n    def __eq__(self, other):\n        return True\ndouble = lambda x: A()"],
        "own_equality": [f"class A:\n    def __eq__(self, other):\n        return other is self\n{RIGHT}"],
    }
    uploads = {name: cells_of(texts) for name, texts in (AS_IN_JUPYTER | others).items()}
    uploads["copied"] = [answer(RIGHT), answer(WRONG), TEST]
    uploads["copied_unchanged"] = [answer(RIGHT), answer(RIGHT), TEST]
    return examine(tmp_path_factory.mktemp("course"), [answer(RIGHT), TEST], uploads)


@pytest.mark.parametrize("name", AS_IN_JUPYTER)
def test_what_works_in_jupyter_earns_its_points(found, name):
    assert (outcomes(found[name]), found[name].notes) == ([1], ())


@pytest.mark.parametrize("name", ["shell_output", "script_output", "shell_file", "installed"])
def test_a_test_that_is_lost_for_want_of_a_shell_goes_to_a_person(found, name):
    assert outcomes(found[name]) == ["denied"]


def test_that_holds_without_confinement_too(tmp_path):
    uploads = {"output": cells_of([f"k = !echo 2\nk = int(k[0])\n{TIMES_K}"])}
    uploads["installed"] = cells_of(["%pip install doubling\nfrom doubling import double"])
    found = examine(tmp_path, [answer(RIGHT), TEST], uploads, confined=False)
    assert [outcomes(one) for one in found.values()] == [["denied"]] * 2


def test_a_shell_line_does_not_excuse_a_wrong_answer(found):
    assert outcomes(found["wrong_anyway"]) == [0]


def test_magics_do_not_shift_the_line_of_an_error(found):
    (listing,), (check,) = found["line_number"].listing.values(), found["line_number"].checks
    assert listing.split("\n")[check.where.line - 1] == "    return 1 / 0"


def test_staff_are_told_of_copied_answers_and_of_objects_that_equal_everything(found):
    told = {name: note.cause.code for name in found for note in found[name].notes if note.cause.code in FOR_STAFF}
    assert told == {"equals_everything": "equals_everything", "copied": "cell_copied"}


def test_a_test_fails_by_writing_an_error_unless_the_master_writes_one_too(tmp_path):
    noisy = graded("import sys\nprint('100%', file=sys.stderr)", "noisy")
    tests = [*COMPLAINTS, noisy]
    logs = "import logging\ndef double(x):\n    logging.error('called')\n    return 2 * x"
    uploads = {name: [answer(code), *tests] for name, code in {"right": RIGHT, "wrong": WRONG, "logs": logs}.items()}
    found = examine(tmp_path, uploads["right"], uploads, marking=HELPER)
    assert [outcomes(found[name]) for name in uploads] == [[1, 1, 1], [0, 0, 1], [1, 1, 1]]


def test_a_lost_test_goes_back_between_its_answers_or_to_a_person(tmp_path):
    hidden = "### BEGIN HIDDEN TESTS\nassert ans == {}\n### END HIDDEN TESTS".format
    master = [answer("ans = 1", "a"), graded(hidden(1), "s"), answer("ans = 2", "b"), graded(hidden(2), "t")]
    uploads = {
        "stripped": [cell("ans = 1"), cell(""), cell("ans = 2"), cell("")],
        "with_a_trial": [cell("ans = 1"), cell("print(ans)"), cell("ans = 2")],
        "wrong": [answer("ans = 3", "a"), answer("ans = 2", "b")],
    }
    found = examine(tmp_path, master, uploads)
    assert [outcomes(found[name]) for name in uploads] == [[1, 1], ["place_guessed", 1], [0, 1]]


def test_an_edited_module_that_the_master_would_replace_goes_to_a_person_if_it_matters(tmp_path):
    cells = [cell("from shapes import double"), TEST]
    copies = {"same": RIGHT, "right": "def double(x):\n    return x + x", "wrong": WRONG}
    uploads = {name: {"p.ipynb": notebook(*cells), "shapes.py": code.encode()} for name, code in copies.items()}
    found = examine(tmp_path, cells, uploads, shapes=RIGHT)
    assert [outcomes(found[name]) for name in uploads] == [[1], [1], ["edited_given_file"]]


def test_a_held_class_is_told_the_first_cause(tmp_path):
    master = [cell("%%bash --out said\necho hi"), graded("assert said", "s")]
    master += [cell("from not_installed_here import pi", "g", locked=True), graded("assert pi", "t")]
    script, package = examine(tmp_path, master, {"right": master})["right"].checks
    assert (script.status, package.status) == ("grader_error", "grader_error")
    assert "%%bash --out said" in script.evidence.message and "not_installed_here" in package.evidence.message


def test_a_package_that_an_earlier_test_missed_is_named_before_other_errors(tmp_path):
    master = [cell("1 / 0"), graded("from not_installed_here import same", "s"), graded("same(1, 1)", "t")]
    for check in examine(tmp_path, master, {"right": master})["right"].checks:
        assert "not_installed_here" in check.evidence.message and "ZeroDivisionError" not in check.evidence.message


def test_a_gradebook_from_before_tasks_and_extra_credit_is_read_with_its_marks(tmp_path):
    tables = {
        "student(id, first_name, last_name, email)": ("ada", "Ada", "L", None),
        "assignment(id, name, duedate)": ("a", "ps1", None),
        "notebook(id, name)": ("n", "p"),
        "grade_cell(id, name)": ("g", "why"),
        "solution_cell(id, name)": ("c", "why"),
        "submitted_assignment(id, assignment_id, student_id, timestamp, extension)": ("s", "a", "ada", None, None),
        "submitted_notebook(id, assignment_id, notebook_id)": ("sn", "s", "n"),
        "grade(cell_id, notebook_id, manual_score)": ("g", "sn", 2.5),
        "comment(cell_id, notebook_id, manual_comment)": ("c", "sn", "Good."),
    }
    path = tmp_path / "gradebook.db"
    db = sqlite3.connect(path, isolation_level=None)
    for number, (table, row) in enumerate(tables.items()):
        db.execute(f"CREATE TABLE {table}")
        db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        if number == 1:
            assert (list(read_database(path).people), read_database(path).records) == (["ada"], {})
    db.close()
    before = path.read_bytes()
    mark = read_database(path).records["ps1"]["ada"].marks["p/why"]
    assert (mark.points, mark.comment, path.read_bytes()) == (2.5, "Good.", before)


@pytest.mark.parametrize(
    "url",
    [
        '"sqlite:///" + os.path.abspath("gradebook.db")',
        '"sqlite:///" + os.path.join(os.getcwd(), "gradebook.db")',
        '"sqlite:///{}/gradebook.db".format(here)',
        'f"sqlite:///{c.CourseDirectory.root}/gradebook.db"',
        '"sqlite:///" + str(Path(__file__).resolve().parent / "gradebook.db")',
    ],
)
def test_a_path_that_the_settings_put_together_is_worked_out(tmp_path, url):
    (tmp_path / "nbgrader_config.py").write_text(f"here = os.path.dirname(__file__)\nc.CourseDirectory.db_url = {url}")
    assert Config(tmp_path).get("CourseDirectory.db_url", "") == f"sqlite:///{tmp_path}/gradebook.db"


@pytest.mark.parametrize("url", ["os.environ['URL']", "twice", "'/'.join(['a', 'b'])", "circular"])
def test_a_setting_that_only_running_would_tell_is_refused(tmp_path, url):
    settings = f"twice = 'a'\nif x: twice = 'b'\ncircular = circular\nc.CourseDirectory.db_url = {url}"
    (tmp_path / "nbgrader_config.py").write_text(settings)
    with pytest.raises(UserError):
        Config(tmp_path).get("CourseDirectory.db_url", "")
