"""Grades the same class with us and with our peers, two at a time, checks that the scores agree, and prints ratios."""

import argparse
import json
import shutil
import sqlite3
import statistics
import sys
import tempfile
from pathlib import Path
from textwrap import indent

import workload as work
from harness import (
    BIN,
    JOBS,
    PYTEST_OPTIONS,
    compile_engine,
    our_scores,
    pytest_score,
    run,
    seconds_to_grade,
    two_at_a_time,
    write,
)

from autograder.assignments.student_notebook import cell, notebook_bytes

# Each grader sets up a folder for a class of some size, and returns the function that is timed.


def ours(folder, size):
    checks = f"{work.IMPORTS}import pytest\nfrom autograder import assert_close\n"
    for test, name, rows in work.CHECKS:
        body = work.loop(name, rows, f"assert_close(student.{name}(*args), reference.{name}(*args))")
        checks += f"@pytest.mark.points(1)\ndef {test}(student, reference, rng):\n{indent(body, '    ')}"
    files = {"course.yml": "title: Benchmark\nseed: 41\nassignments: [{id: work, title: Work}]\n"}
    files |= {"solutions/work/work.py": work.IMPORTS + "".join(map(work.marked, work.HEADS))}
    files |= {"solutions/work/test_work.py": checks}
    write(folder, files | {f"in/s{number:05}/work.py": work.submission(number) for number in range(size)})
    return lambda: our_scores(folder, "work", "in")


def new_pytest_for_each(folder, size):
    checks = "".join(f"def {test}():\n{indent(work.own_check(*check), '    ')}" for test, *check in work.CHECKS)
    for number in range(size):
        write(
            folder / str(number), {"work.py": work.submission(number), "test_work.py": f"from work import *\n{checks}"}
        )

    return lambda: two_at_a_time(pytest_score, [folder / str(number) for number in range(size)])


def prairielearn(folder, size, python):
    """One sandbox serves all the checks. It cannot send a tensor back, so trailing code turns arrays into tensors and
    back inside it. The checks then need no torch of their own, which saves them its import."""
    trailing = "".join(
        f"def on_arrays_{name}(*args):\n    return {name}(*[torch.from_numpy(arg) for arg in args]).numpy()\n"
        for name in work.ON_TENSORS
    )
    checks = "import numpy as np\nimport pytest\nfrom pytest_prairielearn_grader import ConfigObject\n"
    checks += "autograder_config = ConfigObject(sandbox_timeout=60)\n"
    checks += "".join(work.function(name, body, "right_") for name, body in work.RIGHT_IN_NUMPY.items())
    for test, name, rows in work.CHECKS:
        asked = f"on_arrays_{name}" if name in work.ON_TENSORS else name
        answer = f"module_sandbox.query_function({asked!r}, *args, query_timeout=10)"
        body = work.loop(name, rows, f"assert np.allclose({answer}, right_{name}(*args))", tensors=False)
        checks += f"@pytest.mark.grading_data(name={test!r}, points=1)\ndef {test}(module_sandbox):\n"
        checks += indent(f"rng = np.random.default_rng({rows})\n{body}", "    ")
    for number in range(size):
        files = {"test_work/student_code.py": work.submission(number), "test_work/trailing_code.py": trailing}
        write(folder / str(number), files | {"test_work.py": checks})

    def grade(own):
        run(own, python, "-m", "pytest", *PYTEST_OPTIONS, "-p", "pytest_prairielearn_grader.plugin", check=False)
        return sum(test["points"] for test in json.loads((own / "autograder_results.json").read_text())["tests"])

    return lambda: two_at_a_time(grade, [folder / str(number) for number in range(size)])


def nbgrader_course(folder, numbers):
    def notebook(answer):
        cells = [
            cell("code", work.IMPORTS, "imports"),
            *(cell("code", answer(n), n, solution=True) for n in work.HEADS),
        ]
        return notebook_bytes(cells + [cell("code", work.own_check(*c), test, points=1) for test, *c in work.CHECKS])

    files = {f"submitted/s{n:05}/ps1/work.ipynb": notebook(lambda name, n=n: work.submitted(name, n)) for n in numbers}
    write(folder, files | {"source/ps1/work.ipynb": notebook(work.marked)})
    run(folder, BIN / "nbgrader", "generate_assignment", "ps1")


def nbgrader(folder, size):
    """It grades one at a time, so each half of the class gets a course of its own."""
    halves = [folder / str(job) for job in range(JOBS)]
    for job, half in enumerate(halves):
        nbgrader_course(half, range(job, size, JOBS))

    def grade(half):
        run(half, BIN / "nbgrader", "autograde", "ps1")
        with sqlite3.connect(half / "gradebook.db") as db:
            return db.execute(
                """SELECT student_id, sum(auto_score) FROM grade JOIN submitted_notebook n ON n.id = grade.notebook_id
                   JOIN submitted_assignment a ON a.id = n.assignment_id GROUP BY student_id"""
            ).fetchall()

    return lambda: [score for _, score in sorted(row for rows in two_at_a_time(grade, halves) for row in rows)]


