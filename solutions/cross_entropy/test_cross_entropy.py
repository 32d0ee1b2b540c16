import numpy as np
import pytest

from autograder import assert_close, read_choice, read_number

# Wide enough for work in 32-bit floats, which is torch's default.
TOLERANCE = {"rtol": 1e-4, "atol": 1e-5}
LARGE_LOGIT_TOLERANCE = {"rtol": 1e-4, "atol": 5e-4}

TWO_PREDICTIONS = np.log([[0.7, 0.2, 0.1], [0.3, 0.5, 0.2]]) + 2


@pytest.mark.public
@pytest.mark.points(0.5)
@pytest.mark.parametrize("shift", [0, 1000])
def test_softmax_of_2_1_0(student, shift):
    """Logits of 2, 1 and 0 give 0.665, 0.245 and 0.090, also with 1000 added to each."""
    probabilities = student.softmax(np.array([2.0, 1.0, 0.0]) + shift)
    assert_close(probabilities, [0.665241, 0.244728, 0.090031], **LARGE_LOGIT_TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_softmax_of_a_matrix(student):
    """Each row of a matrix gets its own softmax, also if only one row is large."""
    assert_close(
        student.softmax(np.array([[2.0, 1.0, 0.0], [0.0, 3.0, 1.0]])),
        [[0.665241, 0.244728, 0.0900306], [0.0420101, 0.843795, 0.1141952]],
        **TOLERANCE,
    )
    assert_close(
        student.softmax(np.array([[2.0, 1.0, 0.0], [1000.0, 1003.0, 1001.0]])),
        [[0.665241, 0.244728, 0.0900306], [0.0420101, 0.843795, 0.1141952]],
        **LARGE_LOGIT_TOLERANCE,
    )


@pytest.mark.public
@pytest.mark.points(1)
def test_i_love_r(student):
    """Giving "R" 0.7 costs 0.357, and giving it 0.3 costs 1.204."""
    y_true = np.array([1.0, 0.0, 0.0])
    assert_close(student.cross_entropy(y_true, np.array([0.7, 0.2, 0.1])), 0.3566749, **TOLERANCE)
    assert_close(student.cross_entropy(y_true, np.array([0.3, 0.5, 0.2])), 1.2039728, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_soft_label_with_a_zero(student):
    """Predicting [0.5, 0.5, 0] costs 0.693 when that is also the truth."""
    halves = np.array([0.5, 0.5, 0.0])
    assert_close(student.cross_entropy(halves, halves.copy()), 0.6931472, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_uneven_soft_label(student):
    """Every word of a soft label counts, by its own share."""
    assert_close(student.cross_entropy(np.array([0.25, 0.75, 0.0]), np.array([0.5, 0.2, 0.3])), 1.380365, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_mean_of_two_losses(student):
    """Losses of 0.357 and 1.204 have a mean of 0.780."""
    assert_close(student.mean_loss(TWO_PREDICTIONS, np.array([0, 0])), 0.7803239, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_each_row_has_its_target(student):
    """Each row is scored on its own target."""
    assert_close(student.mean_loss(TWO_PREDICTIONS, np.array([2, 1])), 1.497866, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_confidently_wrong(student):
    """A target whose logit is 1000 below its rival's costs 1000."""
    assert_close(student.mean_loss(np.array([[1000.0, 0.0]]), np.array([1])), 1000.0, **LARGE_LOGIT_TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_perplexity_of_two_predictions(student):
    """A mean loss of 0.780 is a perplexity of 2.182."""
    assert_close(student.perplexity(TWO_PREDICTIONS, np.array([0, 0])), 2.1821789, **TOLERANCE)


def eighths(rng, shape):
    """Return small logits that stay exact in 32-bit floats when 1000 is added."""
    return rng.integers(-16, 17, size=shape) / 8


def distribution(rng, size):
    """Return probabilities that are far enough from 0 for a tiny guard inside a logarithm not to matter."""
    weights = rng.uniform(0.1, 1, size=size)
    return weights / weights.sum()


@pytest.mark.points(2.25)
@pytest.mark.parametrize("shape", [(6,), (2, 4), (2, 3, 5)], ids=["one_axis", "two_axes", "three_axes"])
def test_softmax(student, reference, rng, shape):
    """Softmax works over the last axis."""
    logits = rng.normal(scale=2, size=shape).round(1)
    assert_close(student.softmax(logits), reference.softmax(logits), **TOLERANCE)


@pytest.mark.points(1)
def test_softmax_of_large_logits(student, reference, rng):
    """Softmax stays right when logits are large."""
    logits = eighths(rng, (3, 5))
    logits[0] += 1000
    logits[2, 1:4] += 1000
    assert_close(student.softmax(logits), reference.softmax(logits), **LARGE_LOGIT_TOLERANCE)


@pytest.mark.points(1.5)
@pytest.mark.parametrize("soft", [False, True], ids=["one_hot", "soft"])
def test_cross_entropy(student, reference, rng, soft):
    """Cross-entropy of random predictions, with hard and soft labels."""
    y_true = distribution(rng, 7) if soft else np.eye(7)[rng.integers(1, 7)]
    y_pred = distribution(rng, 7)
    assert_close(student.cross_entropy(y_true, y_pred), reference.cross_entropy(y_true, y_pred), **TOLERANCE)


@pytest.mark.points(0.5)
def test_cross_entropy_with_zeros(student, reference, rng):
    """A word that is neither true nor predicted adds nothing to the loss."""
    y_true, y_pred = np.zeros(6), np.zeros(6)
    y_true[[1, 2, 5]] = distribution(rng, 3)
    y_pred[[1, 2, 4, 5]] = distribution(rng, 4)
    assert_close(student.cross_entropy(y_true, y_pred), reference.cross_entropy(y_true, y_pred), **TOLERANCE)


@pytest.mark.points(2.25)
@pytest.mark.parametrize("shape", [(3, 4), (11, 5)], ids=["short_text", "long_text"])
def test_mean_loss(student, reference, rng, shape):
    """Mean loss of random predictions."""
    n, vocabulary_size = shape
    logits, targets = eighths(rng, shape), rng.integers(vocabulary_size, size=n)
    targets[:2] = vocabulary_size - 1, 0
    assert_close(student.mean_loss(logits, targets), reference.mean_loss(logits, targets), **TOLERANCE)


@pytest.mark.points(1.5)
@pytest.mark.parametrize("raised", [[0, 1, 2, 3, 4, 5], [0, 4]], ids=["close_together", "far_apart"])
def test_mean_loss_of_large_logits(student, reference, rng, raised):
    """Mean loss stays right when logits are large."""
    logits, targets = eighths(rng, (4, 6)), np.array([2, 4, 5, 1])
    logits[:3, raised] += 1000
    assert_close(student.mean_loss(logits, targets), reference.mean_loss(logits, targets), **LARGE_LOGIT_TOLERANCE)


@pytest.mark.points(2)
@pytest.mark.parametrize("shape", [(2, 4), (10, 6)], ids=["short_text", "long_text"])
def test_perplexity(student, reference, rng, shape):
    """Perplexity of random predictions."""
    n, vocabulary_size = shape
    logits, targets = eighths(rng, shape), rng.integers(vocabulary_size, size=n)
    assert_close(student.perplexity(logits, targets), reference.perplexity(logits, targets), **TOLERANCE)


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


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_3(student):
    """Your answer to question 3 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_3)


@pytest.mark.points(0.9)
def test_question_3(student, reference):
    """The answer to question 3 is right."""
    assert read_choice(student.question_3) == reference.question_3
