import pytest

from autograder import assert_close, read_choice, read_number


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


def random_word(rng, length, letters="abc"):
    return "".join(rng.choice(list(letters), size=length))


def three_letters(rng):
    return rng.permutation(list("abcdefghijklmnopqrstuvwxyz"))[:3].tolist()


@pytest.mark.points(1.5)
def test_split_words(student, reference, rng):
    """Splitting texts with numbers, accents, marks and odd spacing."""
    parts = ["Caf\u00e9", "GDP_2020", "isn't", "3.75%", "(so-called)", "why?!", "\u20ac40", "a\tb\nc", " ", "..."]
    shuffled = rng.permutation(parts)
    short = [" ".join(shuffled[start : start + 3]) for start in (0, 3, 6)]
    for text in (*short, " ".join(shuffled), "ends in a word", " \n", ""):
        assert_close(student.split_words(text), reference.split_words(text))


@pytest.mark.points(2)
@pytest.mark.parametrize("sizes", [(1, 4), (9, 2), (50, 6)], ids=["small", "medium", "roomy"])
def test_vocabulary(student, reference, rng, sizes):
    """Vocabularies of random texts, with ties."""
    for length in (5, 40):
        tokens = ["zz", "Zz", "yy", *(random_word(rng, 2) for _ in range(length))]
        for size in sizes:
            assert_close(student.build_vocabulary(tokens, size), reference.build_vocabulary(tokens, size))
    assert_close(student.build_vocabulary([], 3), {"<unk>": 0})


@pytest.mark.points(1.5)
def test_encode(student, reference, rng):
    """Encoding with someone else's vocabulary."""
    vocabulary = {"aa": 0, **dict(zip(["ab", "<unk>", "cb", "AB"], (1 + rng.permutation(90)).tolist()))}
    for length in (2, 20):
        tokens = ["aa", "AB", "new", *(random_word(rng, 2) for _ in range(length))]
        assert_close(student.encode(tokens, vocabulary), reference.encode(tokens, vocabulary))


@pytest.mark.points(2)
def test_merge_pair(student, reference, rng):
    """Merging with repeats, overlaps and longer pieces."""
    a, b, c = letters = three_letters(rng)
    cases = [([b, b, b, b, b, a, b], (b, b)), ([c + a, b, a, b + c, c, a + b, a, b], (a, b)), ([], (a, b))]
    cases += [([a, b + c, a + b, c, c, a + b], (a + b, c)), (list(random_word(rng, 40, letters)), (c, a))]
    for pieces, pair in cases:
        assert_close(student.merge_pair(pieces, pair), reference.merge_pair(pieces, pair))


@pytest.mark.points(2)
def test_learn_merges(student, reference, rng):
    """Merges learned from random words."""
    for n_words, n_merges in [(3, 3), (15, 9)]:
        counts = {random_word(rng, rng.integers(2, 8)): int(rng.integers(1, 30)) for _ in range(n_words)}
        assert_close(student.learn_merges(counts, n_merges), reference.learn_merges(counts, n_merges))


@pytest.mark.points(1)
def test_learn_merges_at_the_edges(student, reference, rng):
    """Learning with ties and overlaps, and stopping in time."""
    counts = {"zy": 3, "ooo": 2, "mn": 3, "mb": 3, "q": int(rng.integers(9, 900))}
    for n_merges in (20, 0):
        assert_close(student.learn_merges(counts, n_merges), reference.learn_merges(counts, n_merges))


@pytest.mark.points(2)
def test_split_subwords(student, reference, rng):
    """New words are split by the merges, in their order."""
    a, b, c = letters = three_letters(rng)
    merges = [(b, c), (a, b), (b + c, a), (a, a), (a + b, a + b)]
    for word in (a + b + c, f"{a}{b}{c}{a}X{a}{b}{a}{b}", random_word(rng, 30, letters)):
        assert_close(student.split_subwords(word, merges), reference.split_subwords(word, merges))
    assert_close(student.split_subwords("cab", []), ["c", "a", "b"])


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
