"""A notebook earns what the same code earns as a file."""

import copy
import json
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.kit.cells import as_python
from autograder.kit.student.history import History
from autograder.languages.found import Wanted
from autograder.languages.notebook import Cell
from autograder.languages.python.notebook_work import notebook_source
from autograder.languages.python.reading import PYTHON
from autograder.languages.release import Release
from autograder.languages.starters import Starters

pytestmark = pytest.mark.slow

ANSWERS = {
    "attention_scores": "return queries @ keys.T / np.sqrt(keys.shape[1])",
    "attention_weights": """s = attention_scores(queries, keys)
    s = np.where(np.tri(len(s), dtype=bool), s, -np.inf) if causal else s
    return np.exp(s - np.logaddexp.reduce(s, axis=1, keepdims=True))""",
    "attention": "return attention_weights(queries, keys, causal) @ values",
    "question_1": "0.73",
    "question_2": "'b'",
    "question_3": "'c'",
}


def name_of(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def code(text):
    return {"cell_type": "code", "source": text, "metadata": {}, "outputs": [], "execution_count": None}


def filled(cells, names=tuple(ANSWERS)):
    cells = copy.deepcopy(cells)
    for cell in cells:
        if name_of(cell) in names:
            blank = "..." if name_of(cell).startswith("question") else "raise NotImplementedError"
            cell["source"] = "".join(cell["source"]).replace(blank, ANSWERS[name_of(cell)])
    return cells


def saved(cells):
    return json.dumps({"cells": cells, "metadata": {"colab": {}}, "nbformat": 4, "nbformat_minor": 0}).encode()


NOISE = [
    "%matplotlib inline\n!pip install numpy\nfiles = !ls\nnp.exp?",
    "%%bash\necho 'hi",
    "name = input('Name? ')",
    "from google.colab import drive\ndrive.mount('/content/drive')",
    "import matplotlib.pyplot as plt\nfor x in [1]:\n    %time print(x)\ndisplay(plt)",
    "print((1, 2)",
]
TRIALS = [
    "x = np.eye(2)\nattention = attention(x, x, x)",
    "for attention_scores in [1, 2]:\n    pass",
    "from math import exp as attention_weights",
]
AGAIN = "attention = lambda q, k, v, causal=False: attention_weights(q, k, causal) @ v"
# The last answer is right only if the expression is true.
NEEDS = "def attention(q, k, v, causal=False):\n    return attention_weights(q, k, causal) @ v if {} else 0"
HISTORY, PYLAB = "seven == Out[1] == eval(In[1])", "sqrt(int(open('a.txt').read())) == 1"
AWAITS = "import asyncio\nok = await asyncio.sleep(0, 1)"
EDITS = {
    "as_released": lambda done, blank: done,
    "added": lambda done, blank: [*map(code, NOISE), *done],
    "moved": lambda done, blank: done[::-1],
    "copied": lambda done, blank: done + done,
    "blank_copy_below": lambda done, blank: done + blank,
    "retyped": lambda done, blank: [c | {"cell_type": "markdown"} if name_of(c) == "attention" else c for c in done],
    "deleted": lambda done, blank: [cell for cell in done if name_of(cell) in ANSWERS],
    "no_metadata": lambda done, blank: [cell | {"metadata": {}} for cell in done],
    "old_metadata": lambda done, blank: [cell | {"metadata": {"nbgrader": {"schema_version": 1}}} for cell in done],
    "timed": lambda done, blank: [code("%%time\n" + c["source"]) if name_of(c) in ANSWERS else c for c in done],
    "prompts": lambda done, blank: [*done, code(f">>> def attention(*_):\n...     return 0\n{'>>> ' + AGAIN}")],
    "captured": lambda done, blank: [*done, *map(code, ["%%capture said\nprint(1)", NEEDS.format("said.stdout")])],
    "history": lambda done, blank: [
        code("3 + 4"),
        code("seven = _"),
        *done,
        code(NEEDS.format(HISTORY)),
    ],
    "pylab": lambda done, blank: [*done, *map(code, ["%%writefile a.txt\n1", "%pylab inline", NEEDS.format(PYLAB)])],
    "awaited": lambda done, blank: [
        *done,
        code(AWAITS),
        code(NEEDS.format("ok")),
    ],
    "names_reused": lambda done, blank: [*done, *map(code, TRIALS)],
    "edited_checks": lambda done, blank: [code("assert True") if name_of(c).startswith("check_") else c for c in done],
}


@pytest.fixture(scope="module")
def graded(new_attention_course):
    course = new_attention_course()
    course.run("release")
    released = (course / "assignments/attention/attention.ipynb").read_bytes()
    blank, stub = json.loads(released)["cells"], (course / "assignments/attention/attention.py").read_bytes()
    done = filled(blank)
    files = {f"{name}/attention.ipynb": saved(edit(done, blank)) for name, edit in EDITS.items()}
    version_3 = {"worksheets": [{"cells": [{"cell_type": c["cell_type"], "input": c["source"]} for c in done]}]}
    files |= {
        "renamed/Untitled3.ipynb": saved(done),
        "colab/Copy of attention (1).ipynb.txt": saved(done),
        "version_3/attention.ipynb": json.dumps(version_3).encode(),
        "beside_stub/attention.ipynb": saved(done),
        "beside_stub/attention.py": stub,
        "file_beside_blank/attention.ipynb": released,
        "file_beside_blank/attention.py": (course / "solutions/attention/attention.py").read_bytes(),
        "untouched/attention.ipynb": released,
        "lacks_one/attention.ipynb": saved([cell for cell in done if name_of(cell) != "attention"]),
        "truncated/attention.ipynb": saved(done)[:-40],
        "truncated/attention.py": stub,
        "unknown_kind/attention.ipynb": saved([cell | {"cell_type": "Code"} for cell in done]),
    }
    course.write({f"in/{name}": content for name, content in files.items()})
    course.results = course.grade("attention", "in")
    return course


@pytest.mark.parametrize("name", [*EDITS, "renamed", "colab", "version_3", "beside_stub", "file_beside_blank"])
def test_a_messy_notebook_earns_full_marks(graded, name):
    assert graded.results[name]["score"] == 20, graded.results[name].get("reason")


def test_what_is_not_there_earns_nothing(graded):
    assert (graded.results["untouched"]["score"], graded.results["lacks_one"]["score"]) == (0, 15)


@pytest.mark.parametrize("name", ["truncated", "unknown_kind"])
def test_a_damaged_notebook_needs_a_person(graded, name):
    assert graded.results[name]["status"] == "needs_attention"
    assert "cut off, damaged" in graded.results[name]["reason"]


@given(
    st.lists(
        st.sampled_from(
            ["x = (7\n% 2)", "y = '''\n!text\n'''", "z = (1\n!= 2)", "%load_ext a", "!ls \\\n  (", "if x:\n  !ls"]
        )
    )
)
def test_magics_go_and_python_that_resembles_them_stays(parts):
    values = {"get_ipython": Mock()}
    plain = as_python("\n".join(["x = 1", *parts]))
    exec(plain, values)
    assert plain.count("\n") == sum(part.count("\n") + 1 for part in parts)
    assert (values["x"], values.get("y", "\n!text\n"), values.get("z", True)) == (1, "\n!text\n", True)


def test_given_code_is_there_before_a_function_that_names_it_in_its_header():
    stub = "def post():\n    return 1\n\ndef ask(send=post):\n    raise NotImplementedError\n"
    cells = [Cell("code", "def ask(send=post):\n    return send()", {}), Cell("code", "def post():\n    return 1", {})]
    values, starters = {}, Starters(Wanted("a.py", [Release({"a.py": stub.encode()}, "a.py")]), PYTHON)
    exec(notebook_source(cells, starters).text, values)
    assert values["ask"]() == 1


@pytest.mark.parametrize(
    "runs",
    [
        ["table = {}\nfor n in (1, 2):\n    table[n] = n", "answer = table[2]"],
        # A cell is run again, or changed, after the one that needs it.
        ["a: x = 1", "b: answer = x + 1", "a: x = 1"],
        ["a: x = 5", "b: answer = x + 1", "a: x = 1"],
        ["b: answer = floor(2.5)", "a: from math import *"],
        # Grading runs a cell once, and never sees what it held before.
        ["a: answer = 1", "b: answer += 1", "b: answer += 1"],
        ["a: answer = 2", "b: answer = 3", "b: pass"],
        ["def f():\n    return 2", "def f():\n    raise NotImplementedError", "%time answer = f()\nrun_checks()"],
    ],
)
def test_the_checks_in_a_notebook_see_its_cells_as_they_now_stand(runs):
    inputs, events = [""], {}
    shell = SimpleNamespace(history_manager=SimpleNamespace(input_hist_raw=inputs))
    shell.events = SimpleNamespace(register=events.__setitem__)
    history, values = History(shell), {}
    for run in runs:
        cell_id, text = run.split(": ", 1) if run[1] == ":" else (None, run)
        events["pre_run_cell"](SimpleNamespace(store_history=True, cell_id=cell_id))
        inputs.append(text)
    exec(history.as_file("def f():\n    raise NotImplementedError\n"), values)
    assert values["answer"] == 2
