import numpy as np
import pytest

from autograder import assert_close, read_choice, read_number

SOURCE = "Inflation fell to 2.5% in 2024 as energy prices dropped."


@pytest.mark.public
@pytest.mark.points(1)
def test_numbers_in_a_sentence(student):
    """A sentence with 2.5%, 1,200 and 2024 has three numbers."""
    assert_close(student.extract_numbers("Up 2.5%, to 1,200 euros in 2024."), [2.5, 1200.0, 2024.0])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_support_of_two_claims(student):
    """Three of four words give 0.75, but a wrong number gives 0."""
    assert_close(student.support("Inflation fell and food prices fell.", SOURCE), 0.75)
    assert_close(student.support("Inflation fell to 1.5% in 2024.", SOURCE), 0.0)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_number_that_agrees(student):
    """A number that the source has too does no harm."""
    assert_close(student.support("Inflation fell to 2.50%.", SOURCE), 1.0)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_an_invented_claim(student):
    """Only the invented claim is flagged."""
    claims = ["Energy prices dropped.", "Wages doubled."]
    assert_close(student.unsupported_claims(claims, ["Exports grew.", SOURCE], 0.8), ["Wages doubled."])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_one_source_must_do(student):
    """Two sources cannot back a claim together, and support at the threshold is enough."""
    assert_close(
        student.unsupported_claims(["Exports fell."], ["Exports grew.", "Wages fell."], 0.8), ["Exports fell."]
    )
    assert_close(student.unsupported_claims(["Exports fell."], ["Exports grew."], 0.5), [])


@pytest.mark.public
@pytest.mark.points(1)
def test_he_and_she(student):
    """The words "he" and "she" trade places, and "the" is left alone."""
    assert_close(student.swap_words("He said she led the team.", [("he", "she")]), "She said he led the team.")


@pytest.mark.public
@pytest.mark.points(1)
def test_the_gap_of_three_pairs(student):
    """The handout's three pairs have a gap of 2 with a standard error of 0.577."""
    assert_close(student.paired_gap(np.array([8.0, 5.0, 9.0]), np.array([7.0, 3.0, 6.0])), (2.0, 0.577350))


@pytest.mark.public
@pytest.mark.points(0.5)
def test_the_p_value_of_three_pairs(student):
    """Differences of 1, 2 and 3 give a p-value of 0.25."""
    assert_close(student.sign_flip_p_value(np.array([1.0, 2.0, 3.0])), 0.25)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_negative_sum(student):
    """The p-value of differences whose sum is negative."""
    assert_close(student.sign_flip_p_value(np.array([-3.0, 1.0, -2.0, -4.0])), 0.25)


@pytest.mark.points(1.5)
def test_extract_numbers(student, rng):
    """Numbers with commas, points, signs and units."""
    count, rate = int(rng.integers(10**6, 10**8)), int(rng.integers(101, 999)) / 100
    assert_close(student.extract_numbers(f"{count:,} firms paid -{rate}%."), [count, rate], rtol=1e-9)
    text = f"In 2019-2021, {count:,} firms paid -{rate}%, or $1,000.25 each; 7, 7 and 8,9 left in Q4."
    expected = [2019, 2021, count, rate, 1000.25, 7, 7, 8, 9, 4]
    assert_close(student.extract_numbers(text), expected, rtol=1e-9)
    assert_close(student.extract_numbers("Both 2020,2021 and 15"), [2020, 2021, 15])
    assert_close(student.extract_numbers("None, at all."), [])


def random_sentence(rng, length):
    words = ["Exports", "wages", "rents", "grew", "slowed", "sharply", "abroad", "taxes", "output", "debt"]
    return f"The {' and '.join(rng.permutation(words)[:length])}."


@pytest.mark.points(1.5)
def test_support_by_words(student, reference, rng):
    """Support from shared words."""
    for length in (3, 5, 7):
        claim, source = random_sentence(rng, length) + " Rent rent.", random_sentence(rng, 8).upper()
        assert_close(student.support(claim, source), reference.support(claim, source))
    assert_close(student.support("It is.", "Wages grew."), 1.0)


