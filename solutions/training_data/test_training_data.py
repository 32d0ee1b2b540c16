import pytest

from autograder import assert_close, read_choice, read_number

ORIGINAL = "The bank raised its rate on Monday"
REWRITE = "The bank raised its rate on Tuesday"


@pytest.mark.public
@pytest.mark.points(0.5)
def test_good_and_bad_texts(student):
    """A sentence passes, and spam does not."""
    assert_close(student.quality_problems(ORIGINAL), [])
    assert_close(student.quality_problems("Buy now buy now BUY NOW"), ["repetitive"])
    assert_close(student.quality_problems("Page 1 / 20"), ["short", "symbols"])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_texts_at_a_limit(student):
    """A text that is exactly at a limit passes that rule."""
    assert_close(student.quality_problems("Rates rose again in May."), [])
    assert_close(student.quality_problems("up down flat up down flat"), [])
    assert_close(student.quality_problems("Q1, Q2 and Q3 grew by some 1 2 3"), [])


@pytest.mark.public
@pytest.mark.points(1)
def test_a_copy_in_capitals(student):
    """A copy in capitals is dropped, and the first stays as it was."""
    assert_close(student.drop_exact_duplicates([REWRITE, ORIGINAL, REWRITE.upper()]), [REWRITE, ORIGINAL])


@pytest.mark.public
@pytest.mark.points(1)
def test_shingles_of_four_words(student):
    """Four words have two shingles of three."""
    assert_close(student.shingles("The bank raised rates", 3), {"the bank raised", "bank raised rates"})


@pytest.mark.public
@pytest.mark.points(0.5)
def test_two_shared_of_five(student):
    """Sets that share two of their five items have a similarity of 0.4."""
    assert_close(student.jaccard({"a", "b", "c"}, {"b", "c", "d", "e"}), 0.4)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_two_empty_sets(student):
    """Two empty sets have a similarity of 0."""
    assert_close(student.jaccard(set(), set()), 0.0)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_monday_and_tuesday(student):
    """The handout's rewrite is dropped at a threshold of 0.5, and kept at 0.8."""
    assert_close(student.drop_near_duplicates([ORIGINAL, REWRITE], 3, 0.5), [ORIGINAL])
    assert_close(student.drop_near_duplicates([ORIGINAL, REWRITE], 3, 0.8), [ORIGINAL, REWRITE])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_chain_of_near_copies(student):
    """A document at the threshold is dropped, and is not compared with later ones."""
    assert_close(student.drop_near_duplicates(["a b c", "b c d", "c d e"], 1, 0.5), ["a b c", "c d e"])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_leaked_question(student):
    """Two of the three shingles of "Who raised its rate on" are in the training data."""
    assert_close(student.contamination("Who raised its rate on", [ORIGINAL], 3), 2 / 3)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_leak_in_two_documents(student):
    """Shingles may come from several documents, but none runs from one into the next."""
    assert_close(student.contamination("who raised the rate", ["guess who raised", "the rate fell"], 2), 0.666667)


def random_text(rng, length):
    return " ".join(rng.choice(["Tax", "tax", "rent", "wage", "debt,", "oil", "gold"], size=length))


def distinct_words(start, stop):
    return " ".join(f"Word{number}" for number in range(start, stop))


@pytest.mark.points(1.5)
def test_quality(student, reference, rng):
    """Quality of texts that break no rule, one rule or several."""
    number = rng.integers(1000)
    texts = [
        f"${number} ${number} ${number}",
        f"a{number} b2 (c) d, \u00e9\u00e9 \u00f1 \u00e0",
        f"{number} 20 30 up down",
        f"Go go\tGO\ngo gO x{number}",
        random_text(rng, 30),
    ]
    for text in [*texts, "", " \n"]:
        assert_close(student.quality_problems(text), reference.quality_problems(text))
    assert_close(student.quality_problems(distinct_words(0, 7), 8), ["short"])


@pytest.mark.points(1)
def test_quality_at_the_limits(student, reference, rng):
    """Quality of texts at and just past each limit."""
    start = rng.integers(900)
    symbols = [distinct_words(start, start + words) + " 1 2 3 4 5 6" for words in (14, 13)]
    repeats = [distinct_words(start, start + 10) + f" word{start}" * extra for extra in (10, 11)]
    for text in [distinct_words(start, start + 5), distinct_words(start, start + 4), *symbols, *repeats]:
        assert_close(student.quality_problems(text), reference.quality_problems(text))
    assert_close(student.quality_problems("two words", 2), [])


@pytest.mark.points(1.5)
def test_exact_duplicates(student, reference, rng):
    """Exact copies go, and all else stays in order."""
    for others in (2, 25):
        documents = [" Up  and\ndown", *(random_text(rng, 2) for _ in range(others)), "up and down", "down and up"]
        documents += ["up and down.", "upand down"]
        assert_close(student.drop_exact_duplicates(documents), reference.drop_exact_duplicates(documents))
    assert_close(student.drop_exact_duplicates([]), [])


@pytest.mark.points(2)
def test_shingles(student, reference, rng):
    """Shingles of long and short texts."""
    for length, size in [(6, 3), (20, 1), (20, 2), (12, 5), (4, 4), (2, 4), (0, 1)]:
        text = random_text(rng, length).replace(" ", " \n ", 1)
        assert_close(student.shingles(text, size), reference.shingles(text, size))


@pytest.mark.points(1.5)
def test_jaccard(student, reference, rng):
    """Similarity of overlapping, equal and empty sets."""
    small = [{f"item{number}" for number in rng.permutation(8)[:size]} for size in (4, 5)]
    a, b = ({f"item{number}" for number in rng.permutation(20)[:size]} for size in (9, 14))
    for pair in [small, (a, b), (b, a), (a, a), (a, set()), (set(), set())]:
        assert_close(student.jaccard(*pair), reference.jaccard(*pair))


@pytest.mark.points(1.5)
def test_near_duplicates(student, reference, rng):
    """Near copies among random documents."""
    originals = [random_text(rng, 14) for _ in range(5)]
    documents = rng.permutation(originals + [f"{text} {random_text(rng, 3)}" for text in originals]).tolist()
    for size, threshold in [(3, 0.55), (2, 0.33), (4, 0.95)]:
        expected = reference.drop_near_duplicates(documents, size, threshold)
        assert_close(student.drop_near_duplicates(documents, size, threshold), expected)


@pytest.mark.points(1)
def test_near_duplicates_at_the_edges(student, rng):
    """Near copies of dropped documents, at the threshold, and without shingles."""
    start = rng.integers(900)
    first, second, third = (distinct_words(start + shift, start + shift + 7) for shift in (0, 2, 4))
    documents = [first, "Hi", second, "Hi", third]
    assert_close(student.drop_near_duplicates(documents, 2, 0.5), [first, "Hi", "Hi", third])
    assert_close(student.drop_near_duplicates([], 2, 0.5), [])


@pytest.mark.points(2)
def test_contamination(student, reference, rng):
    """Contamination of questions that leaked in part, or not at all."""
    documents = [distinct_words(0, 5), distinct_words(5, 9), random_text(rng, 30)]
    for question in (distinct_words(1, 12), f"{documents[2]} new new new new new", "word1"):
        for size in (2, 3):
            expected = reference.contamination(question, documents, size)
            assert_close(student.contamination(question, documents, size), expected)
    assert_close(student.contamination("no documents here", [], 2), 0.0)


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
