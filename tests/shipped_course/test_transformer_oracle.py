"""Hold the transformer reference against torch's own layers."""

import math

import pytest
import torch
from torch import nn


@pytest.fixture
def transformer(solution):
    return solution("transformer")


def sinusoids(n_tokens, width):
    waves = [(wave, 10000 ** (-column / width)) for column in range(0, width, 2) for wave in (math.sin, math.cos)]
    return torch.tensor([[wave(t * rate) for wave, rate in waves] for t in range(n_tokens)], dtype=torch.float64)


def torch_layer(layer, n_heads):
    width, inner_width = layer["w_1"].shape
    block = nn.TransformerEncoderLayer(
        width, n_heads, inner_width, dropout=0, norm_first=True, dtype=layer["w_1"].dtype
    )
    # The attention's biases start at zero and the norms at the identity, as the assignment has them.
    block.self_attn.in_proj_weight.data = torch.cat([layer[name].T for name in ["w_q", "w_k", "w_v"]])
    block.self_attn.out_proj.weight.data = layer["w_o"].T
    block.linear1.weight.data, block.linear1.bias.data = layer["w_1"].T, layer["b_1"]
    block.linear2.weight.data, block.linear2.bias.data = layer["w_2"].T, layer["b_2"]
    return block


@torch.no_grad()
def torch_forward(token_ids, weights, n_heads):
    x = nn.functional.embedding(token_ids, weights["embedding"])
    x = x + sinusoids(*x.shape).to(x.dtype)
    mask = nn.Transformer.generate_square_subsequent_mask(len(x), dtype=x.dtype)
    for layer in weights["layers"]:
        x = torch_layer(layer, n_heads)(x, src_mask=mask)
    return (nn.functional.layer_norm(x, x.shape[1:]) @ weights["unembedding"]).softmax(dim=1)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize(("n_tokens", "n_layers", "n_heads"), [(1, 1, 1), (4, 0, 2), (5, 3, 3), (40, 2, 12)])
def test_forward_matches_torch(transformer, n_tokens, n_layers, n_heads, dtype):
    generator = torch.Generator().manual_seed(0)

    def draw(*shape):
        return 0.4 * torch.randn(shape, generator=generator, dtype=dtype)

    shapes = dict.fromkeys(["w_q", "w_k", "w_v", "w_o"], (12, 12))
    shapes.update(w_1=(12, 7), b_1=(7,), w_2=(7, 12), b_2=(12,))
    layers = [{name: draw(*shape) for name, shape in shapes.items()} for _ in range(n_layers)]
    weights = {"embedding": draw(19, 12), "layers": layers, "unembedding": draw(12, 19)}
    arguments = torch.randint(19, (n_tokens,), generator=generator), weights, n_heads
    torch.testing.assert_close(transformer.forward(*arguments), torch_forward(*arguments))


def test_the_handouts_model_matches_torch(transformer):
    arguments = torch.tensor([123, 456, 789]), transformer.small_model(), 2
    torch.testing.assert_close(transformer.forward(*arguments), torch_forward(*arguments))


def test_positions_use_the_usual_exponent(transformer):
    waves = transformer.embed(torch.tensor([0, 0]), torch.zeros(1, 4, dtype=torch.float64))
    assert waves[1].tolist() == pytest.approx([0.8414710, 0.5403023, 0.0099998, 0.9999500], abs=1e-7)
