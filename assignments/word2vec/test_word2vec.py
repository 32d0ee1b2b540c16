"""The public checks. Run them with: python -m pytest"""

from pathlib import Path
import numpy as np
import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

W_IN = np.array([[0.2, -0.4], [1.0, 0.5], [0.8, 0.6], [-0.3, 0.9]])
W_OUT = np.array([[0.1, 1.0, 0.4, -0.5], [-0.2, 0.3, 0.8, 0.6]])


def as_vectors(answer, shape):
    """Return what `train` gave as an array, once it has the right shape and usable numbers."""
    assert np.shape(answer) == shape, f"train should return one row for each word, {shape}, not {np.shape(answer)}."
    vectors = np.asarray(answer, dtype=float)
    assert np.isfinite(vectors).all(), "The vectors hold NaN or infinity. Are the steps too large, or uphill?"
    return vectors


def cosines(left, right):
    lengths = np.outer(np.linalg.norm(left, axis=1), np.linalg.norm(right, axis=1))
    return left @ right.T / np.maximum(lengths, 1e-300)


def topic_text(topics, rng):
    """Simulate 200 paragraphs of 40 words, each drawn from one row of `topics`."""
    rows = rng.permutation(np.arange(200) % len(topics))
    return topics[rows[:, None], rng.integers(topics.shape[1], size=(200, 40))].ravel()


def share_beside_own_topic(vectors, topics):
    """Return the share of words whose nearest other word is in the same row of `topics`."""
    similarity = cosines(vectors[topics.ravel()], vectors[topics.ravel()])
    np.fill_diagonal(similarity, -np.inf)
    topic = np.arange(topics.size) // topics.shape[1]
    return np.mean(topic[similarity.argmax(axis=1)] == topic)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_forward_example(student):
    """Between "the" and "raises", "bank" has probability 0.348."""
    assert_close(student.cbow_forward(np.array([0, 2]), W_IN, W_OUT), [0.2112, 0.3482, 0.2712, 0.1695], atol=1e-4)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_forward_with_a_repeat(student):
    """A repeated word counts twice, and large scores do not overflow."""
    assert_close(student.cbow_forward(np.array([0, 2, 2]), W_IN, W_OUT), [0.1856, 0.364, 0.2901, 0.1603], atol=1e-4)
    assert_close(student.cbow_forward(np.array([1]), W_IN, W_OUT + 1000), [0.1388, 0.4385, 0.309, 0.1137], atol=1e-4)


@pytest.mark.public
@pytest.mark.points(0.25)
def test_loss_example(student):
    """The loss for "bank" between "the" and "raises" is 1.055."""
    assert_close(student.cbow_loss(np.array([0, 2]), 1, W_IN, W_OUT), 1.055, atol=1e-4)


@pytest.mark.public
@pytest.mark.points(0.25)
def test_loss_of_a_hopeless_word(student):
    """The loss stays finite when the probability of the target rounds to 0."""
    assert_close(student.cbow_loss(np.array([1]), 3, W_IN, 1000 * W_OUT), 1350.0, atol=1e-4)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_gradients_example(student):
    """The gradients of the handout's example."""
    for_w_in = [[-0.3035, 0.0404], [0.0, 0.0], [-0.3035, 0.0404], [0.0, 0.0]]
    for_w_out = [[0.1056, -0.3259, 0.1356, 0.0847], [0.0211, -0.0652, 0.0271, 0.0169]]
    assert_close(student.cbow_gradients(np.array([0, 2]), 1, W_IN, W_OUT), (for_w_in, for_w_out), atol=1e-4)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_gradients_with_a_repeat(student):
    """A word that is twice in the context gets its share twice."""
    assert_close(
        student.cbow_gradients(np.array([0, 2, 2]), 1, W_IN, W_OUT),
        (
            [[-0.1939, 0.0334], [0.0, 0.0], [-0.3877, 0.0669], [0.0, 0.0]],
            [[0.1114, -0.3816, 0.1741, 0.0962], [0.0495, -0.1696, 0.0774, 0.0427]],
        ),
        atol=1e-4,
    )


@pytest.mark.public
@pytest.mark.points(0.25)
def test_step_with_the_target_alone(student):
    """The smallest step has one example, one context word and no random word."""
    assert_close(
        student.negative_sampling_step(np.array([[0]]), np.array([[1]]), W_IN, W_OUT, 0.5),
        ([[0.44, -0.328], [1.0, 0.5], [0.8, 0.6], [-0.3, 0.9]], [[0.1, 1.048, 0.4, -0.5], [-0.2, 0.204, 0.8, 0.6]]),
        atol=1e-4,
    )


