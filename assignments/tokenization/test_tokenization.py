"""The public checks. Run them with: python -m pytest"""

import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number


@pytest.mark.public
@pytest.mark.points(0.5)
def test_words_and_marks(student):
    """The text "I love R programming!" has four words and one mark."""
    assert_close(student.split_words("I love R programming!"), ["I", "love", "R", "programming", "!"])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_marks_side_by_side(student):
    """Each mark is a token by itself."""
    assert_close(student.split_words("(up 2.5%)!"), ["(", "up", "2", ".", "5", "%", ")", "!"])


@pytest.mark.public
@pytest.mark.points(1)
def test_a_vocabulary_of_three(student):
    """A vocabulary of three has room for <unk> and two words."""
    assert_close(student.build_vocabulary(["love", "R", "I", "R"], 3), {"<unk>": 0, "R": 1, "I": 2})


@pytest.mark.public
@pytest.mark.points(0.5)
def test_the_ids_of_the_lecture(student):
    """The lecture's sentence becomes 245, 1342, 876, 3421, and "Python" is unknown."""
    vocabulary = {"<unk>": 0, "I": 245, "R": 876, "love": 1342, "programming": 3421}
    assert_close(student.encode(["I", "love", "R", "programming"], vocabulary), [245, 1342, 876, 3421])
    assert_close(student.encode(["I", "love", "Python"], vocabulary), [245, 1342, 0])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_another_id_for_unknown(student):
    """The id of <unk> need not be 0."""
    assert_close(student.encode(["tax", "rent"], {"tax": 0, "<unk>": 7}), [0, 7])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_merging_in_banana(student):
    """Merging a and n in "banana" gives b, an, an, a."""
    assert_close(student.merge_pair(list("banana"), ("a", "n")), ["b", "an", "an", "a"])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_only_whole_pieces_merge(student):
    """Only whole pieces match, and each is used once."""
    assert_close(student.merge_pair(["ba", "n", "a", "n", "a", "nd"], ("a", "n")), ["ba", "n", "an", "a", "nd"])
    assert_close(student.merge_pair(["a", "a", "a"], ("a", "a")), ["aa", "a"])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_the_merges_of_the_handout(student):
    """The handout's words give the merges a+x, t+ax and e+s."""
    merges = student.learn_merges({"tax": 5, "taxes": 2, "rates": 3, "max": 1}, 3)
    assert_close(merges, [("a", "x"), ("t", "ax"), ("e", "s")])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_tie_and_an_early_stop(student):
    """A tie goes to the pair that sorts first, and learning stops when nothing is left to merge."""
    assert_close(student.learn_merges({"up": 2, "go": 2}, 5), [("g", "o"), ("u", "p")])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_new_word(student):
    """The new word "faxes" becomes f, ax, es."""
    assert_close(student.split_subwords("faxes", [("a", "x"), ("t", "ax"), ("e", "s")]), ["f", "ax", "es"])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_merges_build_on_each_other(student):
    """A merge can use the piece that an earlier one made."""
    assert_close(student.split_subwords("taxes", [("a", "x"), ("t", "ax"), ("e", "s")]), ["tax", "es"])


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
