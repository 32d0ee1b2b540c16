import numpy as np
import pytest

from autograder import assert_close, read_choice, read_number, tenths

# Wide enough for work in 32-bit floats, which is torch's default.
TOLERANCE = {"rtol": 1e-4, "atol": 1e-4}

HEADLINES = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
HIDDEN = {"weights": np.array([[1.0, 1.0], [1.0, 1.0]]), "bias": np.array([0.0, -1.0]), "activation": "relu"}
OUTPUT = {
    "weights": np.array([[0.0, 0.0, 0.0, 0.0, -2.0, 2.0], [0.0, 0.0, 0.0, 0.0, 5.0, -5.0]]),
    "bias": np.array([0.0, 0.0, 0.0, 0.0, 2.0, 0.0]),
    "activation": "identity",
}


@pytest.mark.public
@pytest.mark.points(0.5)
def test_economy_is_word_457(student):
    """Word 457 of 10,000 has id 456, and a single 1 in that column."""
    assert_close(student.one_hot(np.array([456]), 10_000), [[0] * 456 + [1] + [0] * 9543])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_several_ids(student):
    """Each id gets its own row, and an id outside the vocabulary raises a ValueError."""
    assert_close(
        student.one_hot(np.array([2, 0, 2]), 4),
        [[0.0, 0.0, 1.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]],
        **TOLERANCE,
    )
    with pytest.raises(ValueError):
        student.one_hot(np.array([1, -1]), 4)
    with pytest.raises(ValueError):
        student.one_hot(np.array([1, 4]), 4)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_three_activations(student):
    """The three activations of -2, 0 and 3."""
    z = np.array([-2.0, 0.0, 3.0])
    assert_close(student.activate(z, "relu"), [0.0, 0.0, 3.0], **TOLERANCE)
    assert_close(student.activate(z, "sigmoid"), [0.119203, 0.5, 0.952574], **TOLERANCE)
    assert_close(student.activate(z, "identity"), [-2.0, 0.0, 3.0], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_activation_of_a_matrix(student):
    """A matrix keeps its shape, and an unknown name raises a ValueError."""
    assert_close(
        student.activate(np.array([[1.0, -2.0, 3.0], [-4.0, 5.0, 0.0]]), "relu"),
        [[1.0, 0.0, 3.0], [0.0, 5.0, 0.0]],
        **TOLERANCE,
    )
    with pytest.raises(ValueError):
        student.activate(np.array([1.0]), "tanh")


@pytest.mark.public
@pytest.mark.points(1)
def test_hidden_layer_of_the_headlines(student):
    """The hidden layer of the four headlines."""
    assert_close(student.apply_layer(HEADLINES, HIDDEN), [[0, 0], [1, 0], [1, 0], [2, 1]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_scores_of_the_headlines(student):
    """Two layers give the scores of the four headlines."""
    expected = [[0, 0, 0, 0, 2, 0], [0, 0, 0, 0, 0, 2], [0, 0, 0, 0, 0, 2], [0, 0, 0, 0, 3, -1]]
    assert_close(student.forward(HEADLINES, [HIDDEN, OUTPUT]), expected, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_the_example_collapses(student):
    """Without its ReLU, the example is a single layer."""
    expected = {"weights": [[0, 0, 0, 0, 3, -3]] * 2, "bias": [0, 0, 0, 0, -3, 5], "activation": "identity"}
    assert_close(student.collapse([HIDDEN, OUTPUT]), expected, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_the_workers_verdict(student):
    """The worker cheers when prices fall or wages rise."""
    embedding = np.array([[0.0], [1.0], [0.0], [1.0], [0.0], [0.0]])
    contexts = np.array([[0, 2], [0, 3], [1, 2], [1, 3]])
    assert_close(student.predict_next(contexts, embedding, [HIDDEN, OUTPUT]), [4, 5, 5, 4])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_vectors_end_to_end(student):
    """The vectors of a context are laid end to end, one whole word after the other."""
    embedding = np.array([[1.0, 2.0], [4.0, 3.0], [0.0, 5.0]])
    layer = {"weights": np.eye(4, 3), "bias": np.zeros(3), "activation": "identity"}
    assert_close(student.predict_next(np.array([[0, 1], [1, 2]]), embedding, [layer]), [2, 0])


def random_layers(rng, sizes, activations):
    return [
        {"weights": tenths(rng, d_in, d_out), "bias": tenths(rng, d_out), "activation": activation}
        for d_in, d_out, activation in zip(sizes, sizes[1:], activations)
    ]


@pytest.mark.points(1)
def test_one_hot(student, reference, rng):
    """One-hot rows of several ids."""
    for ids in (rng.permutation([0, 3, 3, 6, 8]), rng.integers(1, 7, size=12)):
        assert_close(student.one_hot(ids, 9), reference.one_hot(ids, 9))


@pytest.mark.points(1)
def test_ids_outside_the_vocabulary(student, rng):
    """Only ids outside the vocabulary raise a ValueError."""
    size = int(rng.integers(6, 12))
    a, b = rng.integers(size, size=2)
    assert_close(student.one_hot(np.array([size - 1, a, b, 0]), size), np.eye(size)[[size - 1, a, b, 0]])
    for ids in ([a, size, b], [a, -1, b], [40]):
        with pytest.raises(ValueError):
            student.one_hot(np.array(ids), size)


@pytest.mark.points(1.5)
@pytest.mark.parametrize("name", ["relu", "sigmoid", "identity"])
def test_activations(student, reference, rng, name):
    """Activations of random arrays."""
    for z in (tenths(rng, 2, 3), 3 * rng.normal(size=(4, 7)), 3 * rng.normal(size=(2, 3, 5))):
        assert_close(student.activate(z, name), reference.activate(z, name), **TOLERANCE)


@pytest.mark.points(0.5)
def test_unknown_activation(student):
    """Only an unknown activation raises a ValueError."""
    assert_close(student.activate(np.array([-4.0, 2.5]), "identity"), [-4.0, 2.5], **TOLERANCE)
    with pytest.raises(ValueError):
        student.activate(np.array([1.0]), "banana")


@pytest.mark.points(2)
@pytest.mark.parametrize(("sizes", "name"), [((2, 3, 4), "relu"), ((4, 4, 4), "sigmoid")], ids=["oblong", "square"])
def test_layer(student, reference, rng, sizes, name):
    """One layer on random inputs."""
    n, d_in, d_out = sizes
    inputs, (layer,) = tenths(rng, n, d_in), random_layers(rng, [d_in, d_out], [name])
    assert_close(student.apply_layer(inputs, layer), reference.apply_layer(inputs, layer), **TOLERANCE)


@pytest.mark.points(2.25)
@pytest.mark.parametrize(
    ("sizes", "names"),
    [([3, 4], ["sigmoid"]), ([3, 3, 3], ["sigmoid", "identity"]), ([3, 8, 2, 6], ["relu", "identity", "sigmoid"])],
    ids=["shallow", "square", "deep"],
)
def test_forward(student, reference, rng, sizes, names):
    """Stacks of random layers."""
    layers = random_layers(rng, sizes, names)
    for inputs in (tenths(rng, 2, sizes[0]), rng.normal(size=(5, sizes[0]))):
        assert_close(student.forward(inputs, layers), reference.forward(inputs, layers), **TOLERANCE)


@pytest.mark.points(2.25)
@pytest.mark.parametrize("sizes", [[3, 2], [2, 2, 2], [2, 6, 3, 7, 5]], ids=["shallow", "square", "deep"])
def test_collapse(student, reference, rng, sizes):
    """A random stack collapses into one layer."""
    layers = random_layers(rng, sizes, ["relu", "sigmoid", "identity", "relu"])
    assert_close(student.collapse(layers), reference.collapse(layers), **TOLERANCE)


@pytest.mark.points(1.5)
@pytest.mark.parametrize("length", [1, 3], ids=["short", "long"])
def test_predict_next(student, reference, rng, length):
    """Next words after random contexts."""
    small = tenths(rng, 4, 2), random_layers(rng, [2 * length, 4], ["identity"])
    large = 2 * rng.normal(size=(17, 4)), random_layers(rng, [4 * length, 9, 17], ["relu", "identity"])
    for n, (embedding, layers) in [(5, small), (40, large)]:
        layers[-1]["bias"] += np.arange(len(embedding)) / 1000  # So that no two scores tie.
        arguments = rng.integers(len(embedding), size=(n, length)), embedding, layers
        assert_close(student.predict_next(*arguments), reference.predict_next(*arguments))


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_1(student):
    """Your answer to question 1 is a number. Only grading tells whether it is right."""
    read_number(student.question_1)


@pytest.mark.points(0.9)
def test_question_1(student, reference):
    """The answer to question 1 is right."""
    assert read_number(student.question_1) == pytest.approx(reference.question_1)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_2(student):
    """Your answer to question 2 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_2)


@pytest.mark.points(0.9)
def test_question_2(student, reference):
    """The answer to question 2 is right."""
    assert read_choice(student.question_2) == reference.question_2
