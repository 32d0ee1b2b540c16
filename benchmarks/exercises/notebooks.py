"""A lab in numpy that is handed in as a notebook, with prose, outputs and magics: 16 checks and 64 calls."""

import base64
import json
import random

from harness import BIN, PYTEST_OPTIONS, passed, run

from exercises.model import Exercise, Part, against_reference

CELL = "\n# %%\n"
PARTS = [
    Part(
        "standardise",
        "x",
        right=["return (x - x.mean(0)) / x.std(0)", "centred = x - np.mean(x, axis=0)\nreturn centred / np.std(x, 0)"],
        slips=["return (x - x.mean()) / x.std()", "return (x - x.mean(0)) / x.var(0)"],
    ),
    Part(
        "correlations",
        "x",
        right=["z = standardise(x)\nreturn z.T @ z / len(x)", "return np.cov(standardise(x), rowvar=False, ddof=0)"],
        slips=["z = standardise(x)\nreturn z.T @ z", "z = standardise(x)\nreturn z.T @ z / (len(x) - 1)"],
    ),
    Part(
        "fit",
        "x, y",
        right=[
            "return np.linalg.solve(x.T @ x, x.T @ y)",
            "return np.linalg.lstsq(x, y, rcond=None)[0]",
            "return np.linalg.inv(x.T.dot(x)).dot(x.T).dot(y)",
        ],
        slips=["return x.T @ y / len(y)", "return np.linalg.solve(x.T * x, x.T * y)"],
    ),
    Part(
        "error",
        "x, y",
        right=["return np.mean((y - x @ fit(x, y)) ** 2)", "left = y - x.dot(fit(x, y))\nreturn left @ left / len(y)"],
        slips=["return np.sum((y - x @ fit(x, y)) ** 2)", "return np.mean(y - x @ fit(x, y)) ** 2"],
    ),
]
HEAD = """
import numpy as np
import pytest

from autograder import assert_close

TWO = np.array([[1.0, 9.0], [5.0, 3.0]])
X, Y = np.array([[1.0, 0.0], [1.0, 0.0], [0.0, 1.0]]), np.array([1.0, 4.0, 2.0])


class Draw:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def rows(self, *shape):
        return self.rng.normal(2, 3, (50 * SCALE, *shape))
"""
CHECKS = [
    against_reference("standardise", "TWO", "[[-1.0, 1.0], [1.0, -1.0]]", "draw.rows(4)", 5),
    against_reference("correlations", "TWO", "[[1.0, -1.0], [-1.0, 1.0]]", "draw.rows(4)", 5),
    against_reference("fit", "X, Y", "[2.5, 2.0]", "draw.rows(4), draw.rows()", 5),
    against_reference("error", "X, Y", "1.5", "draw.rows(4), draw.rows()", 5),
]
CELLS = ["import numpy as np\n$top\n", "data = np.random.default_rng(0).normal(size=(100, 4))\n"]
CELLS += [f"${part.name}\n" for part in PARTS]
# What students leave in a notebook. The last two need IPython.
TRIALS = ["data.shape", "print(data[:3])", "data.mean(0).round(2)", "display(data[:2])", "%time data.sum()"]


def cell(kind: str, source: str, outputs: tuple[dict, ...] = ()) -> dict:
    made = {"cell_type": kind, "metadata": {}, "source": source.splitlines(keepends=True)}
    return made | ({"execution_count": 1, "outputs": list(outputs)} if kind == "code" else {})


class Notebook(Exercise):
    peer = "nbconvert"

    def as_uploaded(self, files: dict[str, str], choices: random.Random) -> dict[str, str | bytes]:
        cells = []
        for number, source in enumerate(files["work.py"].removeprefix(CELL.lstrip()).split(CELL)):
            cells += [cell("markdown", f"## Step {number}\n\nRead the handout, and then answer."), cell("code", source)]
        picture = {"image/png": base64.b64encode(choices.randbytes(15_000)).decode()}
        output = {"output_type": "display_data", "metadata": {}, "data": picture}
        cells.append(cell("code", choices.choice(TRIALS), (output,)))
        kernel = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}
        return {"work.ipynb": json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4})}

    def conftest(self) -> str:
        return f"import sys\nsys.modules['work'] = sys.modules['__main__']\n{super().conftest()}"

    def peer_folder(self, upload: dict[str, str | bytes], scale: int) -> dict[str, str | bytes]:
        """A last cell runs the checks in the notebook's own kernel."""
        notebook = json.loads(upload["work.ipynb"])
        notebook["cells"].append(cell("code", f"import pytest\npytest.main({PYTEST_OPTIONS!r})"))
        return super().peer_folder({"work.ipynb": json.dumps(notebook)}, scale)

    def peer_score(self, folder) -> int:
        return passed(run(folder, BIN / "jupyter-nbconvert", "--execute", "--to=notebook", "--stdout", "work.ipynb"))


PLAIN_HEAD = "def assert_close(actual, expected):\n    assert np.allclose(actual, expected)\n"
EXERCISE = Notebook({"work.py": CELL + CELL.join(CELLS)}, PARTS, HEAD + "".join(CHECKS), plain_head=PLAIN_HEAD)
