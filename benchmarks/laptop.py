"""Times `release` and a student's own checks for each kind of exercise, and prints a table in Markdown.

Run: python benchmarks/laptop.py [--kinds attention r] [--scales 1] [--runs 5]
"""

import argparse
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from autograder.assignments.scaffold import start_course
from autograder.kit.files import read_tree, write_tree

REPOSITORY = Path(__file__).parents[1]
# The examples of `autograder init` and two shipped assignments: the id, and a file with an edit that makes it wrong.
KINDS = {
    "functions": ("interest", "interest.py", "(1 + rate) ** years", "(2 + rate) ** years"),
    "classes": ("bank", "bank.py", "+= cents", "-= cents"),
    "pandas": ("sales", "sales.py", '["price"] * sales', '["price"] + sales'),
    "script": ("tip", "tip.py", "1.1", "0.1"),
    "package": ("prices", "econ/wages.py", "wage / price_index", "wage * price_index"),
    "r": ("growth", "growth.R", "which.max", "which.min"),
    "attention": ("attention", "attention.py", "keys.T / np.sqrt", "keys.T * np.sqrt"),
    "transformer": ("transformer", "transformer.py", "x - x.mean", "x + x.mean"),
}
COLUMNS = ("kind", "size", "release", "stub", "wrong answer", "reference", "handin.py", "watch", "notebook's cell")
# A student takes at least this long between two checks, so the next run has got ready.
THINKING_SECONDS = 6


def make_course(root, kind, scale):
    """Write the course, with `scale` copies of each check and of each mistake in Python."""
    name = KINDS[kind][0]
    if kind == name:
        shutil.copytree(REPOSITORY / "solutions", root / "solutions")
        shutil.copy(REPOSITORY / "course.yml", root)
    else:
        start_course(root, None if kind == "functions" else kind)
    for pattern, function in (("test_*.py", r"(?m)^(def test_\w+)"), ("mistakes.py", r"(?ms)^(@mistake.*?^def \w+)")):
        for path in (root / "solutions" / name).glob(pattern):
            text = path.read_text()
            path.write_text("\n\n".join([text, *(re.sub(function, rf"\1_{n}", text) for n in range(1, scale))]))


def timed(command, folder):
    began = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return time.perf_counter() - began, done


def all_passed(output):
    passed, total = re.search(r"(\d+) of (\d+) public checks? passed", output).groups()
    return passed != "0" and (passed == total or "when you hand in" in output)


def check(command, bundle, is_right, runs):
    """Return the median time. The first run in a new folder also compiles the checker."""
    results = [timed(command, bundle) for _ in range(runs)]
    assert all(all_passed(done.stdout) == is_right for _, done in results), results[0][1]
    return statistics.median(seconds for seconds, _ in results)


def watch(bundle, file, runs):
    """Return the median time from saving the work to the last line of the results."""
    options = {"stdout": subprocess.PIPE, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([sys.executable, "handin.py", "--watch"], cwd=bundle, text=True, **options) as watcher:
        totals, times = (line for line in watcher.stdout if line.rstrip().endswith("passed.")), []
        next(totals)
        for _ in range(runs):
            time.sleep(THINKING_SECONDS)
            began = time.perf_counter()
            with open(bundle / file, "a") as work:
                work.write("\n")
            assert all_passed(next(totals))
            times.append(time.perf_counter() - began)
        watcher.send_signal(signal.SIGINT)
        watcher.communicate()
    return statistics.median(times)


def notebook_cell(path, reference, runs):
    """Return the median time of a cell that runs all public checks, in a real kernel."""
    notebook = nbformat.read(path, 4)
    notebook.cells[3:] = map(nbformat.v4.new_code_cell, [reference, *["run_checks()"] * runs])
    starts, ends = [], []

    def think(cell, **_):
        time.sleep(THINKING_SECONDS * (cell.source == "run_checks()"))
        starts.append(time.perf_counter())

    hooks = {"on_cell_start": think, "on_cell_executed": lambda **_: ends.append(time.perf_counter())}
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": folder}}, **hooks).execute()
    assert all(all_passed(cell.outputs[0].text) for cell in notebook.cells[-runs:]), notebook.cells[-1]
    return statistics.median(end - start for start, end in zip(starts[-runs:], ends[-runs:]))


def measure(root, kind, scale, runs):
    """Yield the seconds for each of the columns from `release` on, as far as this kind has them."""
    name, file, right, wrong = KINDS[kind]
    make_course(root, kind, scale)
    seconds, done = timed([sys.executable, "-m", "autograder", "release", name], root)
    assert done.returncode == 0, done.stdout + done.stderr
    yield seconds
    bundle, solution = root / "assignments" / name, read_tree(root / "solutions" / name)
    command = ["Rscript", "check.R"] if kind == "r" else [sys.executable, "-m", "pytest"]
    yield check(command, bundle, False, runs)
    work = {own: text for own, text in solution.items() if b"BEGIN SOLUTION" in text or own.endswith(".csv")}
    write_tree(bundle, work | {file: work[file].replace(right.encode(), wrong.encode())})
    yield check(command, bundle, False, runs)
    write_tree(bundle, work)
    yield check(command, bundle, True, runs)
    if kind != "r":
        yield check([sys.executable, "handin.py"], bundle, True, runs)
        yield watch(bundle, file, runs)
        if (notebook := bundle / f"{name}.ipynb").exists():
            yield notebook_cell(notebook, work[file].decode(), runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--scales", nargs="+", type=int, default=[1, 10], help="how many copies of each check")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print(f"| {' | '.join(COLUMNS)} |\n{'| --- ' * len(COLUMNS)}|")
    for kind in options.kinds:
        for scale in options.scales:
            with tempfile.TemporaryDirectory() as root:
                cells = [kind, f"{scale}x", *(f"{s:.2f} s" for s in measure(Path(root), kind, scale, options.runs))]
            print(f"| {' | '.join(cells + [''] * (len(COLUMNS) - len(cells)))} |", flush=True)


if __name__ == "__main__":
    main()
