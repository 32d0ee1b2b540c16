import numpy as np
import pytest
from scipy import stats
from tokenizers import pre_tokenizers


@pytest.fixture
def reference(solution):
    return solution("responsible_use")


def test_numbers_formatted_by_python_are_read_back(reference):
    numbers = (10 ** np.random.default_rng(0).uniform(-1, 9, size=60)).round(2).tolist()
    for layout in ("{:,.2f}", "{:.2f}%", "${:,}."):
        assert reference.extract_numbers(", ".join(map(layout.format, numbers))) == numbers


def test_support_matches_the_rows_that_the_sentences_were_made_from(reference):
    rng = np.random.default_rng(1)
    words = np.array(["wages", "rents", "grew", "fell", "debt", "output"])
    rows, years = rng.random((40, 6)) < 0.6, rng.integers(2020, 2022, size=40)
    rows[:, 0] = True
    texts = [f"The {' and '.join(words[row])} in {year}." for row, year in zip(rows, years)]
    expected = (rows @ rows[:3].T.astype(int)) / rows.sum(axis=1, keepdims=True) * (years[:, None] == years[:3])
    np.testing.assert_allclose([[reference.support(a, b) for b in texts[:3]] for a in texts], expected)
    assert reference.unsupported_claims(texts, texts[:3], 0.75) == np.array(texts)[expected.max(axis=1) < 0.75].tolist()


def test_a_swap_changes_just_the_paired_tokens_and_undoes_itself(reference):
    text, pairs = "He said: the woman's manager,  a man, thinks she (not he) won.", [("he", "she"), ("man", "woman")]
    table = {"He": "She", "he": "she", "she": "he", "man": "woman", "woman": "man"}
    split = pre_tokenizers.BertPreTokenizer().pre_tokenize_str
    swapped = reference.swap_words(text, pairs)
    assert [token for token, _ in split(swapped)] == [table.get(token, token) for token, _ in split(text)]
    assert reference.swap_words(swapped, pairs) == text


def test_the_gap_matches_a_paired_t_test(reference):
    original, swapped = np.random.default_rng(2).normal(size=(2, 9))
    gap, error = reference.paired_gap(original, swapped)
    assert error == pytest.approx(stats.sem(original - swapped))
    assert gap / error == pytest.approx(stats.ttest_rel(original, swapped).statistic)


@pytest.mark.parametrize("differences", [[1, 2, 3], [1, -1, 0, 2, 2], np.random.default_rng(3).normal(-0.5, size=12)])
def test_the_p_value_matches_an_exact_permutation_test(reference, differences):
    differences = np.array(differences, dtype=float)
    expected = stats.permutation_test((differences,), np.sum, permutation_type="samples", n_resamples=np.inf).pvalue
    assert reference.sign_flip_p_value(differences) == pytest.approx(expected)
