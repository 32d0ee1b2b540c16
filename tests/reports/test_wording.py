import pytest

from autograder.course.model import Course
from autograder.marks.records import Step
from autograder.reports.wording import step_words

COURSE = Course.model_validate({"title": "t", "assignments": [{"id": "a", "title": "a"}]})


@pytest.mark.parametrize(
    ("code", "points", "words"),
    [
        ("penalty", 2.0, "Late by 2 days: 20% of 10 points, so 2 off."),
        ("penalty", 0.5, "Late by 2 days: 20% of 10 points, but only 0.5 off, as a score cannot go below 0."),
        ("penalty", 0.0, "Late by 2 days: 20% of 10 points, but there are no points to take off."),
        ("penalty_cap", 0.0, "Late: 20% of 10 points, but there are no points to take off."),
        ("imported_penalty", 2.0, "Late: 2 off."),
        ("imported_penalty", 0.0, "It was late, but no points are taken off."),
    ],
)
def test_a_penalty_that_is_more_than_was_earned_says_so(code, points, words):
    facts = {} if code == "imported_penalty" else {"percent": 20.0, "max": 10.0, "units": 2, "unit": "day"}
    assert step_words(Step(code, facts | {"points": points}), COURSE) == words
