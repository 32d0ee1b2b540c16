"""A batch's first worker starts before its uploads are read, and no worker outlives the batch."""

import psutil
import pytest

from autograder.kit.errors import UserError
from autograder.workflows import grading, intake

from ..simulated_term import EARLY, HALF, RIGHT


@pytest.fixture
def started(term, monkeypatch):
    """Return a list that gets the processes which a batch has started by the time that it reads its uploads."""
    before, found, receive = set(psutil.Process().children()), [], intake.receive

    def watched(*args):
        found.extend(set(psutil.Process().children()) - before)
        return receive(*args)

    monkeypatch.setattr(intake, "receive", watched)
    term.options = grading.GradingOptions(jobs=2)
    return found


def test_one_worker_starts_ahead_and_ends_with_the_batch(term, started):
    summary = term.grade({"s1": RIGHT, "s2": HALF}, EARLY)
    assert [mark.score == summary.max_score for mark in summary.marks] == [True, False]
    assert [worker.is_running() for worker in started] == [False]


def test_a_refused_batch_leaves_no_worker(term, started):
    with term.staff() as (staff, assignment), pytest.raises(UserError, match="no folder or zip"):
        grading.grade_uploads(staff.folder, staff.gradebook, assignment, term.path / "missing", term.options, "a TA")
    assert [worker.is_running() for worker in started] == [False]