@pytest.mark.public
@pytest.mark.points(0.75)
def test_step_example(student):
    """One step at rate 0.5 towards "bank" and away from "rates"."""
    new_w_in = [[0.4984, -0.4802], [1.0, 0.5], [1.0984, 0.5198], [-0.3, 0.9]]
    new_w_out = [[0.1, 1.0926, 0.4, -0.6132], [-0.2, 0.3185, 0.8, 0.5774]]
    answer = student.negative_sampling_step(np.array([[0, 2]]), np.array([[1, 3]]), W_IN, W_OUT, 0.5)
    assert_close(answer, (new_w_in, new_w_out), atol=1e-4)


@pytest.mark.public
@pytest.mark.points(0.25)
def test_step_with_two_examples(student):
    """The changes of two examples add up, also where they share a word."""
    contexts, candidates = np.array([[0, 2, 3], [1, 1, 3]]), np.array([[1, 3, 0, 2], [2, 3, 0, 0]])
    assert_close(
        student.negative_sampling_step(contexts, candidates, W_IN, W_OUT, 0.5),
        (
            [[0.3955, -0.6849], [1.2954, 0.6381], [0.9955, 0.3151], [0.0432, 0.6841]],
            [[-0.2303, 1.0484, 0.4225, -0.7099], [-0.595, 0.3761, 0.7936, 0.3376]],
        ),
        atol=1e-4,
    )


@pytest.mark.public
@pytest.mark.points(0.5)
def test_training_finds_topics(student, rng):
    """In a simulated text on five topics, words end up beside words of their own topic."""
    topics = rng.permutation(100).reshape(5, 20)
    vectors = as_vectors(student.train(topic_text(topics, rng), 100, 8, 8, rng), (100, 8))
    share = share_beside_own_topic(vectors, topics)
    assert share >= 0.7, f"Only {share:.0%} of the words are nearest to a word of their own topic; 70% should be."


@pytest.mark.public
@pytest.mark.points(0.5)
def test_the_seed_decides_the_vectors(student, rng):
    """The same seed gives the same vectors, and another seed gives others."""
    tokens = rng.integers(100, size=2000)
    first, again, other = (
        as_vectors(student.train(tokens, 100, 4, 1, np.random.default_rng(seed)), (100, 4)) for seed in (1, 1, 2)
    )
    assert np.allclose(first, again), "The same seed gave different vectors. Take all randomness from rng."
    assert not np.array_equal(first, other), "Different seeds gave the same vectors. Start w_in at random, from rng."


@pytest.mark.public
@pytest.mark.points(0.25)
def test_king_to_queen(student):
    """King - man + woman is nearest to queen."""
    words = ["man", "woman", "king", "queen", "apple"]
    vectors = np.array([[1.0, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 1], [0.5, 0, -1]])
    assert_close(student.analogy(vectors, words, "king", "man", "woman", 3), ["queen", "woman", "king"])
    assert_close(student.analogy(vectors, words, "king", "man", "woman", 2, True), ["queen", "apple"])


@pytest.mark.public
@pytest.mark.points(0.25)
def test_a_long_king(student):
    """Making the vector of "king" longer changes nothing."""
    vectors = np.array([[1.0, 0, 0], [0, 1, 0], [10, 0, 10], [0, 1, 1], [0.5, 0, -1]])
    assert_close(
        student.analogy(vectors, ["man", "woman", "king", "queen", "apple"], "king", "man", "woman", 3),
        ["queen", "woman", "king"],
    )


@pytest.mark.public
@pytest.mark.points(0.5)
def test_father_to_mother(student):
    """In Austen's novels, "mother" is in the top five for father - man + woman."""
    path = Path(__file__).parent / "data" / "austen_vectors.csv"
    cells = np.loadtxt(path, dtype=str, delimiter=",", skiprows=1, encoding="utf-8")
    answer = student.analogy(cells[:, 1:].astype(float), cells[:, 0].tolist(), "father", "man", "woman")
    assert np.shape(answer) == (5,), "analogy should return a list of five words unless top_n says otherwise."
    assert "mother" in list(answer), f'"mother" should be among the five, but they are {list(answer)}.'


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
