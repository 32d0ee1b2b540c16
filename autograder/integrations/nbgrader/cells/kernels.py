"""What differs between the languages that a master notebook can be in."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from autograder.kit.dialect import Dialect
from autograder.languages.python.pieces import bare_code
from autograder.languages.r.dialect import RDialect
from autograder.languages.r.packages import packages_in
from autograder.languages.r.syntax import bare
from autograder.languages.runtime import Runtime, runtime_for


@dataclass(frozen=True)
class Kernel:
    # As a notebook's kernelspec and nbgrader's settings name it.
    language: str
    suffix: str
    # The module that runs cells on the confined side.
    module: str
    # nbgrader's default.
    stub: str
    bare_code: Callable[[str], str]
    # Gives the Dialect for a master with this code.
    dialect: Callable[[str], Dialect]

    @property
    def listing(self) -> str:
        """The name of the file that holds the student's cells."""
        return f"_cells{self.suffix}"

    @property
    def runtime(self) -> Runtime:
        return runtime_for(self.listing)


def _python_dialect(code: str) -> Dialect:
    return Dialect()


def _r_dialect(code: str) -> Dialect:
    return RDialect(packages=tuple(packages_in(code)))


PYTHON = Kernel(
    "python",
    ".py",
    f"{__package__}.kernel",
    "# YOUR CODE HERE\nraise NotImplementedError()",
    bare_code,
    _python_dialect,
)
KERNELS = (PYTHON, Kernel("R", ".R", f"{__package__}.r_kernel", "# YOUR CODE HERE\nfail()", bare, _r_dialect))
