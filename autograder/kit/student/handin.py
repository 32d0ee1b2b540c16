"""`python handin.py` in a student's bundle: checks the work, and packs the file to hand in."""

from __future__ import annotations

import argparse
import io
import os
import sys
from pathlib import Path
from typing import Any

from autograder.kit.errors import UserError
from autograder.kit.files import write_whole, zip_bytes
from autograder.kit.student.folder import read_settings, read_work
from autograder.kit.student.start import warm
from autograder.kit.student.watch import watch


def hand_in(folder: Path) -> int:
    parser = argparse.ArgumentParser(description="Check your work, and pack the file to hand in.")
    parser.add_argument("--submit", action="store_true", help="also send it to the course's server")
    parser.add_argument("--watch", action="store_true", help="only check, and do so again each time that you save")
    options = parser.parse_args()
    should_submit = options.submit
    if options.watch and should_submit:
        parser.error("give either --watch or --submit")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # On Windows, the folder's name may not fit the encoding.
    try:
        settings = read_settings(folder)
        if options.watch:
            return watch(folder, settings)
        submitter = None
        if should_submit:
            from autograder.kit.student.submit import Submitter  # Its network libraries are slow to import.

            submitter = Submitter(settings["id"])
            submitter.announce()
        packed = _check_and_pack(folder, settings)
        if submitter:
            submitter.submit(packed)
    except (UserError, OSError, EOFError, KeyboardInterrupt) as error:
        print(f"\n{'It was NOT handed in' if should_submit else 'Nothing was packed'}. {error}")
        return 1
    return 0


def _check_and_pack(folder: Path, settings: dict[str, Any]) -> Path:
    packed, work = folder / f"{settings['id']}-handin.zip", read_work(folder, settings)
    files = {name: content for name, content in work.files.items() if name not in work.given} | dict(work.collected)
    warm(settings, work)
    import pytest  # Only now, so that the work's process starts meanwhile.

    os.chdir(folder)  # pytest takes a bracket in a path for the start of a parameter.
    status = pytest.main(list(settings["checks"]))
    write_whole(packed, zip_bytes(files))
    if status != pytest.ExitCode.OK:
        print("You can hand in anyway: each function that works earns its own points.")
    print(f"\nPacked {', '.join(sorted(files))}. Hand in this file:\n  {packed}")
    return packed
