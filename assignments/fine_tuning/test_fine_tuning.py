"""The public checks. Run them with: python -m pytest"""

import numpy as np
import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

TOLERANCE = {"rtol": 1e-4, "atol": 1e-5}


def bank_model(bias):
    return {
        "embedding": np.array([[1.0], [3.0]]),
        "hidden": np.array([[0.0]]),
        "output": np.array([[0.0, 0.0]]),
        "bias": np.array(bias),
    }


def after_word_zero(targets):
    return np.zeros((len(targets), 1), dtype=int), np.array(targets)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_third_word(student):
    """A third word starts halfway between the two old ones."""
    model = {**bank_model([1.0, 0.0]), "output": np.array([[4.0, 6.0]])}
    expected = {"embedding": [[1], [3], [2]], "hidden": [[0]], "output": [[4, 6, 5]], "bias": [1, 0, 0.5]}
    assert_close(student.add_words(model, 1), expected, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_each_column_has_its_mean(student):
    """A new word gets the mean of each column of the embedding, and of each row of the output."""
    model = {
        "embedding": np.array([[1.0, 10.0], [3.0, 20.0]]),
        "hidden": np.eye(2),
        "output": np.array([[4.0, 6.0], [0.0, 2.0]]),
        "bias": np.array([1.0, 0.0]),
    }
    assert_close(
        student.add_words(model, 1),
        {
            "embedding": [[1.0, 10.0], [3.0, 20.0], [2.0, 15.0]],
            "hidden": [[1.0, 0.0], [0.0, 1.0]],
            "output": [[4.0, 6.0, 5.0], [0.0, 2.0, 1.0]],
            "bias": [1.0, 0.0, 0.5],
        },
        **TOLERANCE,
    )


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_frozen_embedding(student):
    """With the embedding frozen, only the other three arrays move."""
    model = bank_model([1.0, 0.0])
    gradients = {name: np.full(value.shape, 2.0) for name, value in model.items()}
    expected = {"embedding": [[1], [3]], "hidden": [[-0.2]], "output": [[-0.2, -0.2]], "bias": [0.8, -0.2]}
    assert_close(student.update(model, gradients, 0.1, ["embedding"]), expected, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_typo_in_frozen(student):
    """Freezing a name that the model lacks raises a ValueError."""
    model = bank_model([1.0, 0.0])
    assert_close(
        student.update(model, model, 0.5, ["bias"]),
        {"embedding": [[0.5], [1.5]], "hidden": [[0.0]], "output": [[0.0, 0.0]], "bias": [1.0, 0.0]},
        **TOLERANCE,
    )
    with pytest.raises(ValueError):
        student.update(model, model, 0.5, ["bais"])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_the_handouts_run(student):
    """In the handout's run, the model after step 2 of 4 is the best."""
    train, validation = after_word_zero([1, 1]), after_word_zero([1, 1, 1, 0])
    answer = student.fine_tune(bank_model(np.log([0.8, 0.2])), train, validation, 1.0, 4)
    assert_close(
        answer, (bank_model([-1.469920, -0.362662]), [1.262864, 0.645419, 0.562342, 0.584232, 0.619131]), **TOLERANCE
    )


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_frozen_bias(student):
    """With the bias frozen, the handout's model learns nothing."""
    data = after_word_zero([1, 1])
    assert_close(
        student.fine_tune(bank_model([1.0, 0.0]), data, data, 1.0, 2, ["bias"]),
        (
            {"embedding": [[1.0], [3.0]], "hidden": [[0.0]], "output": [[0.0, 0.0]], "bias": [1.0, 0.0]},
            [1.313262, 1.313262, 1.313262],
        ),
        **TOLERANCE,
    )


@pytest.mark.public
@pytest.mark.points(1)
def test_perplexity_rises_by_60_percent(student):
    """If the old text's words fall from a probability of 0.8 to 0.5, its perplexity rises by 60 percent."""
    before, after = bank_model(np.log([0.8, 0.2])), bank_model(np.log([0.5, 0.5]))
    assert_close(student.forgetting(before, after, after_word_zero([0, 0])), 60.0, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_replay_follows_the_new_examples(student, rng):
    """One old example is replayed after two new ones."""
    new, old = (np.array([[1, 2], [3, 4]]), np.array([5, 6])), (np.array([[7, 8], [7, 8]]), np.array([9, 9]))
    assert_close(student.with_replay(new, old, 1, rng), ([[1, 2], [3, 4], [7, 8]], [5, 6, 9]))


@pytest.mark.public
@pytest.mark.points(0.5)
def test_replaying_everything(student, rng):
    """Replaying all eight old examples takes each once, with its own target."""
    new, old = (np.array([[0]]), np.array([0])), (np.arange(1, 9).reshape(8, 1), np.arange(1, 9))
    contexts, targets = student.with_replay(new, old, 8, rng)
    assert sorted(targets) == list(range(9)), "Each old example should be taken exactly once."
    assert list(np.ravel(contexts)) == list(targets), "Each context should keep its own target."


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
