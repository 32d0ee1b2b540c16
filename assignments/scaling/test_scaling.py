"""The public checks. Run them with: python -m pytest"""

import numpy as np
import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

TOLERANCE = {"rtol": 1e-3}


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_layer_of_gpt2(student):
    """One layer of the smallest GPT-2 has 7,087,872 parameters."""
    assert_close(student.layer_parameters(768, 3072), 7_087_872)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_narrow_layer(student):
    """The hidden size need not be 4 times d."""
    assert_close(student.layer_parameters(3, 5), 98)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_gpt2_and_gpt3(student):
    """The smallest GPT-2 has 124 million parameters, and GPT-3 has 175 billion."""
    assert_close(student.model_parameters(50257, 1024, 768, 12), 124_439_808)
    assert_close(student.model_parameters(50257, 2048, 12288, 96), 174_604_259_328)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_an_untied_gpt2(student):
    """An untied output adds a matrix of its own."""
    assert_close(student.model_parameters(50257, 1024, 768, 12, False), 163037184)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_three_points_on_a_line(student):
    """Losses of 4, 2 and 1 at sizes 100, 400 and 1600 give a = 40 and alpha = 0.5."""
    fit = student.fit_power_law(np.array([100.0, 400.0, 1600.0]), np.array([4.0, 2.0, 1.0]))
    assert_close(fit, (40.0, 0.5), **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_three_points_above_a_floor(student):
    """The floor is taken off before the fit, and a loss at the floor raises a ValueError."""
    sizes, losses = np.array([100.0, 400.0, 1600.0]), np.array([7.0, 5.0, 4.0])
    assert_close(student.fit_power_law(sizes, losses, 3.0), (40.0, 0.5), **TOLERANCE)
    with pytest.raises(ValueError):
        student.fit_power_law(sizes, losses, 4.0)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_the_size_for_half_the_loss(student):
    """With a = 40 and alpha = 0.5, a loss of 0.5 takes a size of 6400."""
    assert_close(student.size_for_loss(0.5, 40.0, 0.5), 6400.0, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_target_above_a_floor(student):
    """Only the loss above the floor shrinks, and no size reaches the floor."""
    assert_close(student.size_for_loss(3.5, 40.0, 0.5, 3.0), 6400.0, **TOLERANCE)
    assert_close(student.size_for_loss(3.0, 40.0, 0.5, 3.0), np.inf)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_small_budget(student):
    """The handout's budget of 240,000 buys 100 parameters and 400 tokens."""
    assert_close(student.split_budget(240_000.0, 40.0, 0.5, 80.0, 0.5), (100.0, 400.0), **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_unequal_exponents(student):
    """A budget is split when alpha and beta differ."""
    assert_close(student.split_budget(240_000.0, 40.0, 0.5, 80.0, 0.25), (34.199519, 1169.607095), **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_1(student):
    """Your answer to question 1 is a number. Only grading tells whether it is right."""
    read_number(student.question_1)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_2(student):
    """Your answer to question 2 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_2)
