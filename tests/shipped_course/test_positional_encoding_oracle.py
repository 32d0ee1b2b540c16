import numpy as np
import pytest
import torch
from transformers.models.distilbert.modeling_distilbert import create_sinusoidal_embeddings


@pytest.fixture
def reference(solution):
    return solution("positional_encoding")


def distilbert_table(n, d):
    table = torch.empty(n, d)
    create_sinusoidal_embeddings(n, d, table)
    return table.double().numpy()


@pytest.mark.parametrize(("n", "d"), [(1, 2), (7, 10), (200, 64)])
def test_sinusoids_match_those_of_distilbert(reference, n, d):
    np.testing.assert_allclose(reference.sinusoids(n, d), distilbert_table(n, d), atol=1e-6)


def test_frequencies_fall_geometrically(reference):
    np.testing.assert_allclose(reference.frequencies(12, 500.0), np.geomspace(1, 1 / 500, 6, endpoint=False))


@pytest.mark.parametrize("offset", [-4, 0, 9])
def test_the_shift_matrix_moves_every_position(reference, offset):
    table = distilbert_table(60, 8)
    np.testing.assert_allclose(table[10:40] @ reference.shift_matrix(offset, 8), table[10 + offset :][:30], atol=1e-6)


@pytest.mark.parametrize("use_positions", [False, True])
def test_the_sentence_vector_matches_torch_and_sees_order_only_with_positions(reference, use_positions):
    embeddings = np.random.default_rng(0).normal(size=(5, 6))
    words = torch.from_numpy(embeddings + use_positions * distilbert_table(5, 6))[None]
    expected = torch.nn.functional.scaled_dot_product_attention(words, words, words)[0].mean(dim=0).numpy()
    np.testing.assert_allclose(reference.sentence_vector(embeddings, use_positions), expected, atol=1e-6)
    same_backwards = np.allclose(reference.sentence_vector(embeddings[::-1], use_positions), expected, atol=1e-5)
    assert same_backwards != use_positions
