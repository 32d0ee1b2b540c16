"""`python handin.py` in a student's bundle: checks the work, and packs the file to hand in."""

from __future__ import annotations

import argparse
import io
import os
import sys
from pathlib import Path

import pytest

from autograder.kit.errors import UserError
from autograder.kit.files import write_whole, zip_bytes
from autograder.kit.student.laptop import read_settings, read_work
from autograder.kit.student.submit import Submitter


def hand_in(folder: Path) -> int:
    parser = argparse.ArgumentParser(description="Check your work, and pack the file to hand in.")
    parser.add_argument("--submit", action="store_true", help="also send it to the course's server")
    should_submit = parser.parse_args().submit
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # On Windows, the folder's name may not fit the encoding.
    try:
        name = read_settings(folder)["id"]
        submitter = Submitter(name) if should_submit else None
        if submitter:
            submitter.announce()
        packed = _check_and_pack(folder, name)
        if submitter:
            submitter.submit(packed)
    except (UserError, OSError, EOFError, KeyboardInterrupt) as error:
        print(f"\n{'It was NOT handed in' if should_submit else 'Nothing was packed'}. {error}")
        return 1
    return 0


def _check_and_pack(folder: Path, name: str) -> Path:
    packed, work = folder / f"{name}-handin.zip", read_work(folder, name)
    os.chdir(folder)  # pytest takes a bracket in a path for the start of a parameter.
    status = pytest.main([f"test_{name}.py"])
    write_whole(packed, zip_bytes(work.files))
    if status != pytest.ExitCode.OK:
        print("You can hand in anyway: each function that works earns its own points.")
    print(f"\nPacked {', '.join(sorted(work.files))}. Hand in this file:\n  {packed}")
    return packed
