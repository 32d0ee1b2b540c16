"""Stops a check whose own code runs too long. Lives in a worker process."""

from __future__ import annotations

import contextlib
import signal
import sys
from collections.abc import Iterator

from _pytest.outcomes import Failed


class CheckHung(Failed):
    """The check's own code did not finish, which an odd answer can cause."""


@contextlib.contextmanager
def cpu_alarm(seconds: float) -> Iterator[None]:
    """Raise CheckHung once this process has computed for so long."""
    if sys.platform == "win32":
        yield
        return

    def ring(*_: object) -> None:
        raise CheckHung(f"the check's own code was still running after {seconds:g} s")

    signal.signal(signal.SIGVTALRM, ring)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
