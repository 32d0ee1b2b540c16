import numpy as np
import pytest
from positional_encoding import add_positions

from autograder import assert_close, read_choice, read_number

# Wide enough for work in 32-bit floats.
TOLERANCE = {"rtol": 1e-4, "atol": 2e-5}


@pytest.mark.public
@pytest.mark.points(1)
def test_frequencies_of_four_columns(student):
    """With d = 4 the frequencies are 1 and 0.01."""
    assert_close(student.frequencies(4), [1.0, 0.01])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_the_first_two_positions(student):
    """Position 0 is [0, 1, 0, 1], and position 1 is [0.841, 0.540, 0.010, 1.000]."""
    expected = [[0.0, 1.0, 0.0, 1.0], [0.8414710, 0.5403023, 0.0099998, 0.9999500]]
    assert_close(student.sinusoids(2, 4), expected, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_another_base(student):
    """Three positions with a base of 100."""
    assert_close(
        student.sinusoids(3, 4, 100.0),
        [[0.0, 1.0, 0.0, 1.0], [0.841471, 0.540302, 0.0998334, 0.995004], [0.909297, -0.416147, 0.1986693, 0.980067]],
        **TOLERANCE,
    )


@pytest.mark.public
@pytest.mark.points(0.5)
def test_one_word_twice(student):
    """The same word gets different vectors at positions 0 and 1."""
    assert_close(student.add_positions(np.ones((2, 2))), [[1.0, 2.0], [1.841471, 1.540302]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_later_start(student):
    """Words can start at position 3, and the embeddings are left as they were."""
    embeddings = np.array([[1.0, 2.0], [0.0, -1.0], [3.0, 0.5]])
    assert_close(
        student.add_positions(embeddings, 3),
        [[1.14112, 1.010008], [-0.756802, -1.653644], [2.041076, 0.783662]],
        **TOLERANCE,
    )
    add_positions(embeddings)
    assert_close(embeddings, [[1.0, 2.0], [0.0, -1.0], [3.0, 0.5]])


@pytest.mark.public
@pytest.mark.points(1)
def test_order_needs_positions(student):
    """Without positions, two words give the same vector in either order. With positions they do not."""
    forward, backward = np.array([[1.0, 0.0], [0.0, 1.0]]), np.array([[0.0, 1.0], [1.0, 0.0]])
    assert_close(student.sentence_vector(forward, False), [0.5, 0.5], **TOLERANCE)
    assert_close(student.sentence_vector(backward, False), [0.5, 0.5], **TOLERANCE)
    assert_close(student.sentence_vector(forward, True), [0.905821, 1.320984], **TOLERANCE)
    assert_close(student.sentence_vector(backward, True), [0.898248, 1.287976], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_one_step_in_two_columns(student):
    """With d = 2, a shift of one position is a turn of one radian."""
    assert_close(student.shift_matrix(1, 2), [[0.540302, -0.841471], [0.841471, 0.540302]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_three_steps_in_four_columns(student):
    """With d = 4, each pair of columns turns by its own angle."""
    assert_close(
        student.shift_matrix(3, 4),
        [
            [-0.989992, -0.14112, 0.0, 0.0],
            [0.14112, -0.989992, 0.0, 0.0],
            [0.0, 0.0, 0.99955, -0.0299955],
            [0.0, 0.0, 0.0299955, 0.99955],
        ],
        **TOLERANCE,
    )


@pytest.mark.points(2.25)
@pytest.mark.parametrize("d", [6, 10, 32])
def test_frequencies(student, reference, rng, d):
    """Frequencies for other sizes and bases."""
    base = round(rng.uniform(20, 900), 1)
    assert_close(student.frequencies(d, base), reference.frequencies(d, base))
    assert_close(student.frequencies(d), reference.frequencies(d))
    assert_close(student.frequencies(2, base), [1.0])


@pytest.mark.points(2.25)
@pytest.mark.parametrize("sizes", [(7, 10), (6, 6), (40, 8)], ids=["wide", "square", "long"])
def test_sinusoids(student, reference, rng, sizes):
    """Encodings for other sizes and bases."""
    base = round(rng.uniform(20, 900), 1)
    for arguments in [(3, 4, base), (*sizes, base), sizes]:
        assert_close(student.sinusoids(*arguments), reference.sinusoids(*arguments), **TOLERANCE)
    assert_close(student.sinusoids(1, 2), [[0.0, 1.0]], **TOLERANCE)


@pytest.mark.points(2)
def test_add_positions(student, reference, rng):
    """Positions are added, and the embeddings are left as they were."""
    small, embeddings = rng.normal(size=(3, 4)).round(1), rng.normal(size=(5, 8))
    assert_close(student.add_positions(small), reference.add_positions(small), **TOLERANCE)
    expected, before = reference.add_positions(embeddings), embeddings.copy()
    # An imported function is the student's too, and its changes to an argument come back.
    assert_close(add_positions(embeddings), expected, **TOLERANCE)
    assert_close(embeddings, before, **TOLERANCE)


@pytest.mark.points(1)
def test_add_later_positions(student, reference, rng):
    """Positions of words that continue a text."""
    embeddings, start = rng.normal(size=(3, 6)).round(1), int(rng.integers(4, 20))
    assert_close(student.add_positions(embeddings, start), reference.add_positions(embeddings, start), **TOLERANCE)


@pytest.mark.points(2.5)
@pytest.mark.parametrize("use_positions", [False, True])
def test_sentence_vector(student, reference, rng, use_positions):
    """Vectors of random sentences, in two orders."""
    sentence = rng.normal(size=(5, 6))
    for words in (rng.normal(size=(3, 4)).round(1), sentence, sentence[::-1].copy()):
        expected = reference.sentence_vector(words, use_positions)
        assert_close(student.sentence_vector(words, use_positions), expected, **TOLERANCE)


@pytest.mark.points(3)
@pytest.mark.parametrize("d", [4, 6, 12])
def test_shift_matrix(student, reference, rng, d):
    """Shifts forwards, backwards and by nothing."""
    for offset in (int(rng.integers(2, 20)), -int(rng.integers(2, 20)), 0):
        assert_close(student.shift_matrix(offset, d), reference.shift_matrix(offset, d), **TOLERANCE)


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
