import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors
from scipy.spatial.distance import cdist


@pytest.fixture
def reference(solution):
    return solution("embeddings")


TABLE = np.random.default_rng(0).normal(size=(20, 6)) * np.arange(1, 21)[:, None]
WORDS = [f"word{number}" for number in range(20)]


def test_look_up_matches_torch(reference):
    expected = torch.nn.functional.embedding(torch.tensor([19, 0, 4, 4]), torch.from_numpy(TABLE))
    np.testing.assert_array_equal(reference.look_up(TABLE, [19, 0, 4, 4]), expected)


def test_cosines_match_scipy(reference):
    expected = 1 - cdist(TABLE[:3], TABLE, "cosine")
    np.testing.assert_allclose(reference.similarity_matrix(TABLE[:3], TABLE), expected)
    assert reference.cosine_similarity(TABLE[1], TABLE[7]) == pytest.approx(expected[1, 7])


def test_neighbours_and_text_vectors_match_gensim(reference):
    vectors = KeyedVectors(6, dtype=np.float64)
    vectors.add_vectors(WORDS, TABLE)
    for word in WORDS:
        expected = [other for other, _ in vectors.most_similar(word, topn=5)]
        assert reference.nearest_neighbours(TABLE, WORDS, word, 5) == expected
    tokens = ["word3", "new", "word3", "word0"]
    expected = vectors.get_mean_vector(tokens, pre_normalize=False)
    np.testing.assert_allclose(reference.embed_text(TABLE, WORDS, tokens), expected)
