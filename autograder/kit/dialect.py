"""What the checks need to know of the language of the work: how it is started, and how feedback writes its code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from autograder.kit.causes import Cause
from autograder.kit.libraries import libraries_for

if TYPE_CHECKING:  # These need numpy, which the command line starts without.
    from autograder.kit.checks.steps import Code, Step
    from autograder.kit.forms import Signature
    from autograder.kit.rules import Rules, Structure
    from autograder.kit.values.base import Difference
    from autograder.kit.work import Work


@dataclass(frozen=True)
class Dialect:
    """This is Python's. Another language's Runtime has a subclass."""

    name: ClassVar[str] = "python"
    # The class that loads the work on the confined side.
    loader: ClassVar[str] = "autograder.kit.untrusted.loader:Loader"
    # A line that says that its function is not written yet. Libraries raise NotImplementedError for slips too.
    stub_line: ClassVar[str] = r"[^#]*\braise\b"
    # Code that matches the first may read a clock. Code that matches the second may remember something between calls.
    clock: ClassVar[str] = r"\b(import|from)\b.*\btime(it)?\b|\b(now|today|utcnow|times|getpid|getcwd)\b|__import__"
    state: ClassVar[str] = ""
    # Whether its students can read a check's own code and errors, which are in Python.
    reads_checks: ClassVar[bool] = True
    # By the name of each of the reference's functions and variables, for a language whose values need forms.
    signatures: Mapping[str, Signature] | None = field(default=None, hash=False)

    def libraries(self, listing: Mapping[str, str]) -> list[str]:
        """Return what the process should import before it loads this work. See `child.preload`."""
        return list(libraries_for("\n".join(listing.values())))

    def readable(self) -> tuple[str, ...]:
        """Return the folders that the language needs besides Python's."""
        return ()

    def watched(self, forbid: Sequence[str]) -> tuple[str, ...]:
        """Return the entries of `forbid` that are held as the work runs. The others are decided from its source."""
        from autograder.kit.checks.structure import watched_names

        return watched_names(forbid)

    def given_digests(self, starter: Work) -> list[str]:
        """Return what `structure` knows the code that students start with by."""
        from autograder.kit.checks.structure import given_digests

        return given_digests(starter)

    def structure(self, work: Work, rules: Rules) -> Structure:
        """Return the work as the rules see it."""
        from autograder.kit.checks.structure import structure_of

        return structure_of(tuple(work.listing.items()), rules)

    def raised(self, error: BaseException) -> BaseException:
        """Return what a check sees of an error of the work's."""
        return error

    def worded(self, cause: Cause) -> Cause:
        """Return the cause with what it needs to be worded for this language."""
        return cause

    def show(self, value: Any, answer_of: str = "") -> str:
        """Return a value as a beginner would type it. `answer_of` names the function, if it is a whole answer."""
        from autograder.kit.values.base import show

        return show(value)

    def detail(self, difference: Difference) -> str:
        """Return where two values differ."""
        return difference.detail

    def code_for(self, step: Step, earlier: Sequence[Step], link: Any) -> Code:
        """Return code that repeats a step of a check."""
        from autograder.kit.checks.steps import code_for

        return code_for(step, earlier, link)
