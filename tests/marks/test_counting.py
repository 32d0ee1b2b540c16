from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.lateness import Deadline
from autograder.course.settings import Late
from autograder.marks.counting import Contender, attempt_that_counts

DUE = datetime(2020, 3, 2, tzinfo=UTC)
DEADLINE = Deadline(DUE, DUE + timedelta(days=5), Late(penalty=20), ZoneInfo("UTC"))
rules = st.sampled_from(["latest", "first", "best"])
classes = st.lists(st.tuples(st.integers(-3, 5), st.integers(0, 10)), min_size=1, max_size=5)


def work(number, day=0, points=10, **more):
    moment = DUE + timedelta(days=day)
    return replace(Contender(number, moment, moment, most_it_can_earn=points, max_score=10), **more)


@pytest.mark.parametrize(
    ("rule", "attempts", "slip_days", "counts"),
    [
        ("latest", [work(1), work(2, 1), work(3, 6)], 0, 2),
        ("first", [work(1, is_blank=True), work(2, 1), work(3, 2)], 0, 2),
        ("first", [work(1, is_corrected=True), work(2)], 0, 2),
        ("latest", [work(1), work(2, 1, has_hindsight=True)], 0, 1),
        ("latest", [work(1, is_blank=True), work(2, 6)], 0, 1),
        ("latest", [work(1, 6), work(2, 7)], 0, 2),
        ("best", [work(1, 0, 7), work(2, 2)], 0, 1),
        ("best", [work(1, 0, 7), work(2, 2)], 1, 2),
        ("best", [work(1), work(2, 1)], 1, 1),
        ("best", [work(1, 0, 7), work(2, 2, first_handed_in=DUE)], 0, 2),
    ],
)
def test_the_rule(rule, attempts, slip_days, counts):
    assert attempt_that_counts(attempts, rule, DEADLINE, slip_days).id == counts


@given(rules, classes, st.integers(0, 5), st.sampled_from([{"is_blank": True}, {"day": 6}, {"has_hindsight": True}]))
def test_an_attempt_that_cannot_count_changes_nothing(rule, drawn, place, flaw):
    attempts = [work(number, day, points) for number, (day, points) in enumerate(sorted(drawn))]
    with_flawed = [*attempts[:place], work(99, **flaw), *attempts[place:]]
    assert attempt_that_counts(with_flawed, rule, DEADLINE) == attempt_that_counts(attempts, rule, DEADLINE)
