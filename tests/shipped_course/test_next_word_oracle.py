import numpy as np
import pytest
from scipy.stats import chisquare
from scipy.stats.contingency import crosstab


@pytest.fixture
def reference(solution):
    return solution("next_word")


WORDS = np.random.default_rng(0).choice(list("abcd"), size=400, p=[0.4, 0.3, 0.2, 0.1]).tolist()


@pytest.mark.parametrize("size", [1, 2, 3])
def test_the_model_matches_a_scipy_cross_table(reference, size):
    windows = np.lib.stride_tricks.sliding_window_view(np.array(WORDS), size + 1)
    (contexts, followers), table = crosstab(["".join(row[:-1]) for row in windows], windows[:, -1])
    counts = reference.count_continuations(WORDS, size)
    assert len(counts) == len(contexts)
    for context, row in zip(map(tuple, contexts), table):
        seen = {word: count for word, count in zip(followers, row) if count}
        assert counts[context] == seen
        assert reference.next_word_probabilities(counts, context) == {w: n / row.sum() for w, n in seen.items()}
        assert reference.predict(counts, context) == followers[row.argmax()]
    assert reference.accuracy(counts, WORDS, size) == pytest.approx(table.max(axis=1).sum() / table.sum())


def test_generated_text_has_the_transitions_of_the_table(reference):
    counts = {("a",): {"a": 1, "b": 3}, ("b",): {"a": 3, "b": 2}}
    words = reference.generate(counts, ["a"], 1, 4000, np.random.default_rng(1))
    for row, shares in zip(crosstab(words[:-1], words[1:]).count, [[0.25, 0.75], [0.6, 0.4]]):
        assert chisquare(row, row.sum() * np.array(shares)).pvalue > 0.001
