import numpy as np
import pytest
from next_word import next_word_probabilities

from autograder import assert_close, read_choice, read_number

CAPITALS = {("France", "is"): {"Lyon": 1, "Paris": 3}, ("Spain", "is"): {"Madrid": 2}}


@pytest.mark.public
@pytest.mark.points(0.25)
def test_counts_of_two_words(student):
    """Step 1: "a b" has one context, ("a",), which b follows once."""
    assert_close(student.count_continuations(["a", "b"], 1), {("a",): {"b": 1}})


@pytest.mark.public
@pytest.mark.points(0.25)
def test_counts_without_repeats(student):
    """Step 2: the window slides over "a b c d", with a context of one word and then of two."""
    assert_close(
        student.count_continuations(["a", "b", "c", "d"], 1), {("a",): {"b": 1}, ("b",): {"c": 1}, ("c",): {"d": 1}}
    )
    assert_close(student.count_continuations(["a", "b", "c", "d"], 2), {("a", "b"): {"c": 1}, ("b", "c"): {"d": 1}})


@pytest.mark.public
@pytest.mark.points(0.5)
def test_counts_of_a_short_text(student):
    """Step 3: in "a b a b a c", b follows a twice and c follows it once."""
    words = ["a", "b", "a", "b", "a", "c"]
    assert_close(student.count_continuations(words, 1), {("a",): {"b": 2, "c": 1}, ("b",): {"a": 2}})


@pytest.mark.public
@pytest.mark.points(1)
def test_probabilities_after_france_is(student):
    """Three times Paris and once Lyon give 0.75 and 0.25."""
    assert_close(student.next_word_probabilities(CAPITALS, ("France", "is")), {"Paris": 0.75, "Lyon": 0.25})


@pytest.mark.public
@pytest.mark.points(0.5)
def test_the_capital_of_france(student):
    """After "France is" comes "Paris", and after an unseen context None."""
    assert_close(student.predict(CAPITALS, ("France", "is")), "Paris")
    assert_close(student.predict(CAPITALS, ("Peru", "is")), None)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_tie(student):
    """Of two equally likely words, the one that sorts first wins."""
    assert_close(student.predict({("a",): {"up": 2, "down": 2, "west": 1, "back": 1}}, ("a",)), "down")


@pytest.mark.public
@pytest.mark.points(0.5)
def test_generate_stops_at_a_dead_end(student):
    """The model adds "Madrid" to "The capital of Spain is", and then has to stop."""
    prompt = ["The", "capital", "of", "Spain", "is"]
    assert_close(student.generate(CAPITALS, prompt, 2, 3, np.random.default_rng(0)), [*prompt, "Madrid"])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_generate_draws_both_words(student, rng):
    """A word with a count of 9 is drawn about nine times as often as one with a count of 1."""
    counts = {("up",): {"up": 9, "down": 1}, ("down",): {"up": 9, "down": 1}}
    words = student.generate(counts, ["up"], 1, 1000, rng)
    assert_close(np.mean([word == "up" for word in words]), 0.9, atol=0.06)


@pytest.mark.public
@pytest.mark.points(1)
def test_one_of_four_is_right(student):
    """One right prediction out of four is an accuracy of 0.25."""
    assert_close(student.accuracy(CAPITALS, ["France", "is", "Paris", "Spain", "is", "warm"], 2), 0.25)


def random_text(rng, length):
    return rng.choice(["tax", "Tax", "rent", "wage"], size=length, p=[0.4, 0.1, 0.3, 0.2]).tolist()


@pytest.mark.points(2)
@pytest.mark.parametrize("size", [1, 2, 4])
def test_counts(student, reference, rng, size):
    """Counts of random texts, long and short."""
    for length in (8, 60, size + 1, size, 0):
        words = random_text(rng, length)
        assert_close(student.count_continuations(words, size), reference.count_continuations(words, size))


@pytest.mark.points(2)
def test_probabilities(student, reference, rng):
    """Probabilities after seen and unseen contexts."""
    for length, size in [(10, 1), (60, 2)]:
        counts = reference.count_continuations(random_text(rng, length), size)
        for context in [*list(counts)[:6], ("tax", "haven")[-size:]]:
            expected = reference.next_word_probabilities(counts, context)
            assert_close(student.next_word_probabilities(counts, context), expected)


@pytest.mark.points(1)
def test_the_table_is_left_alone():
    """Working out probabilities leaves the counts as they were."""
    counts = {("up",): {"again": 4, "north": 1}}
    # An imported function is the student's too, and its changes to an argument come back.
    assert_close(next_word_probabilities(counts, ("up",)), {"again": 0.8, "north": 0.2})
    assert_close(counts, {("up",): {"again": 4, "north": 1}})


@pytest.mark.points(2)
def test_predictions(student, reference, rng):
    """Predictions, with ties and unseen contexts."""
    counts = reference.count_continuations(random_text(rng, 60), 1)
    counts["tied",] = {"rent": 3, "bond": 1, "debt": 3, "wage": 3}
    for context in [*counts, ("unseen",)]:
        assert_close(student.predict(counts, context), reference.predict(counts, context))


@pytest.mark.points(2)
@pytest.mark.parametrize("size", [1, 3])
def test_generate_without_choices(student, reference, rng, size):
    """Generating follows the latest words, and stops when it should."""
    words = [f"word{number}" for number in rng.permutation(12)]
    counts = reference.count_continuations(words, size)
    for n_words in (0, 4, 20):
        assert_close(student.generate(counts, words[:5], size, n_words, rng), words[: 5 + n_words])


@pytest.mark.points(2)
def test_generate_draws(student, rng):
    """Words are drawn with the model's probabilities, from the given generator."""
    counts = {("a",): {"b": 1, "a": 4}, ("b",): {"a": 1, "b": 4}}
    seed = int(rng.integers(2**32))
    words = student.generate(counts, ["a"], 1, 1200, np.random.default_rng(seed))
    assert_close(np.shape(words), (1201,))
    # Each step repeats its word with probability 0.8. The margin is six standard errors.
    assert_close(np.mean([first == second for first, second in zip(words, words[1:])]), 0.8, atol=0.07)
    first, again, other = (student.generate(counts, ["a"], 1, 80, np.random.default_rng(seed + i)) for i in (0, 0, 1))
    assert_close(again, first)
    assert list(other) != list(first), "Another generator should give another text."


@pytest.mark.points(2)
@pytest.mark.parametrize("size", [1, 2, 3])
def test_accuracy(student, reference, rng, size):
    """Accuracy on a text that is partly new."""
    for seen, new in [(5, 3), (40, 15)]:
        training = random_text(rng, seen)
        counts = reference.count_continuations(training, size)
        words = [*training, "haven", *random_text(rng, new)]
        assert_close(student.accuracy(counts, words, size), reference.accuracy(counts, words, size))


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