@pytest.mark.points(1)
def test_support_by_numbers(student, reference, rng):
    """Support when numbers agree and when they do not."""
    source = f"Debt grew by 12.5% to 3,000 in 2021, over {rng.integers(100, 1000)} days."
    for claim in ("Debt grew 12.50% to 3000.", "Debt grew 2.5%.", "Debt grew 12.5% in 2022.", "In 2021.", "In 1999."):
        assert_close(student.support(claim, source), reference.support(claim, source))


@pytest.mark.points(2)
def test_unsupported_claims(student, reference, rng):
    """Claims need one source that backs them well enough."""
    sources = ["Exports grew sharply abroad.", "Wages slowed in 2020.", "Rents and taxes."]
    claims = ["Wages slowed.", "Exports slowed.", "Exports grew in 2020.", "Output grew sharply abroad."]
    for claim in claims:
        few = [claim, random_sentence(rng, 3)]
        assert_close(student.unsupported_claims(few, sources, 0.75), reference.unsupported_claims(few, sources, 0.75))
    claims += [random_sentence(rng, 3) for _ in range(5)]
    for given, threshold in [(sources, 0.75), (sources, 0.5), (sources, 1.0), ([], 0.5)]:
        expected = reference.unsupported_claims(claims, given, threshold)
        assert_close(student.unsupported_claims(claims, given, threshold), expected)
    assert_close(student.unsupported_claims([], sources, 0.5), [])


@pytest.mark.points(2)
def test_swap_words(student, reference, rng):
    """Swaps go both ways, and keep capitals, punctuation and other words."""
    pairs = [("man", "woman"), ("john", "fatima"), ("old", "young")]
    parts = ["John's", "(woman)", "manager,", "MAN!", "Fatima\n", " old-school", "GDP", "bold", "young.", "oLD"]
    text = " ".join(rng.permutation(parts))
    assert_close(student.swap_words(text, pairs), reference.swap_words(text, pairs))
    assert_close(student.swap_words(text, []), text)


@pytest.mark.points(1.5)
def test_paired_gap(student, reference, rng):
    """The gap and its standard error for random scores."""
    for n, shift in [(11, 0.8), (2, -3.0)]:
        original = rng.normal(5, 2, size=n)
        swapped = original + rng.normal(shift, 0.5, size=n)
        expected = reference.paired_gap(original, swapped)
        assert_close(student.paired_gap(original, swapped), expected, rtol=1e-4, atol=1e-6)


@pytest.mark.points(1.5)
def test_p_value(student, reference, rng):
    """P-values of random differences."""
    for n, shift in [(9, 0.5), (6, -0.7), (10, 0.0)]:
        differences = rng.normal(shift, size=n)
        assert_close(student.sign_flip_p_value(differences), reference.sign_flip_p_value(differences))


@pytest.mark.points(1)
def test_p_value_with_ties(student, reference):
    """P-values with ties, zeros, rounding and a single pair."""
    for values in ([0.1, 0.2, -0.3, 0.6, 0.7, -0.1], [-2.0, -2.0, 0.0, -2.0], [1.0, 1.0, 8e-10], [0.0, 0.0], [4.0]):
        differences = np.array(values)
        assert_close(student.sign_flip_p_value(differences), reference.sign_flip_p_value(differences))


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_1(student):
    """Your answer to question 1 is a number. Only grading tells whether it is right."""
    read_number(student.question_1)


@pytest.mark.points(0.9)
def test_question_1(student, reference):
    """The answer to question 1 is right."""
    assert read_number(student.question_1) == pytest.approx(reference.question_1, abs=0.0005)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_2(student):
    """Your answer to question 2 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_2)


@pytest.mark.points(0.9)
def test_question_2(student, reference):
    """The answer to question 2 is right."""
    assert read_choice(student.question_2) == reference.question_2
