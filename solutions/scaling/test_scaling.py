import numpy as np
import pytest

from autograder import assert_close, read_choice, read_number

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


@pytest.mark.points(2.25)
@pytest.mark.parametrize("ratio", [1, 3, 5])
def test_layer_parameters(student, reference, rng, ratio):
    """Parameters of layers of other shapes."""
    d = int(rng.integers(20, 900))
    assert_close(student.layer_parameters(d, ratio * d + 7), reference.layer_parameters(d, ratio * d + 7))


@pytest.mark.points(2.5)
@pytest.mark.parametrize("tied", [True, False])
def test_model_parameters(student, reference, rng, tied):
    """Parameters of other models, tied and untied."""
    for n_layers in (int(rng.integers(2, 60)), 0):
        shape = int(rng.integers(5000, 90000)), int(rng.integers(1000, 4000)), int(rng.integers(20, 900)), n_layers
        assert_close(student.model_parameters(*shape, tied), reference.model_parameters(*shape, tied))


def noisy_runs(rng, floor):
    sizes = rng.permutation(np.geomspace(1e4, 1e9, 9))
    return sizes, floor + rng.uniform(5, 30) * sizes ** -rng.uniform(0.15, 0.3) * rng.lognormal(0, 0.1, size=9)


@pytest.mark.points(1.5)
def test_fit(student, reference, rng):
    """A power law through noisy runs."""
    sizes, losses = noisy_runs(rng, 0.0)
    assert_close(student.fit_power_law(sizes, losses), reference.fit_power_law(sizes, losses), **TOLERANCE)
    assert_close(student.fit_power_law(np.array([4.0, 16.0]), np.array([6.0, 12.0])), (3.0, -0.5), **TOLERANCE)


@pytest.mark.points(2)
def test_fit_with_a_floor(student, reference, rng):
    """A power law above a floor, and ValueError for losses that are not above it."""
    floor = rng.uniform(1, 2)
    sizes, losses = noisy_runs(rng, floor)
    expected = reference.fit_power_law(sizes, losses, floor)
    assert_close(student.fit_power_law(sizes, losses, floor), expected, **TOLERANCE)
    for too_high in (losses.min(), np.median(losses)):
        with pytest.raises(ValueError):
            student.fit_power_law(sizes, losses, float(too_high))


@pytest.mark.points(2)
def test_size_for_loss(student, rng):
    """The size for a target loss, within reach or not."""
    a, alpha, floor, size = rng.uniform(5, 30), rng.uniform(0.15, 0.3), rng.uniform(1, 2), rng.uniform(1e6, 1e8)
    assert_close(student.size_for_loss(floor + a * size**-alpha, a, alpha, floor), size, **TOLERANCE)
    for target in (floor, floor - 0.5):
        assert_close(student.size_for_loss(target, a, alpha, floor), np.inf)


@pytest.mark.points(2.75)
@pytest.mark.parametrize("digits", [12, 18, 24], ids=["small", "medium", "large"])
def test_split_budget(student, reference, rng, digits):
    """The best split of a budget."""
    law = rng.uniform(200, 400), rng.uniform(0.33, 0.4), rng.uniform(450, 600), rng.uniform(0.22, 0.29)
    compute = rng.uniform(1, 10) * 10.0**digits
    assert_close(student.split_budget(compute, *law), reference.split_budget(compute, *law), rtol=1.1e-3)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_1(student):
    """Your answer to question 1 is a number. Only grading tells whether it is right."""
    read_number(student.question_1)


@pytest.mark.points(0.9)
def test_question_1(student, reference):
    """The answer to question 1 is right."""
    assert read_number(student.question_1) == pytest.approx(reference.question_1, abs=0.005)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_2(student):
    """Your answer to question 2 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_2)


@pytest.mark.points(0.9)
def test_question_2(student, reference):
    """The answer to question 2 is right."""
    assert read_choice(student.question_2) == reference.question_2
