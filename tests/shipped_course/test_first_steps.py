"""Every example in the handout of week zero runs, and prints what the handout says."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from autograder.languages.markers import without_markers
from tests.shipped import REPOSITORY, released_course

HANDOUT = (REPOSITORY / "assignments/first_steps/README.md").read_text("utf-8")
BLOCKS = re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", HANDOUT)


def blocks(language):
    return [text for kind, text in BLOCKS if kind == language]


def python(folder, *args):
    return subprocess.run([sys.executable, *args], cwd=folder, capture_output=True, text=True)


def test_every_block_is_of_a_kind_that_is_tested():
    assert {kind for kind, _ in BLOCKS} == {"pycon", "python", "sh"}


def test_the_stub_reads_as_the_handout_shows_it():
    stub = (REPOSITORY / "assignments/first_steps/first_steps.py").read_text("utf-8")
    assert blocks("python")[0] in re.sub(r'(?s)    """.*?"""\n', "", stub)


def test_the_console_prints_what_the_handout_shows(tmp_path):
    (tmp_path / "first_steps.py").write_text(blocks("python")[1])
    (tmp_path / "examples.txt").write_text("\n".join(blocks("pycon")))
    done = python(tmp_path, "-m", "doctest", "-v", "-o", "NORMALIZE_WHITESPACE", "examples.txt")
    assert done.returncode == 0 and f"{''.join(blocks('pycon')).count('>>> ')} passed" in done.stdout, done.stdout


@pytest.mark.slow
def test_the_commands_take_a_student_from_the_stub_to_the_hand_in(tmp_path):
    folder = shutil.copytree(released_course("first_steps") / "assignments/first_steps", tmp_path / "first_steps")
    version, install, check, explore = (shlex.split(line)[1:] for line in "".join(blocks("sh")).splitlines())
    assert python(folder, *version).stdout.startswith("Python 3.")
    assert python(folder, *install, "--no-index").returncode == 0
    assert python(folder, *check).returncode == 1

    work, first = folder / "first_steps.py", blocks("python")[1]
    stub = work.read_text()
    work.write_text(f"{stub}\n{first}")
    assert "one year only" in python(folder, *check).stdout
    work.write_text(f"{stub}\n{first.replace('+ rate * deposit', '* (1 + rate) ** years')}")
    assert python(folder, *check).returncode == 0

    work.write_text(without_markers((REPOSITORY / "solutions/first_steps/first_steps.py").read_text()))
    assert "'rise': 4" in python(folder, *explore).stdout
    assert python(folder, "handin.py").returncode == 0 and (folder / "first_steps-handin.zip").is_file()
