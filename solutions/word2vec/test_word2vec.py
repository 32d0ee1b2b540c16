from pathlib import Path

import numpy as np
import pytest

from autograder import assert_close, read_choice, read_number, tenths

# The handout's vocabulary: the, bank, raises, rates.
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


def random_weights(rng):
    return tenths(rng, 5, 2), tenths(rng, 2, 5)


def weights_with_scores_near(level, rng):
    """Return weights that give every word a score of `level`, plus or minus a few."""
    w_in, w_out = random_weights(rng)
    w_in[:, 0], w_out[0] = 1, level
    return w_in, w_out


@pytest.mark.points(1)
@pytest.mark.parametrize("ids", [[3], [0, 4, 1], [3, 2, 3, 4, 3, 2]], ids=["one", "several", "repeated"])
def test_forward(student, reference, rng, ids):
    """cbow_forward for short, long and repeating contexts."""
    arguments = np.array(ids), *random_weights(rng)
    assert_close(student.cbow_forward(*arguments), reference.cbow_forward(*arguments))


@pytest.mark.points(1)
def test_forward_extreme_scores(student, reference, rng):
    """cbow_forward when the scores are very high or very low."""
    for level in (1000, -1000):
        arguments = np.array([4, 1, 2]), *weights_with_scores_near(level, rng)
        assert_close(student.cbow_forward(*arguments), reference.cbow_forward(*arguments))
    context, w_in, w_out = arguments
    mixed = context, w_in, w_out * np.resize([1, -1], len(w_in))
    assert_close(student.cbow_forward(*mixed), reference.cbow_forward(*mixed))


@pytest.mark.points(1)
@pytest.mark.parametrize("scale", [1, 5000], ids=["ordinary", "extreme"])
def test_loss(student, reference, rng, scale):
    """cbow_loss for ordinary scores and for scores far apart."""
    w_in, w_out = random_weights(rng)
    for target in range(5):
        arguments = np.array([3, 2, 3]), target, w_in, w_out * scale
        assert_close(student.cbow_loss(*arguments), reference.cbow_loss(*arguments))


@pytest.mark.points(2.25)
@pytest.mark.parametrize("ids", [[3], [0, 4, 1], [3, 2, 3, 4, 3, 2]], ids=["one", "several", "repeated"])
def test_gradients(student, reference, rng, ids):
    """cbow_gradients equals the slope of the loss, measured by nudging each weight."""
    context, target, weights = np.array(ids), 2, random_weights(rng)
    slopes = tuple(np.zeros_like(matrix) for matrix in weights)
    for matrix, slope in zip(weights, slopes):
        for index in np.ndindex(matrix.shape):
            original, losses = matrix[index], []
            for nudge in (1e-5, -1e-5):
                matrix[index] = original + nudge
                losses.append(reference.cbow_loss(context, target, *weights))
            matrix[index] = original
            slope[index] = (losses[0] - losses[1]) / 2e-5
    assert_close(student.cbow_gradients(context, target, *weights), slopes, atol=1e-6)


@pytest.mark.points(1.5)
@pytest.mark.parametrize("repeats", [False, True], ids=["distinct", "repeated"])
def test_step(student, reference, rng, repeats):
    """negative_sampling_step on a batch, with and without repeating ids."""
    for size, dim, batch, widths in [(6, 2, 2, (3, 3)), (23, 4, 3, (6, 5))]:
        ids = [rng.permutation(size)[: batch * width].reshape(batch, width) for width in widths]
        if repeats:
            ids = [part % (width - 1) for part, width in zip(ids, widths)]
        arguments = *ids, tenths(rng, size, dim), tenths(rng, dim, size), 0.3
        assert_close(student.negative_sampling_step(*arguments), reference.negative_sampling_step(*arguments))


def text_with_analogies(rng):
    """Simulate a text about a grid of 5 by 4 words, as king and queen are a grid of rank by gender.

    A paragraph mixes one word of the grid with cue words for its row and for its column.
    """
    ids = rng.permutation(74)
    grid, row_cues, column_cues = ids[:20].reshape(5, 4), ids[20:50].reshape(5, 6), ids[50:].reshape(4, 6)
    paragraphs = []
    for cell in rng.permutation(np.arange(500) % grid.size):
        row, column = divmod(cell, 4)
        words = np.concatenate([[grid[row, column]] * 3, row_cues[row], column_cues[column]])
        paragraphs.append(rng.choice(words, size=24))
    return np.concatenate(paragraphs), grid


