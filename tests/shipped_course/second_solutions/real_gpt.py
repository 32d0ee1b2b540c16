"""GPT-2 one token at a time, with GELU as a logistic curve and sampling by the Gumbel-max trick."""

from collections import OrderedDict, deque

import numpy as np


def split_layers(weights):
    layers = []
    while True:
        prefix = f"h.{len(layers)}."
        names = sorted(name for name in weights if name.startswith(prefix))
        if not names:
            return layers
        layers.append(OrderedDict((name[len(prefix) :], weights[name]) for name in names))


def layer_norm(x, weight, bias):
    gaps = [row - sum(row) / len(row) for row in x]
    return np.array([bias + weight * gap * (gap.dot(gap) / len(gap) + 1e-5) ** -0.5 for gap in gaps])


def affine(x, layer, name):
    return np.einsum("ni,io->no", x, layer[name + ".weight"]) + layer[name + ".bias"]


def feed_forward(x, layer):
    hidden = affine(x, layer, "mlp.c_fc")
    log_odds = (8 / np.pi) ** 0.5 * hidden * (1 + 0.044715 * hidden * hidden)
    return affine(hidden * np.exp(-np.logaddexp(0, -log_odds)), layer, "mlp.c_proj")


def self_attention(x, layer, n_heads):
    queries, keys, values = affine(x, layer, "attn.c_attn").reshape(len(x), 3, n_heads, -1).swapaxes(0, 1)
    rows = []
    for count, query in enumerate(queries, start=1):
        scores = (keys[:count] * query).sum(axis=2) / query.shape[1] ** 0.5
        shares = np.exp(scores - np.logaddexp.reduce(scores))
        rows.append(np.einsum("th,thw->hw", shares, values[:count]).ravel())
    return affine(np.array(rows), layer, "attn.c_proj")


def logits(token_ids, weights, n_heads):
    x = np.array([weights["wte.weight"][token] + weights["wpe.weight"][at] for at, token in enumerate(token_ids)])
    for layer in split_layers(weights):
        x += self_attention(layer_norm(x, layer["ln_1.weight"], layer["ln_1.bias"]), layer, n_heads)
        x += feed_forward(layer_norm(x, layer["ln_2.weight"], layer["ln_2.bias"]), layer)
    return np.inner(layer_norm(x, weights["ln_f.weight"], weights["ln_f.bias"]), weights["wte.weight"])


def generate(token_ids, weights, n_heads, n_new, temperature, rng):
    text = list(token_ids)
    window = deque(text, maxlen=len(weights["wpe.weight"]))
    for _ in range(n_new):
        scores = logits(list(window), weights, n_heads)[-1]
        text.append(np.argmax(scores + temperature * rng.gumbel(size=len(scores))))
        window.append(text[-1])
    return text


question_1 = 8
question_2 = " c "
