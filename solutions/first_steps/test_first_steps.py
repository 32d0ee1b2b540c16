import numpy as np
import pytest

from autograder import assert_close

SQUARE = np.array([[1.0, 3.0], [5.0, 15.0]])
WIDE = np.array([[1.0, 2.0, 7.0], [5.0, 10.0, 5.0]])


@pytest.mark.public
@pytest.mark.points(2)
def test_future_value(student):
    """100 at a rate of 0.5 grows to 225 in two years, and 200 at 0.1 to 266.2 in three."""
    assert_close(student.future_value(100.0, 0.5, 2), 225.0)
    assert_close(student.future_value(200.0, 0.1, 3), 266.2)


@pytest.mark.public
@pytest.mark.points(2)
def test_changes(student):
    """Four prices have three changes, and one price has none."""
    assert_close(student.changes([10.0, 12.0, 11.0, 15.0]), [2.0, -1.0, 4.0])
    assert_close(student.changes([10.0]), [])


@pytest.mark.public
@pytest.mark.points(2)
def test_count_words(student):
    """Each word gets its count, and no words give an empty dict."""
    assert_close(student.count_words(["tax", "cut", "tax", "tax"]), {"tax": 3, "cut": 1})
    assert_close(student.count_words([]), {})


@pytest.mark.public
@pytest.mark.points(2)
def test_demean(student):
    """Each column loses its own mean, in a square table and in a wide one."""
    assert_close(student.demean(SQUARE), [[-2.0, -6.0], [2.0, 6.0]])
    assert_close(student.demean(WIDE), [[-2.0, -4.0, 1.0], [2.0, 4.0, -1.0]])


@pytest.mark.public
@pytest.mark.points(2)
def test_budget_shares(student):
    """Each row is divided by its own sum, in a square table and in a wide one."""
    assert_close(student.budget_shares(SQUARE), [[0.25, 0.75], [0.25, 0.75]])
    assert_close(student.budget_shares(WIDE), [[0.1, 0.2, 0.7], [0.25, 0.5, 0.25]])