def ours_on_the_nbgrader_course(folder, size):
    nbgrader_course(folder, range(size))
    return lambda: our_scores(folder, "ps1", "submitted")


def otter(folder, size, program):
    for test, name, rows in work.CHECKS:
        head = f"{work.IMPORTS}from otter.test_files import test_case\nOK_FORMAT = False\nname = {test!r}\n"
        body = indent(f"import numpy as np, torch\n{work.own_check(name, rows)}", "    ")
        write(folder, {f"tests/{test}.py": f"{head}@test_case(points=1)\ndef {test}({name}):\n{body}"})
    write(folder, {f"{number}/work.py": work.submission(number) for number in range(size)})
    run(folder, program, "generate", "--tests-dir", "tests", "--output-path", "autograder.zip")

    def grade(number):
        run(folder / str(number), program, "run", "work.py", "--autograder", folder / "autograder.zip", "--no-logo")
        tests = json.loads((folder / str(number) / "results.json").read_text())["tests"]
        return sum(test.get("score", 0) for test in tests)

    return lambda: two_at_a_time(grade, range(size))


def floor(size):
    """Seconds for each: a fork of a warm process and the 200 calls, with no checking and no start-up."""
    loops = "".join(work.loop(name, rows, f"calls.append(({name!r}, args))") for _, name, rows in work.CHECKS)
    program = f"""{work.IMPORTS}import gc, os, time
rng, calls = np.random.default_rng(0), []
{loops}
gc.freeze()
started = time.perf_counter()
for _ in range({size // JOBS}):
    if os.fork() == 0:
        exec({work.submission(1)!r})
        [globals()[name](*args) for name, args in calls]
        os._exit(0)
    os.wait()
print(time.perf_counter() - started)"""
    return max(two_at_a_time(lambda _: float(run(".", sys.executable, "-c", program)), range(JOBS))) / size


def seconds_each(grader, size, *options):
    with tempfile.TemporaryDirectory() as folder:
        deserved = [work.deserved(number) for number in range(size)]
        seconds = seconds_to_grade(grader.__name__, grader(Path(folder), size, *options), deserved)
    print(f"{grader.__name__.replace('_', ' '):<30}{size:>6} submissions{seconds / size:9.4f} s each", flush=True)
    return seconds / size


def one_round(options):
    """Seconds for each submission, by grader."""
    times = {grader.__name__: seconds_each(grader, options.size) for grader in (ours, ours_on_the_nbgrader_course)}
    times["floor"] = floor(options.size)
    times |= {grader.__name__: seconds_each(grader, options.sample) for grader in (new_pytest_for_each, nbgrader)}
    for grader in (prairielearn, otter):
        if program := getattr(options, grader.__name__):
            times[grader.__name__] = seconds_each(grader, options.sample, Path(program).absolute())
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=300, help="of the class")
    parser.add_argument("--sample", type=int, default=30, help="how much of it the peers grade")
    parser.add_argument("--rounds", type=int, default=3, help="the graders take turns, since a machine's speed drifts")
    parser.add_argument("--otter", default=shutil.which("otter"), help="its program, best in an environment of its own")
    parser.add_argument("--prairielearn", metavar="PYTHON", help="of an environment with pytest-prairielearn-grader")
    options = parser.parse_args()
    compile_engine()
    if not options.prairielearn:
        packages = "pytest-prairielearn-grader, plot-serializer, networkx, pandas and torch"
        print(f"PrairieLearn is left out. Install {packages} somewhere, and pass --prairielearn.")
    if not options.otter:
        print("Otter is left out. Install otter-grader, ipykernel and torch somewhere, and pass --otter.")
    rounds = [one_round(options) for _ in range(options.rounds)]
    print("\nAll scores agree. Medians, with the lowest and highest ratio in a round:")
    medians = {name: statistics.median(times[name] for times in rounds) for name in rounds[0]}
    peers = [peer for peer in ("new_pytest_for_each", "prairielearn", "nbgrader", "otter") if peer in medians]
    for pair in (*((peer, "ours") for peer in peers), ("nbgrader", "ours_on_the_nbgrader_course"), ("ours", "floor")):
        slow, fast = (medians[name] for name in pair)
        ratios = [times[pair[0]] / times[pair[1]] for times in rounds]
        print(f"{' / '.join(pair).replace('_', ' '):<40}{slow:7.4f} s /{fast:7.4f} s ={slow / fast:6.1f}", end="")
        print(f"  ({min(ratios):.1f} to {max(ratios):.1f})")
    fastest = min(peers, key=medians.get)
    ratio = medians[fastest] / medians["ours"]
    print(f"\nThe fastest peer is {fastest.replace('_', ' ')}, which takes {ratio:.1f} times as long as we do.")


if __name__ == "__main__":
    main()
