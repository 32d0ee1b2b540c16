"""Points read the same on a page as in a file for an LMS."""

import pytest

from autograder.kit.results import format_points


@pytest.mark.parametrize(
    ("points", "text"),
    [(13.125, "13.13"), (1.005, "1.01"), (1.004999, "1"), (-0.125, "-0.13"), (-0.0, "0"), (20, "20"), (None, "")],
)
def test_halves_round_up(points, text):
    assert format_points(points) == text
