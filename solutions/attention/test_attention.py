import numpy as np
import pytest

from autograder import assert_close, read_choice, read_number, tenths

# Wide enough for work in 32-bit floats, which is torch's default.
TOLERANCE = {"rtol": 1e-4, "atol": 1e-5}
LARGE_SCORE_TOLERANCE = {"rtol": 1e-3, "atol": 1e-5}

QUERY_OF_IT = np.array([[1.0, 0.0, 2.0]])
KEYS_OF_ANIMAL_AND_STREET = np.array([[0.9, 0.1, 1.8], [0.2, 0.3, 0.4]])


@pytest.mark.public
@pytest.mark.points(1)
def test_scores_of_it(student):
    """The word "it" scores 2.60 with "animal" and 0.58 with "street"."""
    scores = student.attention_scores(QUERY_OF_IT, KEYS_OF_ANIMAL_AND_STREET)
    assert_close(scores, [[2.598076, 0.577350]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_it_attends_to_animal(student):
    """The word "it" gives 0.88 to "animal" and 0.12 to "street"."""
    weights = student.attention_weights(QUERY_OF_IT, KEYS_OF_ANIMAL_AND_STREET)
    assert_close(weights, [[0.882956, 0.117044]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_equal_words_share_the_past(student):
    """With causal=True, three equal words spread their attention evenly over the words so far."""
    words = np.ones((3, 2))
    weights = student.attention_weights(words, words, True)
    assert_close(weights, [[1.0, 0.0, 0.0], [1 / 2, 1 / 2, 0.0], [1 / 3, 1 / 3, 1 / 3]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_scores_of_1001_and_1000(student):
    """Scores of 1001 and 1000 give weights of 0.73 and 0.27."""
    weights = student.attention_weights(np.array([[1.0]]), np.array([[1001.0], [1000.0]]))
    assert_close(weights, [[0.731059, 0.268941]], **LARGE_SCORE_TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_only_one_row_is_large(student):
    """Each of two queries gets its own weights over three keys, also if only one has large scores."""
    assert_close(
        student.attention_weights(np.array([[1000.0], [1.0]]), np.array([[2.0], [1.0], [0.0]])),
        [[1.0, 0.0, 0.0], [0.665241, 0.244728, 0.0900306]],
        **TOLERANCE,
    )


@pytest.mark.public
@pytest.mark.points(0.5)
def test_new_vector_of_it(student):
    """The new vector of "it" is mostly the value of "animal"."""
    values = np.array([[10.0, 1.0], [0.0, 5.0]])
    output = student.attention(QUERY_OF_IT, KEYS_OF_ANIMAL_AND_STREET, values)
    assert_close(output, [[8.829560, 1.468176]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_the_first_word_keeps_its_value(student):
    """With causal=True, the first of two words takes nothing from the second."""
    queries, keys = np.array([[1.0, 0.0, 2.0], [0.0, 1.0, 1.0]]), KEYS_OF_ANIMAL_AND_STREET
    assert_close(
        student.attention(queries, keys, np.array([[10.0, 1.0], [0.0, 5.0]]), True),
        [[10.0, 1.0], [6.66594, 2.333624]],
        **TOLERANCE,
    )


def with_score_offsets(rng, query_levels, key_levels):
    """Return queries and keys whose score [i, j] is a small number plus query_levels[i] * key_levels[j].

    Entries are quarters and d is 4, so that the scores are exact in 32-bit floats too.
    """
    queries = rng.integers(-6, 7, size=(len(query_levels), 4)) / 4
    keys = rng.integers(-6, 7, size=(len(key_levels), 4)) / 4
    queries[:, 0] = 2 * np.array(query_levels)
    keys[:, 0] = key_levels
    return queries, keys


@pytest.mark.points(4)
@pytest.mark.parametrize("sizes", [(2, 5, 7), (6, 6, 2)], ids=["rectangular", "square"])
def test_scores(student, reference, rng, sizes):
    """Scores of random queries and keys."""
    n, m, d = sizes
    queries, keys = tenths(rng, n, d), tenths(rng, m, d)
    assert_close(student.attention_scores(queries, keys), reference.attention_scores(queries, keys), **TOLERANCE)


@pytest.mark.points(1)
@pytest.mark.parametrize("sizes", [(2, 4, 3), (5, 5, 8)], ids=["rectangular", "square"])
def test_weights(student, reference, rng, sizes):
    """Weights of random queries and keys."""
    n, m, d = sizes
    queries, keys = tenths(rng, n, d), tenths(rng, m, d)
    assert_close(student.attention_weights(queries, keys), reference.attention_weights(queries, keys), **TOLERANCE)


@pytest.mark.points(1)
def test_causal_weights(student, reference, rng):
    """Causal weights go to a word itself and to the words before it."""
    queries, keys = tenths(rng, 4, 3), tenths(rng, 4, 3)
    # A score that is exactly zero must not be taken for a masked one.
    queries[2] = 0.0
    expected = reference.attention_weights(queries, keys, True)
    assert_close(student.attention_weights(queries, keys, True), expected, **TOLERANCE)


@pytest.mark.points(1)
def test_weights_of_large_scores(student, reference, rng):
    """Weights stay right when scores are large."""
    queries, keys = with_score_offsets(rng, [1000, 0, 1500], [1, 1, 0, 1, 1])
    expected = reference.attention_weights(queries, keys)
    assert_close(student.attention_weights(queries, keys), expected, **LARGE_SCORE_TOLERANCE)


@pytest.mark.points(1)
def test_causal_weights_of_large_scores(student, reference, rng):
    """Causal weights stay right when scores are large."""
    queries, keys = with_score_offsets(rng, [1000, 1000, 0, 1000, 1500], [0, 0, 1, 1, 1])
    expected = reference.attention_weights(queries, keys, True)
    assert_close(student.attention_weights(queries, keys, True), expected, **LARGE_SCORE_TOLERANCE)


@pytest.mark.points(2)
@pytest.mark.parametrize("sizes", [(2, 4, 3, 5), (5, 5, 3, 2)], ids=["rectangular", "square"])
def test_attention(student, reference, rng, sizes):
    """Attention on random sentences."""
    n, m, d, d_v = sizes
    queries, keys, values = tenths(rng, n, d), tenths(rng, m, d), tenths(rng, m, d_v)
    assert_close(student.attention(queries, keys, values), reference.attention(queries, keys, values), **TOLERANCE)


@pytest.mark.points(2)
def test_causal_attention(student, reference, rng):
    """Causal attention takes nothing from later words."""
    queries, keys, values = tenths(rng, 4, 3), tenths(rng, 4, 3), tenths(rng, 4, 2)
    expected = reference.attention(queries, keys, values, True)
    assert_close(student.attention(queries, keys, values, True), expected, **TOLERANCE)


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
