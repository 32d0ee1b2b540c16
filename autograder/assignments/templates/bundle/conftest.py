"""Connects pytest to the checker that comes with this assignment. You do not need to change this file."""

import sys
from pathlib import Path

import pytest


def _load_checker(folder):
    """Return the checker, or the reason why it cannot run."""
    if not (folder / "checker.pyz").is_file():
        return "checker.pyz is missing. Unzip the whole assignment, and run this in its folder."
    sys.path.insert(0, str(folder / "checker.pyz"))
    try:
        from autograder.kit.errors import UserError
        from autograder.kit.student.start import start

        try:
            return start(folder)
        except UserError as error:
            return str(error)
    except ImportError as error:
        return f"{error}. First run: python -m pip install -r requirements.txt"


_CHECKER = _load_checker(Path(__file__).resolve().parent)


def pytest_addoption(parser):
    if pytest.version_tuple[:2] < (8, 4):  # pytest.ini names this option, which older versions lack.
        parser.addoption("--disable-plugin-autoload", action="store_true")


def pytest_configure(config):
    if isinstance(_CHECKER, str):
        pytest.exit(_CHECKER, returncode=1)
    config.pluginmanager.register(_CHECKER)
