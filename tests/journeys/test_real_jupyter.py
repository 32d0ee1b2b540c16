"""Our notebooks in the real JupyterLab and the real nbgrader."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.shipped import REPOSITORY, released_course

pytestmark = pytest.mark.slow
BIN = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture
def jupyterlab(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = [f"--port={port}", "--ip=127.0.0.1", "--no-browser", "--allow-root", "--IdentityProvider.token=test"]
    options += ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    options += ["--LabApp.extension_manager=readonly"]
    environment = ENVIRONMENT | {"JUPYTER_CONFIG_DIR": str(tmp_path / ".config")}
    with subprocess.Popen(
        [BIN / "jupyter-lab", *options], cwd=tmp_path, env=environment, stderr=subprocess.DEVNULL
    ) as lab:
        try:
            for _ in range(600):
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            lab.terminate()


def test_a_notebook_alone_checks_work_in_jupyterlab(tmp_path, jupyterlab, browser):
    text = (released_course("attention") / "assignments/attention/attention.ipynb").read_text("utf-8")
    (tmp_path / "attention.ipynb").write_text(
        text.replace("raise NotImplementedError", "return queries @ keys.T", 2), "utf-8"
    )
    page = browser.new_page(viewport={"width": 1200, "height": 5200})
    page.set_default_timeout(60_000)
    page.goto(f"{jupyterlab}/lab/tree/attention.ipynb?token=test")
    page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator('.lm-Menu [data-command="runmenu:run-all"]').click()
    page.locator(".jp-OutputArea", has_text="The new vector").wait_for()
    outputs = "".join(page.locator(".jp-OutputArea").all_inner_texts())
    page.screenshot(path=tmp_path / "lab.png")
    assert "came back: [[4.5, 1.0]]" in outputs and "hint:" in outputs and "not started" in outputs
    assert page.locator(".jp-RenderedMarkdown img").first.evaluate("image => image.naturalWidth") > 0


def test_in_a_kernel_checks_survive_trials_and_the_script_can_be_changed(tmp_path):
    notebook = nbformat.read(released_course("next_word") / "assignments/next_word/next_word.ipynb", 4)
    (tmp_path / "book.txt").write_text("the capital of france is nice . " * 9)
    steps = [
        (REPOSITORY / "solutions/next_word/next_word.py").read_text("utf-8"),
        "from next_word import predict",
        "predict = predict({}, ())\nrun_checks()",
        "explore('book.txt')",
        "open('next_word_files/explore.py', 'w').write('print(6 * 7)')\nexplore()",
    ]
    notebook.cells[3:] = map(nbformat.v4.new_code_cell, steps)
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": tmp_path}}).execute()
    checks, book, changed = ("".join(output.text for output in cell.outputs) for cell in notebook.cells[-3:])
    assert "11 of 11 public checks passed" in checks and "nice 1.00" in book and "42" in changed


def nbgrader(folder, *args):
    done = subprocess.run([BIN / "nbgrader", *args], cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def nbgrader_totals(folder):
    with sqlite3.connect(folder / "gradebook.db") as db:
        totals = db.execute(
            """SELECT student_id, round(sum(auto_score), 6) FROM grade
               JOIN submitted_notebook n ON n.id = grade.notebook_id
               JOIN submitted_assignment a ON a.id = n.assignment_id GROUP BY student_id"""
        )
        return dict(totals)


# Between them: probes, callbacks given to the reference, helpers after the tasks, and written questions.
@pytest.mark.parametrize("name", os.environ.get("NBGRADER_EXPORTS", "cross_entropy prompting responsible_use").split())
def test_real_nbgrader_gives_the_reference_everything_and_the_stub_nothing(course, name):
    shutil.copytree(REPOSITORY / "solutions", course / "solutions", dirs_exist_ok=True)
    shutil.copy(REPOSITORY / "course.yml", course.path)
    course.run("to-nbgrader", "nb", name)
    folder = course / "nb"
    nbgrader(folder, "generate_assignment", name)
    for student, origin in (("reference", "source"), ("stub", "release")):
        shutil.copytree(folder / origin / name, folder / "submitted" / student / name)
    # As a student might leave it: answers that are timed, and everyday names in use for other things.
    path = folder / f"submitted/reference/{name}/{name}.ipynb"
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        if (text := "".join(cell["source"])).startswith("def "):
            cell["source"] = f"%%time\n{text}\nscore = 1"
    path.write_text(json.dumps(notebook))
    nbgrader(folder, "autograde", name)
    assert nbgrader_totals(folder) == {"reference": 20, "stub": 0}
    master = json.loads(course.read(f"nb/source/{name}/{name}.ipynb"))["cells"]
    tests = "".join("".join(cell["source"]) for cell in master if cell["metadata"]["nbgrader"]["grade"])
    assert "HIDDEN TESTS" in tests and "SOLUTION" not in tests
    assert "HIDDEN TESTS" not in course.read(f"nb/release/{name}/{name}.ipynb")


def test_top_level_code_gets_one_verdict_in_the_notebook_in_grading_and_in_nbgrader(course):
    region = "### BEGIN SOLUTION\ntotal = sum(heights)\n### END SOLUTION\n"
    check = "import pytest\n@pytest.mark.public\n@pytest.mark.points(1)\n"
    check += "def test_total(probe):\n    assert probe(lambda module: module.total) == 6\n"
    files = {"solutions/nv/nv.py": f"heights = [1, 2, 3]\n\n{region}", "solutions/nv/test_nv.py": check}
    course.write(files | {"course.yml": "title: T\nseed: abcdef123456\nassignments: [{id: nv, title: T}]\n"})
    course.run("release")
    course.run("to-nbgrader", "nb")
    nbgrader(course / "nb", "generate_assignment", "nv")
    answers = {"right": "%matplotlib inline\ntotal = 0\nfor h in [1, 2, 3]:\n    total += h", "wrong": "total = 5"}
    for student, answer in answers.items():
        for released, folder in (("assignments", f"in/{student}"), ("nb/release", f"nb/submitted/{student}/nv")):
            notebook = nbformat.read(course / released / "nv/nv.ipynb", 4)
            next(cell for cell in notebook.cells if cell.metadata.nbgrader.solution).source = answer
            course.write({f"{folder}/nv.ipynb": nbformat.writes(notebook)})
        notebook = nbformat.read(course / f"in/{student}/nv.ipynb", 4)
        NotebookClient(notebook, resources={"metadata": {"path": course.path}}).execute()
        assert f"{int(student == 'right')} of 1 public" in "".join(out.text for out in notebook.cells[-1].outputs)
    nbgrader(course / "nb", "autograde", "nv")
    ours = {student: result["score"] for student, result in course.grade("nv", "in").items()}
    assert ours == nbgrader_totals(course / "nb") == {"right": 1, "wrong": 0}
