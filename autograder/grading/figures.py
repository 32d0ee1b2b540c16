"""Collects the figures that a piece of work draws, for the person who marks it. Lives in a worker process."""

from __future__ import annotations

import contextlib
import pickle
import re
from dataclasses import replace

from autograder.grading.runner import Runner
from autograder.kit.objects.permits import Unlearnt
from autograder.kit.programs.program import Program
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol import messages, wire
from autograder.kit.untrusted.figures import MOST_FIGURES, as_png
from autograder.kit.work import Work
from autograder.languages.pictures import is_picture

_DRAWS = re.compile(r"matplotlib|seaborn|pylab|\.(plot|hist|boxplot)\b")
_SECONDS = 20


def figures_of(work: Work, runner: Runner) -> tuple[bytes, ...]:
    """Return what the work draws as it loads and in the public checks. Students see these, so no hidden check runs."""
    if not any(_DRAWS.search(text) for text in work.listing.values()):
        return ()
    suite, pictures = runner.suite, None
    config = replace(runner.config_for(work), keeps_figures=True)
    with Program(runner.launcher, work, config, runner.budget) as program, contextlib.suppress(Stopped, Unlearnt):
        list(suite.run(program, [check for check in suite.checks if check.public], suite.solution.seed))
        program.begin_check(0, seconds=_SECONDS)
        reply = program.ask(messages.Probe(pickle.dumps(as_png), wire.encode(((), {}))))
        pictures = reply.value if isinstance(reply, messages.Returned) else None
    return tuple(
        picture
        for picture in (pictures[:MOST_FIGURES] if type(pictures) is list else ())
        if type(picture) is bytes and is_picture(picture)
    )