def share_of_analogies_solved(vectors, grid):
    """Ask for each corner of each rectangle in the grid, given the other three."""
    cells = np.arange(grid.size).reshape(grid.shape)
    rectangles = [
        (cells[row, column], cells[other_row, column], cells[other_row, other_column], cells[row, other_column])
        for row, column, other_row, other_column in np.ndindex(grid.shape * 2)
        if row != other_row and column != other_column
    ]
    a, b, c, wanted = np.transpose(rectangles)
    similarity = cosines(vectors[grid.ravel()], vectors[grid.ravel()])
    scores = similarity[a] - similarity[b] + similarity[c]
    np.put_along_axis(scores, np.column_stack([a, b, c]), -np.inf, axis=1)
    return np.mean(scores.argmax(axis=1) == wanted)


@pytest.mark.points(2)
def test_training_learns_analogies(student, rng):
    """The trained vectors solve analogies that were planted in a simulated text."""
    tokens, grid = text_with_analogies(rng)
    vectors = as_vectors(student.train(tokens, 74, 9, 10, rng), (74, 9))
    share = share_of_analogies_solved(vectors, grid)
    # Guessing solves 1 in 17, and learning only the rows or only the columns at most 1 in 3.
    assert share >= 0.5, f"The vectors solve {share:.0%} of the analogies; at least half should be solved."


@pytest.mark.points(1)
def test_training_repeats(student, rng):
    """Training learns, and the same seed gives the same vectors."""
    topics = rng.permutation(96).reshape(4, 24)
    tokens, seed = topic_text(topics, rng), rng.integers(2**32)
    first, second = (student.train(tokens, 99, 7, 8, np.random.default_rng(seed)) for _ in range(2))
    vectors = as_vectors(first, (99, 7))
    assert share_beside_own_topic(vectors, topics) >= 0.7, "Words should end up beside words of their own topic."
    assert_close(second, vectors)


def random_tables(rng):
    """Yield few vectors, then many, of very different lengths, with their words in no alphabetical order."""
    for size, dim in [(6, 4), (30, 7)]:
        vectors = rng.normal(size=(size, dim)).round(2) * rng.choice([0.1, 1, 10], size=(size, 1))
        yield vectors, [f"word{number}" for number in rng.permutation(size)]


@pytest.mark.points(0.5)
def test_analogy_ranks(student, reference, rng):
    """analogy ranks by cosine, whatever the lengths of the vectors."""
    for vectors, words in random_tables(rng):
        for _ in range(4):
            question = vectors, words, *rng.choice(words, size=3, replace=False).tolist()
            assert_close(student.analogy(*question), reference.analogy(*question))
        for top_n in (1, 12, 40):
            assert_close(student.analogy(*question, top_n), reference.analogy(*question, top_n))


@pytest.mark.points(1)
def test_analogy_excludes_inputs(student, reference, rng):
    """analogy can leave out the three words that it was given."""
    for vectors, words in random_tables(rng):
        for a, b, c, top_n in [(0, 1, 2, 2), (3, 4, 1, len(words) - 3), (-1, 2, 3, 40), (4, 4, 4, 40)]:
            arguments = vectors, words, words[a], words[b], words[c], top_n, True
            assert_close(student.analogy(*arguments), reference.analogy(*arguments))


@pytest.mark.points(1)
def test_analogy_finds_planted_word(student, rng):
    """analogy finds the missing word where the neighbours of the first word will not do."""
    directions = np.linalg.qr(rng.normal(size=(9, 9)))[0]
    pairs = [(role, group) for role in range(4) for group in range(4, 7)]
    vectors = np.array([(directions[role] + directions[group]) * rng.uniform(0.2, 5) for role, group in pairs])
    words = [f"role{role}group{group}" for role, group in pairs]
    for role, other_role, group, other_group in [(0, 1, 4, 5), (3, 0, 6, 4), (2, 3, 5, 6)]:
        a, b, c = f"role{role}group{group}", f"role{other_role}group{group}", f"role{other_role}group{other_group}"
        assert_close(student.analogy(vectors, words, a, b, c, 1), [f"role{role}group{other_group}"])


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
