"""The figures that work draws are kept for the marker."""

import base64
import json
import re

import pytest

QUESTION = "{id: plot, title: Plot, rubric: {Clear: 1}}"
IMPORT = "import matplotlib.pyplot as plt\n"
DRAWS_IN_A_FUNCTION = "def balance(deposit, rate, years):\n    plt.figure()\n    plt.title(deposit)\n    plt.close()\n"


@pytest.mark.slow
def test_each_cell_show_and_public_call_gives_a_figure_and_no_hidden_call_does(course):
    course.write(
        {"course.yml": f"title: T\nseed: 3\nassignments: [{{id: interest, title: I, questions: [{QUESTION}]}}]"}
    )
    cells = [IMPORT + "plt.plot([1, 2])\nplt.plot([2, 1])", "plt.bar([1], [2])\nplt.show()\nplt.plot([5, 5])"]
    notebook = {"cells": [{"cell_type": "code", "source": text} for text in [*cells, "def balance(*a): return 1"]]}
    forged = "import autograder.kit.untrusted.figures as f\nf.as_png = lambda module: [b'<svg/>', 3]\n"
    course.write(
        {"in/cells/interest.ipynb": json.dumps(notebook), "in/calls/interest.py": IMPORT + DRAWS_IN_A_FUNCTION}
    )
    course.write({"in/forged/interest.py": IMPORT + forged + DRAWS_IN_A_FUNCTION})
    course.grade("interest", "in")
    pages = {name: course.read(f"grades/feedback/interest/{name}.html") for name in ("cells", "calls", "forged")}
    figures = {name: re.findall(r'src="data:image/png;base64,([^"]+)"', page) for name, page in pages.items()}
    assert {name: len(own) for name, own in figures.items()} == {"cells": 3, "calls": 1, "forged": 0}
    assert all(base64.b64decode(figure).startswith(b"\x89PNG") for figure in figures["cells"])


CHECKS = """
    def lines_now(module):
        return len(module.plt.gca().lines)

    def draws(module):
        return len(module.draw().lines)

    def test_top_level(probe): assert probe(lines_now) == 1
    def test_variable(student): assert len(student.axes.lines) == 1
    def test_first(student): assert len(student.draw().lines) == 1
    def test_second(student): assert len(student.draw().lines) == 1
    def test_probe(probe): assert probe(draws) == 1
"""
DRAW = IMPORT + "def draw():\n    plt.plot([1, 2])\n    plt.show()\n    return plt.gca()\n"


@pytest.mark.slow
def test_no_plot_is_drawn_on_that_of_an_earlier_check_cell_or_trial(course):
    works = {
        "plain": DRAW + "axes = draw()",
        "shown": DRAW + "draw()\naxes = draw()",
        "cells": DRAW + "plt.plot([3])\n# %%\naxes = draw()",
    }
    course.write({"solutions/interest/interest.py": works["plain"], "solutions/interest/test_interest.py": CHECKS})
    (course / "solutions/interest/mistakes.py").unlink()
    course.write({f"in/{name}/interest.py": text for name, text in works.items()})
    scores = {name: result["score"] for name, result in course.grade("interest", "in").items()}
    assert scores == dict.fromkeys(works, 5)
