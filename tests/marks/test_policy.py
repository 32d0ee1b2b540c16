from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.lateness import Deadline
from autograder.course.model import Course
from autograder.course.numbers import parse_points
from autograder.course.scales import lowest, on_scale
from autograder.course.settings import Final

MOMENTS = st.datetimes(datetime(2027, 3, 20), datetime(2027, 4, 10), timezones=st.just(UTC))
POLICIES = st.fixed_dictionaries(
    {
        "penalty": st.integers(0, 100),
        "cap": st.integers(0, 100),
        "per": st.sampled_from(["hour", "day"]),
        "grace_minutes": st.integers(0, 2000),
        "cutoff_days": st.none() | st.integers(0, 9),
    }
)


def deadline(due, extended_to=None, **late):
    settings = {"title": "t", "timezone": "Europe/Amsterdam", "late": {"penalty": 10} | late}
    course = Course.model_validate(settings | {"assignments": [{"id": "a", "title": "a", "due": due}]})
    return Deadline.of(course, course.assignments[0], extended_to)


def cost(lateness):
    return 101 if lateness.past_cutoff else lateness.percent


@pytest.mark.parametrize(
    ("due", "handed_in", "late", "percent"),
    [
        ("2027-05-27 23:59", "2027-05-27T23:59:59+02:00", {}, 0),
        ("2027-05-27 23:59", "2027-05-27T22:00:00Z", {}, 10),
        ("2027-05-27 23:59", "2027-05-28T00:14:30+02:00", {"grace_minutes": 15}, 0),
        ("2027-05-27 23:59", "2027-05-28T00:15:00+02:00", {"grace_minutes": 15}, 10),
        ("2027-05-27 23:59", "2027-06-27T00:00:00+02:00", {"cap": 35}, 35),
        ("2027-05-27 23:59", "2027-05-29T23:59:00+02:00", {"cutoff_days": 2}, 20),
        ("2027-05-27 23:59", "2027-05-30T00:00:00+02:00", {"cutoff_days": 2}, 101),
        # The clocks go forward on 28 March and back on 31 October.
        ("2027-03-28 01:30", "2027-03-28T03:20:00+02:00", {"per": "hour"}, 10),
        ("2027-10-31 01:30", "2027-10-31T03:20:00+01:00", {"per": "hour"}, 30),
        ("2027-03-27 23:59", "2027-03-29T00:10:00+02:00", {}, 20),
        ("2027-10-30 23:59", "2027-10-31T23:50:00+01:00", {}, 10),
    ],
)
def test_the_penalty(due, handed_in, late, percent):
    assert cost(deadline(due, **late).assess(datetime.fromisoformat(handed_in))) == percent


@pytest.mark.parametrize(("minute", "spent"), [(14, 1), (15, 2)])
def test_a_slip_day_moves_the_grace_period_along(minute, spent):
    handed_in = datetime.fromisoformat(f"2027-05-29T00:{minute}+02:00")
    lateness = deadline("2027-05-27 23:59", grace_minutes=15).assess(handed_in, 3)
    assert (lateness.slip_days, lateness.percent) == (spent, 0)


@given(POLICIES, MOMENTS, st.integers(0, 5000), st.integers(0, 4))
def test_earlier_work_slip_days_and_extensions_never_cost_more(late, moment, minutes, slip_days):
    usual = deadline("2027-03-26 23:59", **late)
    assessed = usual.assess(moment, slip_days)
    assert assessed.slip_days <= slip_days and assessed.percent <= late["cap"]
    assert (
        cost(usual.assess(moment - timedelta(minutes=minutes), slip_days))
        <= cost(assessed)
        <= cost(usual.assess(moment))
    )
    extended = deadline("2027-03-26 23:59", usual.due + timedelta(days=minutes // 1000 - 1), **late)
    assert cost(extended.assess(moment, slip_days)) <= cost(assessed)


@pytest.mark.parametrize(
    ("share", "final", "expected"),
    [
        (Fraction(445, 900), {"scale": "dutch"}, ("5.5", True)),
        (Fraction(444_999, 900_000), {"scale": "dutch"}, ("5.4", False)),
        (Fraction(1, 2), {"scale": "dutch", "decimals": 0}, ("6", True)),
        (Fraction(0), {"scale": "dutch"}, ("1.0", False)),
        (Fraction(11, 10), {"scale": "dutch"}, ("10.0", True)),
        (Fraction(8995, 10_000), {"scale": "letters", "letters": {"F": 0, "A": 90, "B": 80}}, ("A", None)),
        (Fraction(8994, 10_000), {"scale": "letters", "letters": {"F": 0, "A": 90, "B": 80}}, ("B", None)),
        (Fraction(625, 1000), {"decimals": 0, "pass_mark": 63}, ("63", True)),
    ],
)
def test_grades_are_rounded_once_and_half_up(share, final, expected):
    assert on_scale(share, Final(**final)) == expected


@given(st.fractions(0, 1), st.integers(0, 3))
def test_a_grade_is_within_half_a_step_of_the_exact_one(share, decimals):
    grade, _ = on_scale(share, Final(scale="dutch", decimals=decimals))
    assert abs(Fraction(Decimal(grade)) - (1 + 9 * share)) <= Fraction(1, 2 * 10**decimals)


@given(st.dictionaries(st.text(max_size=2), st.fractions(0, 1), min_size=1), st.integers(0, 5))
def test_dropping_keeps_the_best(shares, number):
    dropped = lowest(shares, number)
    assert len(dropped) == min(number, len(shares) - 1)
    assert all(shares[name] <= share for name in dropped for kept, share in shares.items() if kept not in dropped)


@pytest.mark.parametrize("text", ["-1", "nan", "inf", "1e3", "1,000", "7/10", ""])
def test_what_is_not_plainly_points_is_refused(text):
    with pytest.raises(ValueError, match="Write it"):
        parse_points(text)
