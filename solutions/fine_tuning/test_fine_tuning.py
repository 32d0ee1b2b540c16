import copy

import numpy as np
import pytest
from fine_tuning import add_words, fine_tune, update

from autograder import assert_close, read_choice, read_number, tenths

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


def random_model(rng):
    shapes = {"embedding": (7, 3), "hidden": (6, 5), "output": (5, 7), "bias": (7,)}
    return {name: 0.5 * rng.normal(size=shape) for name, shape in shapes.items()}


def small_model(rng, size=3):
    """Return few and round numbers, so that a failing example can be read."""
    shapes = {"embedding": (size, 1), "hidden": (2, 2), "output": (2, size), "bias": (size,)}
    return {name: tenths(rng, *shape, below=1) for name, shape in shapes.items()}


def random_data(rng, n, size=7):
    return rng.integers(size, size=(n, 2)), rng.integers(size, size=n)


@pytest.mark.points(2)
@pytest.mark.parametrize("counts", [(4,), (1, 0)], ids=["many", "few"])
def test_add_words(student, reference, rng, counts):
    """New words are added to a random model, and the caller's model stays as it was."""
    small, model = small_model(rng), random_model(rng)
    for n_new in counts:
        assert_close(student.add_words(small, n_new), reference.add_words(small, n_new), **TOLERANCE)
        expected, before = reference.add_words(model, n_new), copy.deepcopy(model)
        # An imported function is the student's too, and its changes to an argument come back.
        assert_close(add_words(model, n_new), expected, **TOLERANCE)
        assert_close(model, before, **TOLERANCE)


@pytest.mark.points(2)
@pytest.mark.parametrize("options", [(), (["hidden", "bias"],)], ids=["free", "frozen"])
def test_update(student, reference, rng, options):
    """One step moves what is not frozen, and the caller's model stays as it was."""
    small = small_model(rng), small_model(rng), 0.3, *options
    assert_close(student.update(*small), reference.update(*small), **TOLERANCE)
    model = random_model(rng)
    arguments = model, random_model(rng), 0.3, *options
    expected, before = reference.update(*arguments), copy.deepcopy(model)
    assert_close(update(*arguments), expected, **TOLERANCE)
    assert_close(model, before, **TOLERANCE)


@pytest.mark.points(1)
def test_misspelt_name(student, rng):
    """Only freezing a name that the model lacks raises a ValueError."""
    model, gradients = small_model(rng), small_model(rng)
    assert_close(student.update(model, gradients, 0.1, list(model)), model, **TOLERANCE)
    with pytest.raises(ValueError):
        student.update(model, gradients, 0.1, ["bias", "embeddings"])


@pytest.mark.points(1.5)
@pytest.mark.parametrize("options", [(), (["embedding", "output"],)], ids=["free", "frozen"])
def test_fine_tune(student, reference, rng, options):
    """Fine-tuning a random model, while the caller's model stays as it was."""
    train = random_data(rng, 2, 3)
    small = small_model(rng), train, train, 0.2, 2, *options
    assert_close(student.fine_tune(*small), reference.fine_tune(*small), **TOLERANCE)
    model, (contexts, targets) = random_model(rng), random_data(rng, 12)
    arguments = model, (contexts[:9], targets[:9]), (contexts[1:], targets[1:]), 0.2, 6, *options
    expected, before = reference.fine_tune(*arguments), copy.deepcopy(model)
    assert_close(fine_tune(*arguments), expected, **TOLERANCE)
    assert_close(model, before, **TOLERANCE)


@pytest.mark.points(1.5)
def test_best_model_is_kept(student, reference, rng):
    """The best model is returned, wherever in the run it came."""
    model = bank_model([rng.uniform(1.2, 1.5), 0.0])
    runs = [
        ([1], [1, 1, 0], 0.5, 9),
        ([1], [0, 0], 0.5, 3),
        ([1], [1], 0.5, 0),
        # This rate overshoots, so the loss also falls at steps that are not the best.
        ([0, 1], [0], 6.0, 6),
        ([0, 1], [1], 3.0, 5),
    ]
    for train, validation, rate, n_steps in runs:
        arguments = model, after_word_zero(train), after_word_zero(validation), rate, n_steps
        assert_close(student.fine_tune(*arguments), reference.fine_tune(*arguments), **TOLERANCE)


