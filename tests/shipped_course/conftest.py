import functools
import importlib.util
from pathlib import Path

import pytest

SOLUTIONS = Path(__file__).parents[2] / "solutions"


@pytest.fixture(scope="session")
def solution():
    """Return a function that loads an assignment's reference as a module."""

    @functools.cache
    def load(assignment):
        spec = importlib.util.spec_from_file_location(assignment, SOLUTIONS / assignment / f"{assignment}.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load
