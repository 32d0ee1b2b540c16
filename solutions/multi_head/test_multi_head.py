import numpy as np
import pytest

from autograder import assert_close, read_choice, read_number, tenths

# Wide enough for work in 32-bit floats, which is torch's default.
TOLERANCE = {"rtol": 1e-4, "atol": 1e-5}

# All scores are 0, so each word takes the plain mean of the values that it sees.
TWO_WORDS = np.array([[2.0, 4.0], [6.0, 0.0]])
EVEN_PARAMS = {"w_q": np.zeros((2, 2)), "w_k": np.eye(2), "w_v": np.eye(2), "w_o": np.array([[1.0, 2.0], [0.0, 10.0]])}


@pytest.mark.public
@pytest.mark.points(1)
def test_split_in_two(student):
    """Four columns split into two heads of two adjacent columns."""
    x = np.array([[1.0, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]])
    assert_close(student.split_heads(x, 2), [[[1, 2], [5, 6], [9, 10]], [[3, 4], [7, 8], [11, 12]]])


@pytest.mark.public
@pytest.mark.points(1)
def test_join_two(student):
    """Two heads are joined side by side."""
    heads = np.array([[[1.0, 2], [5, 6], [9, 10]], [[3, 4], [7, 8], [11, 12]]])
    assert_close(student.join_heads(heads), [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_sat_looks_two_ways(student):
    """The word "sat" gives 0.7 to "cat" in one head, and 0.6 to "mat" in the other."""
    queries, keys = np.zeros((2, 1, 3)), np.zeros((2, 6, 3))
    queries[:, 0, 0] = 1.7320508
    keys[:, :, 0] = np.log([[1, 14, 1, 1, 1, 2], [1, 1, 1, 12, 1, 24]])
    expected = [[[0.05, 0.7, 0.05, 0.05, 0.05, 0.1]], [[0.025, 0.025, 0.025, 0.3, 0.025, 0.6]]]
    assert_close(student.head_weights(queries, keys), expected, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_one_large_head(student):
    """Causal weights of two heads, of which one has large scores."""
    assert_close(
        student.head_weights(
            np.array([[[1.0], [2.0]], [[1000.0], [1000.0]]]), np.array([[[1.0], [0.0]], [[1.0], [2.0]]]), True
        ),
        [[[1.0, 0.0], [0.880797, 0.1192029]], [[1.0, 0.0], [0.0, 1.0]]],
        **TOLERANCE,
    )


@pytest.mark.public
@pytest.mark.points(0.5)
def test_even_attention(student):
    """Two heads that attend evenly, without and with the causal mask."""
    assert_close(student.multi_head_attention(TWO_WORDS, EVEN_PARAMS, 2), [[4, 28], [4, 28]], **TOLERANCE)
    assert_close(student.multi_head_attention(TWO_WORDS, EVEN_PARAMS, 2, True), [[2, 44], [4, 28]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_uneven_attention(student):
    """Two heads that attend differently, over three words."""
    x, params = (
        np.array([[1.0, 0.0], [0.5, 2.0], [-1.0, 1.0]]),
        {**EVEN_PARAMS, "w_q": np.array([[1.0, 0.5], [0.0, -1.0]])},
    )
    assert_close(
        student.multi_head_attention(x, params, 2),
        [[0.670505, 14.542577], [0.475861, 2.896691], [-0.554375, 1.426405]],
        **TOLERANCE,
    )


@pytest.mark.public
@pytest.mark.points(0.5)
def test_parts_of_even_attention(student):
    """The result [4, 28] is [4, 8] from one head plus [0, 20] from the other."""
    expected = [[[4, 8], [4, 8]], [[0, 20], [0, 20]]]
    assert_close(student.head_contributions(TWO_WORDS, EVEN_PARAMS, 2), expected, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_parts_of_wider_heads(student):
    """The parts of two heads that are two columns wide."""
    x = np.array([[1.0, 2.0, 3.0, 4.0]])
    params = {"w_q": np.eye(4), "w_k": np.eye(4), "w_v": np.eye(4), "w_o": np.arange(16.0).reshape(4, 4)}
    assert_close(
        student.head_contributions(x, params, 2), [[[8.0, 11.0, 14.0, 17.0]], [[72.0, 79.0, 86.0, 93.0]]], **TOLERANCE
    )


def random_sentence(rng, n, d):
    params = {name: rng.normal(scale=d**-0.5, size=(d, d)).round(1) for name in ("w_q", "w_k", "w_v", "w_o")}
    return tenths(rng, n, d), params


def small_then_large(rng, n, d, n_heads, *causal):
    return [(*random_sentence(rng, 2, 4), min(n_heads, 2), *causal), (*random_sentence(rng, n, d), n_heads, *causal)]


@pytest.mark.points(1.5)
def test_split(student, reference, rng):
    """Random vectors split into few heads or many."""
    for n, d, n_heads in [(3, 4, 2), (5, 12, 3), (5, 12, 1), (5, 12, 12)]:
        x = tenths(rng, n, d)
        assert_close(student.split_heads(x, n_heads), reference.split_heads(x, n_heads), **TOLERANCE)


@pytest.mark.points(0.5)
def test_uneven_split(student, reference, rng):
    """Only heads that do not divide the columns raise a ValueError."""
    x = tenths(rng, 2, 10)
    assert_close(student.split_heads(x, 5), reference.split_heads(x, 5), **TOLERANCE)
    with pytest.raises(ValueError):
        student.split_heads(x, 4)


@pytest.mark.points(1.5)
def test_join(student, reference, rng):
    """Random heads are joined."""
    for shape in [(2, 3, 2), (3, 5, 4), (1, 6, 2), (4, 1, 3)]:
        heads = tenths(rng, *shape)
        assert_close(student.join_heads(heads), reference.join_heads(heads), **TOLERANCE)


@pytest.mark.points(2)
@pytest.mark.parametrize("sizes", [(3, 4, 6, 5), (4, 4, 4, 4)], ids=["oblong", "square"])
def test_weights(student, reference, rng, sizes):
    """Weights of random heads."""
    for heads, n, m, size in [(2, 2, 2, 3), sizes]:
        queries, keys = tenths(rng, heads, n, size), tenths(rng, heads, m, size)
        assert_close(student.head_weights(queries, keys), reference.head_weights(queries, keys), **TOLERANCE)


@pytest.mark.points(1)
def test_causal_weights(student, reference, rng):
    """No head looks ahead when it is causal."""
    for queries, keys in (tenths(rng, 2, 2, 3, 2), rng.normal(size=(2, 2, 5, 3))):
        # A score that is exactly zero must not be taken for a masked one.
        queries[1, -2] = 0.0
        expected = reference.head_weights(queries, keys, True)
        assert_close(student.head_weights(queries, keys, True), expected, **TOLERANCE)


@pytest.mark.points(1)
def test_large_scores(student, reference, rng):
    """Weights stay right when scores are large."""
    # Quarters and a head size of 4 keep the scores exact in 32-bit floats too.
    queries, keys = rng.integers(-6, 7, size=(2, 2, 5, 4)) / 4
    queries[:, :, 0] = [[2000, 2000, 0, 3000, 2000], [0, 0, 2000, 0, 0]]
    keys[:, :, 0] = [0, 0, 1, 1, 1]
    for causal in (False, True):
        expected = reference.head_weights(queries, keys, causal)
        assert_close(student.head_weights(queries, keys, causal), expected, rtol=1e-3, atol=1e-5)


@pytest.mark.points(3)
@pytest.mark.parametrize("options", [(3,), (1,), (2, True), (12, True)], ids=["several", "one", "causal", "narrow"])
def test_attention(student, reference, rng, options):
    """Multi-head attention on random sentences."""
    for arguments in small_then_large(rng, 5, 12, *options):
        assert_close(student.multi_head_attention(*arguments), reference.multi_head_attention(*arguments), **TOLERANCE)


@pytest.mark.points(2.5)
@pytest.mark.parametrize("options", [(2,), (5, True)], ids=["open", "causal"])
def test_contributions(student, reference, rng, options):
    """Each head's part of the result, on random sentences."""
    for arguments in small_then_large(rng, 7, 10, *options):
        assert_close(student.head_contributions(*arguments), reference.head_contributions(*arguments), **TOLERANCE)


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
