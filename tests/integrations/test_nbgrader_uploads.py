"""What is found in uploads to an nbgrader course, also after its master has been edited."""

import base64

import pytest

from autograder.grading import requests
from autograder.grading.pool import Worker
from autograder.integrations.nbgrader.cells.arrange import arrange
from autograder.integrations.nbgrader.masters import read_master
from autograder.isolation.confinement import why_unavailable
from autograder.languages.notebook import read_cells
from autograder.languages.unusable import HOLDS_NO_WORK
from autograder.workflows.courses import open_course

from .test_nbgrader_course import MASTER, STUB, WRONG, answer, cell, essay, graded, notebook, work

TASK = cell("Keep it tidy.", "tidy", "markdown", task=True, locked=True, points=1)
OUTRO = cell("That is all.", kind="markdown")
BLANK = notebook(*work(STUB, "YOUR ANSWER HERE"), OUTRO, TASK)
DONE = [*work(), OUTRO, TASK]
UPLOADS = {
    "done": {"p.ipynb": notebook(*DONE)},
    "run_again": {"Copy of p.ipynb": notebook(*(c | {"execution_count": 7} for c in DONE), cell(""))},
    "beside_blank": {"p.ipynb": BLANK, "mine.ipynb": notebook(*DONE)},
    "other_answer": {"p.ipynb": notebook(*work(words="It doubles."), OUTRO, TASK)},
    "blank": {"p.ipynb": BLANK, "timestamp.txt": b"2027-01-01"},
    "answer_in_pdf": {"p.ipynb": BLANK, "why.pdf": b"%PDF-1.4"},
    "two_differ": {"p.ipynb": notebook(*work(WRONG)), "final.ipynb": notebook(*DONE)},
    "only_pdf": {"p.pdf": b"%PDF-1.4"},
    "only_script": {"p.py": b"def double(x): return 2 * x"},
}


@pytest.fixture(scope="module")
def master_of(new_course):
    def read(cells, config=""):
        folder = new_course()
        (folder / "course.yml").unlink()
        folder.write({"source/ps1/p.ipynb": notebook(*cells), "nbgrader_config.py": f"c = get_config()\n{config}"})
        course = open_course(folder.path).course
        return read_master(course, course.assignments[0])

    return read


def examine(master, releases):
    with Worker(master, why_unavailable() is None) as worker:
        return {name: worker.ask(requests.examine, files, releases) for name, files in UPLOADS.items()}


@pytest.fixture(scope="module")
def master(master_of):
    return master_of([*MASTER, OUTRO, TASK])


@pytest.fixture(scope="module")
def found(master):
    return examine(master, [master.release()])


def test_the_same_work_has_one_hash(found):
    same = [name for name in found if getattr(found[name], "work_hash", "") == found["done"].work_hash]
    assert same == ["done", "run_again", "beside_blank"]


def test_only_the_untouched_notebook_is_blank_and_scores_0_unseen(found):
    assert [name for name in found if getattr(found[name], "is_blank", False)] == ["blank"]
    statuses = {
        name: next(c.status for c in found[name].checks if c.id == "why") for name in ("blank", "answer_in_pdf")
    }
    assert statuses == {"blank": "not_attempted", "answer_in_pdf": "awaiting_mark"}


def test_what_may_be_work_is_never_passed_over(found):
    codes = [found[name].code for name in ("two_differ", "only_script", "only_pdf")]
    assert codes == ["several_notebooks", "other_format", "no_notebook"]
    assert [code in HOLDS_NO_WORK for code in codes] == [False, False, True]


def test_new_words_and_stubs_change_neither_the_checks_nor_what_is_found(master_of, master, found):
    cells = [*MASTER[:4], cell("But why?", kind="markdown"), essay("Since."), cell("The end.", kind="markdown"), TASK]
    edited = master_of(
        cells, "c.ClearSolutions.text_stub = 'Write here.'\nc.ClearSolutions.code_stub = {'python': '...'}"
    )
    assert edited.checks_hash() == master.checks_hash() and edited.digest() != master.digest()
    again = examine(edited, [master.release(), edited.release()])
    assert {name: vars(again[name]) for name in UPLOADS} == {name: vars(found[name]) for name in UPLOADS}


@pytest.mark.parametrize(
    ("index", "changed"),
    [(1, answer(WRONG)), (2, graded("assert double(3) == 6", "shown")), (2, graded(MASTER[2]["source"], "shown", 2))],
)
def test_other_code_or_points_are_other_checks(master_of, master, index, changed):
    assert (
        master_of([*MASTER[:index], changed, *MASTER[index + 1 :], OUTRO, TASK]).checks_hash() != master.checks_hash()
    )


def test_a_task_shows_its_own_plots_and_none_of_another_question(master_of):
    def plotted(made, width):
        gif = base64.b64encode(b"GIF89a" + bytes([width, 0, 1, 0])).decode()
        return made | {"outputs": [{"data": {"image/gif": gif}}]}

    def question(text):
        return cell(text, "plot", grade=True, solution=True, points=2)

    master = master_of([answer(WRONG), question("draw()"), TASK])
    cells = notebook(plotted(answer(WRONG), 1), plotted(question("draw(2)"), 2), TASK, plotted(cell("draw(3)"), 3))
    arranged = arrange(master.notebooks[0], read_cells("p.ipynb", cells))
    assert [picture[6] for picture in arranged.pictures] == [2, 3, 1]
    assert [(len(c.plots), len(c.other_pictures), c.is_markdown) for c in arranged.by_hand] == [
        (1, 0, False),
        (1, 1, True),
    ]


def test_cells_are_titled_by_docstring_or_heading_and_keep_their_ids(master_of):
    master = master_of(
        [
            graded("pass", "first"),
            cell("# Week 1\n## Part A (2 points)\n```\n# a comment\n```", kind="markdown"),
            graded('"""It doubles."""', "documented"),
            graded("pass", "cell-0123456789abcdef"),
            essay("# Because"),
            cell("---\n## Part E (4 points)\nDo it.", "cell-938593c4a215c6cc", "markdown", task=True, points=4),
        ]
    )
    assert {cell.check_id: cell.title for cell in master.scored} == {
        "first": "first",
        "documented": "It doubles.",
        "cell-0123456789abcdef": "Part A (1)",
        "why": "Part A: why",
        "cell-938593c4a215c6cc": "Part E",
    }
