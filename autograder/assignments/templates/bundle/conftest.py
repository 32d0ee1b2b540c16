"""Connects pytest to the checker that comes with this assignment. You do not need to change this file."""

import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE / "checker.pyz"))


def pytest_configure(config):
    if not (HERE / "checker.pyz").is_file():
        pytest.exit("checker.pyz is missing. Unzip the whole assignment, and run this in its folder.", returncode=1)
    try:
        from autograder.kit.student.laptop import Laptop

        config.pluginmanager.register(Laptop(HERE))
    except ImportError as error:
        pytest.exit(f"{error}. First run: python -m pip install -r requirements.txt", returncode=1)
