"""The benchmark of the kinds of exercise still runs, and its simulated students get the scores that they deserve."""

import subprocess
import sys
from pathlib import Path

import pytest

KINDS = Path(__file__).parents[2] / "benchmarks/kinds.py"
IN_PYTHON = ["functions", "objects", "frames", "scripts", "packages", "suite", "notebooks"]


def run_kinds(*options):
    command = [sys.executable, KINDS, "--size", "5", "--sample", "1", "--classes", "perfect", "slips", *options]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("kind", [*IN_PYTHON, pytest.param("r", marks=pytest.mark.needs_r)])
def test_a_batch_of_each_kind(kind):
    assert f"| {kind} | usual |" in run_kinds("--kinds", kind, "--interfaces", "batch")


@pytest.mark.slow
def test_the_other_interfaces():
    table = run_kinds("--kinds", "packages", "--interfaces", "late", "site", "gradescope")
    assert table.count(" s |") == 5


@pytest.mark.slow
def test_the_similarity_benchmark_finds_what_it_plants():
    done = subprocess.run([sys.executable, KINDS.with_name("similarity.py"), "300"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "a ring of 40 renamed copies: rank" in done.stdout
