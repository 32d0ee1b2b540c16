"""What the benchmarks share: writing a folder, running programs two at a time, and checking their scores."""

import compileall
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import autograder
from autograder.kit.files import write_tree

JOBS = 2
BIN = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# Without the plugins that happen to be installed here, which would slow it down.
PYTEST_OPTIONS = ["-q", "--tb=no", "--color=no", "--disable-plugin-autoload", "-p", "no:cacheprovider"]


def run(folder, *command, check=True, **variables):
    path = f"{Path(command[0]).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": folder, "env": ENVIRONMENT | {"PATH": path} | variables, "capture_output": True, "text": True}
    done = subprocess.run([str(part) for part in command], check=False, **options)
    if check and done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def write(folder, files):
    write_tree(folder, {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()})


def two_at_a_time(task, items):
    with ThreadPoolExecutor(JOBS) as pool:
        return list(pool.map(task, items))


def our_scores(folder, assignment, path):
    report = json.loads(run(folder, BIN / "autograder", "grade", assignment, path, "--jobs", JOBS, "--json"))
    return [result["score"] for result in report["results"]]


def passed(output):
    """Return how many tests passed, by pytest's last line."""
    return int(found[1]) if (found := re.search(r"(\d+) passed", output)) else 0


def pytest_score(folder):
    return passed(run(folder, BIN / "pytest", *PYTEST_OPTIONS, check=False))


def seconds_to_grade(label, grade, deserved):
    """Time `grade`, and stop the benchmark unless it returns the deserved scores."""
    started = time.perf_counter()
    scores = grade()
    seconds = time.perf_counter() - started
    if scores != deserved:
        wrong = {number: pair for number, pair in enumerate(zip(scores, deserved)) if pair[0] != pair[1]}
        sys.exit(f"{label} gave {len(scores)} scores of {len(deserved)}. Given and deserved: {str(wrong)[:400]}")
    return seconds


def compile_engine():
    """Installing a wheel does this. A checkout that may not write bytecode would compile itself at every start."""
    compileall.compile_dir(Path(autograder.__file__).parent, rx=re.compile("templates"), quiet=1)
