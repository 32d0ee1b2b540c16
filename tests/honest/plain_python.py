"""Runs each `FOLDER/*/work.py` with none of the engine, in a fork of one warm interpreter, and saves its answer."""

import importlib
import multiprocessing
import os
import sys
from pathlib import Path


def run(folder):
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    multiprocessing.set_start_method(None, force=True)
    (folder / "answer").write_text(importlib.import_module("work").f())
    for child in multiprocessing.active_children():
        child.terminate()


if __name__ == "__main__":
    for library in sys.argv[2:]:
        importlib.import_module(library)
    for folder in Path(sys.argv[1]).iterdir():
        process = multiprocessing.get_context("fork").Process(target=run, args=[folder])
        process.start()
        process.join()
