import numpy as np
import pytest

from autograder import assert_close, read_choice, read_number, tenths

# Wide enough for work in 32-bit floats.
TOLERANCE = {"rtol": 1e-4, "atol": 1e-5}

WORDS = ["king", "bread", "queen"]
TABLE = np.array([[0.8, 0.3, 0.1, 0.5], [0.1, 0.0, 0.9, 0.1], [0.7, 0.4, 0.1, 0.6]])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_looking_up_queen_and_king(student):
    """The ids 2 and 0 give the vectors of "queen" and "king"."""
    assert_close(student.look_up(TABLE, [2, 0]), [[0.7, 0.4, 0.1, 0.6], [0.8, 0.3, 0.1, 0.5]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_ids_just_outside(student):
    """A table of three rows has the ids 0, 1 and 2, and others raise a ValueError."""
    assert_close(student.look_up(TABLE, [1]), [[0.1, 0.0, 0.9, 0.1]], **TOLERANCE)
    with pytest.raises(ValueError):
        student.look_up(TABLE, [0, 3])
    with pytest.raises(ValueError):
        student.look_up(TABLE, [-1, 2])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_king_and_queen(student):
    """The cosine of "king" and "queen" is 0.985."""
    assert_close(student.cosine_similarity(TABLE[0], TABLE[2]), 0.985185, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_cosine_with_zeros(student):
    """The cosine with a vector of zeros is 0."""
    assert_close(student.cosine_similarity(TABLE[0], np.zeros(4)), 0.0, **TOLERANCE)
    assert_close(student.cosine_similarity(np.zeros(4), TABLE[0]), 0.0, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_king_against_all(student):
    """The cosines of "king" with all three words are 1, 0.243 and 0.985."""
    assert_close(student.similarity_matrix(TABLE[:1], TABLE), [[1.0, 0.242698, 0.985185]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_neighbours_of_king(student):
    """The neighbours of "king" are "queen", then "bread"."""
    assert_close(student.nearest_neighbours(TABLE, WORDS, "king", 2), ["queen", "bread"])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_twins(student):
    """Two words with the same vector are each other's neighbours."""
    table, words = np.array([[1.0, 2.0], [2.0, -1.0], [1.0, 2.0]]), ["wage", "oil", "pay"]
    assert_close(student.nearest_neighbours(table, words, "wage", 1), ["pay"])
    assert_close(student.nearest_neighbours(table, words, "pay", 1), ["wage"])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_king_and_queen_as_a_text(student):
    """The text "king and queen" lies halfway between its two known words."""
    assert_close(student.embed_text(TABLE, WORDS, ["king", "and", "queen"]), [0.75, 0.35, 0.1, 0.55], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_text_without_known_words(student):
    """A text without a known word gives zeros."""
    assert_close(student.embed_text(TABLE, WORDS, ["and"]), [0.0, 0.0, 0.0, 0.0], **TOLERANCE)


def random_table(rng, size, dimension):
    """Rows differ much in length, so that a dot product or a distance ranks them unlike a cosine."""
    while True:
        table = tenths(rng, size, dimension) * rng.choice([0.1, 1, 10], size=(size, 1))
        units = table / np.linalg.norm(table, axis=1, keepdims=True)
        if np.diff(np.sort(units @ units.T)).min() > 1e-4:  # Tied neighbours may come in any order.
            return table, [f"word{number}" for number in rng.permutation(size)]


@pytest.mark.points(1.5)
def test_look_up(student, rng):
    """Looking up ids in any order, with repeats."""
    table = tenths(rng, 5, 3)
    for token_ids in ([4, 0, 3, 3, 1, 0], [2]):
        assert_close(student.look_up(table, token_ids), table[token_ids], **TOLERANCE)


@pytest.mark.points(1)
def test_ids_outside_the_table(student, rng):
    """Only ids outside the table raise ValueError."""
    table = tenths(rng, 3, 4)
    assert_close(student.look_up(table, [2, 0]), table[[2, 0]], **TOLERANCE)
    for token_ids in ([2, -1, 1], [1, 3, 0], [40]):
        with pytest.raises(ValueError):
            student.look_up(table, token_ids)


@pytest.mark.points(1.75)
def test_cosine(student, reference, rng):
    """Cosines of random vectors."""
    for a, b in (tenths(rng, 2, 3), rng.normal(size=(2, 7))):
        for other in (b, -b, 3 * a):
            assert_close(student.cosine_similarity(a, other), reference.cosine_similarity(a, other), **TOLERANCE)


@pytest.mark.points(1)
def test_cosine_of_short_vectors(student, rng):
    """Cosines of short vectors and of zeros."""
    a = rng.normal(size=5)
    assert_close(student.cosine_similarity(a / 1000, -a / 100), -1.0, atol=1e-3)
    assert_close(student.cosine_similarity(a, np.zeros(5)), 0.0)
    assert_close(student.cosine_similarity(np.zeros(5), a), 0.0)


@pytest.mark.points(2.25)
@pytest.mark.parametrize("case", ["rectangular", "square", "zeros"])
def test_similarity_matrix(student, reference, rng, case):
    """All cosines between two sets of vectors."""
    left, right = tenths(rng, 4 if case == "square" else 2, 3), tenths(rng, 4, 3)
    if case == "zeros":
        left[1] = right[2] = 0
    assert_close(student.similarity_matrix(left, right), reference.similarity_matrix(left, right), **TOLERANCE)


@pytest.mark.points(2)
def test_neighbours(student, reference, rng):
    """Neighbours in a random table."""
    for table, words in (random_table(rng, 5, 2), random_table(rng, 12, 5)):
        for word, top_n in [(words[3], len(words) // 2), (words[0], 1), (words[-1], 30)]:
            expected = reference.nearest_neighbours(table, words, word, top_n)
            assert_close(student.nearest_neighbours(table, words, word, top_n), expected)


@pytest.mark.points(1)
def test_a_synonym_is_a_neighbour(student, rng):
    """A word is not its own neighbour, but its twin is."""
    table, words = random_table(rng, 7, 2)
    table[5] = table[2]
    assert_close(student.nearest_neighbours(table, words, words[5], 1), [words[2]])
    assert_close(student.nearest_neighbours(table, words, words[2], 1), [words[5]])


@pytest.mark.points(1.5)
def test_embed_text(student, reference, rng):
    """Vectors of texts with repeated words."""
    table, words = random_table(rng, 6, 3)
    for tokens in ([words[i] for i in (0, 4, 4, 2, 5)], [words[0]]):
        assert_close(student.embed_text(table, words, tokens), reference.embed_text(table, words, tokens), **TOLERANCE)


@pytest.mark.points(1)
def test_embed_unknown_words(student, reference, rng):
    """Vectors of texts with few known words, or none."""
    table, words = random_table(rng, 6, 3)
    for tokens in (["new", words[3], "odd", words[1]], ["new"], []):
        assert_close(student.embed_text(table, words, tokens), reference.embed_text(table, words, tokens), **TOLERANCE)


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
