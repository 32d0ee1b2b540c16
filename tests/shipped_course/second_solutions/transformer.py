import functools
import math

import torch


def embed(token_ids, embedding):
    d = embedding.shape[1]
    waves = [
        [wave(t * 10000 ** (-pair / d)) for pair in range(0, d, 2) for wave in (math.sin, math.cos)]
        for t in range(len(token_ids))
    ]
    return embedding.index_select(0, token_ids) + embedding.new_tensor(waves)


def layer_norm(x):
    variance, mean = torch.var_mean(x, 1, correction=0, keepdim=True)
    return (x - mean) * torch.rsqrt(variance + 1e-5)


def self_attention(x, layer, n_heads):
    """One token at a time, so that no mask is needed."""
    q, k, v = ((x @ layer[name]).view(len(x), n_heads, -1) for name in ("w_q", "w_k", "w_v"))
    rows = []
    for t in range(len(x)):
        shares = (torch.einsum("hd,shd->sh", q[t], k[: t + 1]) / math.sqrt(q.shape[2])).softmax(0)
        rows.append(torch.einsum("sh,shd->hd", shares, v[: t + 1]).flatten())
    return torch.stack(rows) @ layer["w_o"]


def feed_forward(x, layer):
    return torch.addmm(layer["b_2"], torch.addmm(layer["b_1"], x, layer["w_1"]).clamp(min=0), layer["w_2"])


def transformer_layer(x, layer, n_heads):
    middle = x + self_attention(layer_norm(x), layer, n_heads)
    return middle + feed_forward(layer_norm(middle), layer)


def next_word_probabilities(x, unembedding):
    return (layer_norm(x) @ unembedding).log_softmax(1).exp()


def forward(token_ids, weights, n_heads):
    start = embed(token_ids, weights["embedding"])
    last = functools.reduce(lambda x, layer: transformer_layer(x, layer, n_heads), weights["layers"], start)
    return next_word_probabilities(last, weights["unembedding"])


question_1 = 1.73
question_2 = "(b)"
