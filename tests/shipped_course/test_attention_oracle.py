import numpy as np
import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention


@pytest.fixture
def reference(solution):
    return solution("attention")


def test_scores_match_a_double_loop(reference):
    rng = np.random.default_rng(0)
    queries, keys = rng.normal(size=(3, 7)), rng.normal(size=(5, 7))
    expected = [[sum(q * k for q, k in zip(query, key)) / 7**0.5 for key in keys] for query in queries]
    np.testing.assert_allclose(reference.attention_scores(queries, keys), expected)


@pytest.mark.parametrize("scale", [1, 1000])
@pytest.mark.parametrize(("n", "m", "causal"), [(3, 6, False), (5, 5, False), (5, 5, True), (1, 1, True)])
def test_weights_and_output_match_torch(reference, n, m, causal, scale):
    rng = np.random.default_rng(1)
    queries, keys, values = scale * rng.normal(size=(n, 4)), rng.normal(size=(m, 4)), rng.normal(size=(m, 7))

    def torch_attention(values):
        tensors = [torch.from_numpy(array)[None] for array in (queries, keys, values)]
        return scaled_dot_product_attention(*tensors, is_causal=causal)[0].numpy()

    output = reference.attention(queries, keys, values, causal)
    np.testing.assert_allclose(output, torch_attention(values), atol=1e-10)
    # With the identity as values, the output is the weights.
    weights = reference.attention_weights(queries, keys, causal)
    np.testing.assert_allclose(weights, torch_attention(np.eye(m)), atol=1e-10)


def test_the_lectures_example(reference):
    query, keys = np.array([[1.0, 0, 2]]), np.array([[0.9, 0.1, 1.8], [0.2, 0.3, 0.4]])
    assert reference.attention_scores(query, keys).round(2).tolist() == [[2.60, 0.58]]
    assert reference.attention_weights(query, keys).round(2).tolist() == [[0.88, 0.12]]
