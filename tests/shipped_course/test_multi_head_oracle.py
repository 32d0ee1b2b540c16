import numpy as np
import pytest
import torch


@pytest.fixture
def reference(solution):
    return solution("multi_head")


@pytest.fixture
def sentence():
    rng = np.random.default_rng(0)
    return rng.normal(size=(5, 12)), {name: rng.normal(size=(12, 12)) / 3 for name in ("w_q", "w_k", "w_v", "w_o")}


def torch_attention(x, params, n_heads, causal):
    module = torch.nn.MultiheadAttention(x.shape[1], n_heads, bias=False, dtype=torch.float64).requires_grad_(False)
    module.in_proj_weight.copy_(torch.tensor(np.vstack([params[name].T for name in ("w_q", "w_k", "w_v")])))
    module.out_proj.weight.copy_(torch.tensor(params["w_o"].T))
    mask = torch.ones(len(x), len(x), dtype=torch.bool).triu(1) if causal else None
    return module(*[torch.tensor(x)] * 3, attn_mask=mask, average_attn_weights=False)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize(("n_heads", "scale"), [(1, 1), (3, 1), (12, 1), (3, 100)])
def test_output_and_weights_match_torch(reference, sentence, n_heads, scale, causal):
    x, params = scale * sentence[0], sentence[1]
    output, weights = torch_attention(x, params, n_heads, causal)
    np.testing.assert_allclose(reference.multi_head_attention(x, params, n_heads, causal), output, atol=1e-9)
    queries, keys = (reference.split_heads(x @ params[name], n_heads) for name in ("w_q", "w_k"))
    np.testing.assert_allclose(reference.head_weights(queries, keys, causal), weights, atol=1e-9)


def test_a_contribution_is_torchs_output_with_the_other_heads_values_at_zero(reference, sentence):
    x, params = sentence
    expected = [
        torch_attention(x, {**params, "w_v": params["w_v"] * (np.arange(12) // 4 == head)}, 3, True)[0].numpy()
        for head in range(3)
    ]
    np.testing.assert_allclose(reference.head_contributions(x, params, 3, True), expected, atol=1e-9)


def test_the_example_has_the_lectures_weights(reference):
    sat = torch_attention(*reference.cat_example(), 2, False)[1][:, 2]
    np.testing.assert_allclose([sat[0, 1], sat[0, 5], sat[1, 5], sat[1, 3]], [0.7, 0.1, 0.6, 0.3])
