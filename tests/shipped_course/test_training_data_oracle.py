import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform


@pytest.fixture
def reference(solution):
    return solution("training_data")


def random_documents(count, longest, words=("a", "A", "b", "c")):
    rng = np.random.default_rng(0)
    return [" ".join(rng.choice(words, size=rng.integers(2, longest))) for _ in range(count)]


def bigram_table(documents):
    """One row for each document, and one column for each possible pair of words, found by searching the text."""
    bigrams = [f"{first} {second}" for first in "abc" for second in "abc"]
    return np.array(bigrams), np.array([[bigram in text.lower() for bigram in bigrams] for text in documents])


def test_quality_matches_rules_in_pandas(reference):
    for text in random_documents(150, 14, ["Tax", "tax", "a1", "12", "$", "oil", "up,"]):
        words = pd.Series(text.split()).str.lower()
        broken = [words.size < 5, (~words.str.contains("[a-z]")).mean() > 0.3, words.duplicated().mean() > 0.5]
        assert reference.quality_problems(text) == np.array(["short", "symbols", "repetitive"])[broken].tolist()


def test_exact_duplicates_match_pandas(reference):
    documents = pd.Series(random_documents(80, 5))
    assert (
        reference.drop_exact_duplicates(documents.tolist()) == documents[~documents.str.lower().duplicated()].tolist()
    )


def test_shingles_similarities_and_near_duplicates_match_scipy(reference):
    documents = random_documents(30, 10)
    bigrams, table = bigram_table(documents)
    similarity = 1 - squareform(pdist(table, "jaccard"))
    sets = [reference.shingles(text, 2) for text in documents]
    assert sets == [set(bigrams[row]) for row in table]
    np.testing.assert_allclose([[reference.jaccard(a, b) for b in sets] for a in sets], similarity)
    kept = np.ones(len(documents), dtype=bool)
    for i in range(len(documents)):
        if kept[i]:
            kept[i + 1 :] &= similarity[i, i + 1 :] < 0.45
    assert reference.drop_near_duplicates(documents, 2, 0.45) == np.array(documents)[kept].tolist()


def test_contamination_matches_a_search_of_the_text(reference):
    documents = random_documents(30, 8)
    _, table = bigram_table(documents)
    for question, row in zip(documents, table):
        assert reference.contamination(question, documents[:2], 2) == pytest.approx(table[:2].any(axis=0)[row].mean())