@pytest.mark.points(0.5)
def test_earliest_of_equal_models(student, reference, rng):
    """The earliest model wins a tie."""
    # Only the vector of word 0 learns, and the validation data never looks it up.
    train, validation = (np.array([[0, 0]]), np.array([3])), (np.array([[1, 2]]), np.array([4]))
    arguments = small_model(rng, 5), train, validation, 0.5, 3, ["hidden", "output", "bias"]
    assert_close(student.fine_tune(*arguments), reference.fine_tune(*arguments), **TOLERANCE)


@pytest.mark.points(2)
def test_forgetting(student, reference, rng):
    """Forgetting between random models, for better and for worse."""
    first, second, data = random_model(rng), random_model(rng), random_data(rng, 9)
    small = small_model(rng), small_model(rng), random_data(rng, 2, 3)
    for arguments in [small, (first, second, data), (second, first, data)]:
        assert_close(student.forgetting(*arguments), reference.forgetting(*arguments), rtol=1e-4, atol=1e-3)


def numbered_examples(ids):
    """Examples whose context can be told from the target."""
    return np.column_stack([ids + 100, ids + 200]), ids


def replayed_ids(answer, new_ids, old_ids, n_old):
    assert isinstance(answer, (tuple, list)) and len(answer) == 2, "Return a pair: the contexts and the targets."
    targets = np.asarray(answer[1])
    assert targets.shape == (len(new_ids) + n_old,), "There should be one target for each new or replayed example."
    assert targets.dtype.kind in "iu", "Ids must stay whole numbers."
    drawn = targets[len(new_ids) :]
    assert len(set(drawn) & set(old_ids)) == n_old, "Each replayed example should be a different old example."
    assert_close(answer, numbered_examples(np.concatenate([new_ids, drawn])))
    return drawn


@pytest.mark.points(1.5)
def test_replay(student, rng):
    """Replay keeps examples whole, takes none twice, and repeats under the same seed."""
    for available, n_old in [(5, 4), (30, 30), (30, 12), (30, 0)]:
        new_ids, old_ids = rng.permutation(10)[:3], 10 + np.arange(available)
        new, old = numbered_examples(new_ids), numbered_examples(old_ids)
        first = student.with_replay(new, old, n_old, np.random.default_rng(5))
        replayed_ids(first, new_ids, old_ids, n_old)
        again = student.with_replay(new, old, n_old, np.random.default_rng(5))
        assert np.array_equal(first[1], again[1]), "The same seed should give the same sample. Draw only from rng."


@pytest.mark.points(1)
def test_replay_is_fair(student, rng):
    """Every old example is equally likely to be replayed."""
    new_ids, old_ids = np.arange(1), np.arange(10, 16)
    new, old = numbered_examples(new_ids), numbered_examples(old_ids)
    answers = [student.with_replay(new, old, 3, rng) for _ in range(200)]
    drawn = np.concatenate([replayed_ids(answer, new_ids, old_ids, 3) for answer in answers])
    # Each count is binomial(200, 1/2), so one of the six strays this far less than once in ten million runs.
    assert np.abs(np.bincount(drawn, minlength=16)[10:] - 100).max() <= 42, "Some examples are drawn far too often."


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_1(student):
    """Your answer to question 1 is a number. Only grading tells whether it is right."""
    read_number(student.question_1)


@pytest.mark.points(0.9)
def test_question_1(student, reference):
    """The answer to question 1 is right."""
    assert read_number(student.question_1) == pytest.approx(reference.question_1, abs=0.5)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_2(student):
    """Your answer to question 2 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_2)


@pytest.mark.points(0.9)
def test_question_2(student, reference):
    """The answer to question 2 is right."""
    assert read_choice(student.question_2) == reference.question_2
