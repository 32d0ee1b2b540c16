import numpy as np
import pytest

from autograder import read_choice, read_number


@pytest.mark.parametrize("answer", ["b", "B", " b ", "(b)", "( B )", "b)", "b.", "[b]", "b\n", np.str_("b")])
def test_an_option_may_be_written_in_many_ways(answer):
    assert read_choice(answer) == "b"


@pytest.mark.parametrize("answer", ["", "e", "ab", "abcd", "a, b", "a or b", "(a)(b)", ["a", "b"], {"b"}, 2, None])
def test_anything_but_one_option_fails(answer):
    with pytest.raises(AssertionError):
        read_choice(answer)


def test_a_question_may_have_other_options():
    assert read_choice("e", "ABCDE") == "e"
    with pytest.raises(AssertionError):
        read_choice("c", "ab")


@pytest.mark.parametrize("answer", [2, 2.0, np.int64(2), np.float32(2), np.array(2.0), np.array([2.0])])
def test_a_number_may_be_of_any_type(answer):
    assert (read_number(answer), type(read_number(answer))) == (2, float)


@pytest.mark.parametrize("answer", ["2", (0, 75), [], True, None, np.nan, np.inf, 2j, 10**400])
def test_anything_but_one_finite_number_fails(answer):
    with pytest.raises(AssertionError):
        read_number(answer)
