"""Follows docs/tutorial.md as a reader would: saves its files, types its commands and compares their output."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

BLOCK = re.compile(r"(?:Save this as `(?P<file>[^`]+)`:\n\n)?```(?P<kind>\w*)\n(?P<text>.*?)```", re.DOTALL)


def shows(shown, output):
    """Return whether the page shows all of this output, apart from white space and what `...` stands for."""
    parts = (re.escape("".join(part.split())) for part in shown.split("..."))
    return re.fullmatch(".*".join(parts), "".join(output.split())) is not None


def follow(page, folder):
    """Take each step of the page, and return the folder in which it ends."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "PYTHONPATH"))}
    environment |= {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "NO_COLOR": "1"}
    for block in BLOCK.finditer(page):
        if block["file"]:
            (folder / block["file"]).parent.mkdir(parents=True, exist_ok=True)
            (folder / block["file"]).write_text(block["text"], "utf-8")
            continue
        assert block["kind"] == "console" and block["text"].startswith("$ "), f"neither a file nor commands: {block[0]}"
        for step in re.split(r"^\$ ", block["text"], flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            if command.startswith("cd "):
                folder = (folder / command.removeprefix("cd ")).resolve(strict=True)
                continue
            streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            done = subprocess.run(command, shell=True, cwd=folder, env=environment, encoding="utf-8", **streams)
            assert done.returncode == 0 and shows(shown, done.stdout), f"$ {command}\n{done.stdout}"
    return folder


@pytest.mark.slow
def test_the_tutorial_does_what_it_shows(repository, tmp_path):
    course = follow((repository / "docs/tutorial.md").read_text("utf-8"), tmp_path)
    with zipfile.ZipFile(course / "feedback.zip") as feedback:
        pages = {Path(name).stem: feedback.read(name).decode() for name in feedback.namelist()}
    assert sorted(pages) == ["s1", "s2", "s3"]
    assert [student for student, page in pages.items() if "Divide the rise by the old price" in page] == ["s2"]
    assert (course / "grades/feedback/wages/s2.html").is_file()


@pytest.mark.parametrize("step", ["$ echo 5 of 10\n6 of ...\n", "$ echo unshown\n", "$ false\n"])
def test_a_page_that_shows_something_else_fails(step, tmp_path):
    follow("```console\n$ echo 5 of 10\n5 of ...\n```", tmp_path)
    with pytest.raises(AssertionError):
        follow(f"```console\n{step}```", tmp_path)
