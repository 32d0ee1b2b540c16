"""A transformer's forward pass: from token ids to the probabilities of the next word.

n is the number of tokens, d the width of the model, f the width inside the feed-forward network, and V the
size of the vocabulary. Every function takes torch tensors and returns one, of the dtype that its weights or
its `x` have: float32 or float64. Every matrix is applied as `x @ w`. Use torch operations throughout.
"""

from __future__ import annotations

import numpy as np
import torch


def small_model() -> dict:
    """Given: the handout's untrained weights, with V = 1000, d = 4, f = 8 and two layers."""
    # Unlike numpy's newer generators, RandomState gives the same numbers in every version.
    random = np.random.RandomState(6)

    def draw(*shape: int) -> torch.Tensor:
        return torch.tensor(random.uniform(-1, 1, shape).round(1))

    shapes = dict.fromkeys(["w_q", "w_k", "w_v", "w_o"], (4, 4))
    shapes.update(w_1=(4, 8), b_1=(8,), w_2=(8, 4), b_2=(4,))
    return {
        "embedding": draw(1000, 4),
        "layers": [{name: draw(*shape) for name, shape in shapes.items()} for _ in range(2)],
        "unembedding": draw(4, 1000),
    }


def embed(token_ids: torch.Tensor, embedding: torch.Tensor) -> torch.Tensor:
    """Return each token's row of `embedding` plus the sinusoids of its position, shape (n, d).

    `token_ids` holds n >= 1 ids, which may repeat. `embedding` has shape (V, d), with d even.
    Ids, positions and columns all count from 0. The rows are not scaled.
    """
    ### BEGIN SOLUTION
    width = embedding.shape[1]
    positions = torch.arange(len(token_ids), dtype=embedding.dtype)
    columns = torch.arange(width, dtype=embedding.dtype)
    angles = positions[:, None] / 10000 ** (2 * (columns // 2) / width)
    return embedding[token_ids] + torch.where(columns % 2 == 0, angles.sin(), angles.cos())
    ### END SOLUTION


def layer_norm(x: torch.Tensor) -> torch.Tensor:
    """Standardise each row of `x`, shape (n, d): subtract its mean, then divide by sqrt(variance + 1e-5).

    The variance divides by d, not d - 1. Rows may vary very little; a constant row becomes zeros.
    """
    ### BEGIN SOLUTION
    centred = x - x.mean(dim=1, keepdim=True)
    return centred / torch.sqrt(centred.square().mean(dim=1, keepdim=True) + 1e-5)
    ### END SOLUTION


def self_attention(x: torch.Tensor, layer: dict, n_heads: int) -> torch.Tensor:
    """Return causal multi-head attention over `x`, shape (n, d), with no layer norm and no residual.

    `layer` holds "w_q", "w_k", "w_v" and "w_o", each (d, d). `n_heads` divides d, and a head is a run of
    d / n_heads adjacent columns. A token attends to itself and to earlier tokens only.
    The answer must also be right when scores are in the millions, positive or negative.
    """
    ### BEGIN SOLUTION
    n_tokens, width = x.shape
    head_width = width // n_heads
    queries, keys, values = ((x @ layer[name]).split(head_width, dim=1) for name in ["w_q", "w_k", "w_v"])
    positions = torch.arange(n_tokens)
    future = positions > positions[:, None]
    heads = []
    for query, key, value in zip(queries, keys, values):
        scores = query @ key.T / head_width**0.5
        heads.append(scores.masked_fill(future, -torch.inf).softmax(dim=1) @ value)
    return torch.cat(heads, dim=1) @ layer["w_o"]
    ### END SOLUTION


def feed_forward(x: torch.Tensor, layer: dict) -> torch.Tensor:
    """Send each row of `x`, shape (n, d), through two linear maps with a ReLU between them.

    `layer` holds "w_1" (d, f), "b_1" (f,), "w_2" (f, d) and "b_2" (d,). No layer norm and no residual.
    """
    ### BEGIN SOLUTION
    return torch.relu(x @ layer["w_1"] + layer["b_1"]) @ layer["w_2"] + layer["b_2"]
    ### END SOLUTION


def transformer_layer(x: torch.Tensor, layer: dict, n_heads: int) -> torch.Tensor:
    """Add attention to `x`, shape (n, d), then add the feed-forward network to the result.

    Each of the two reads a layer-normed copy of its input. `layer` holds the weights of both.
    """
    ### BEGIN SOLUTION
    x = x + self_attention(layer_norm(x), layer, n_heads)
    return x + feed_forward(layer_norm(x), layer)
    ### END SOLUTION


def next_word_probabilities(x: torch.Tensor, unembedding: torch.Tensor) -> torch.Tensor:
    """Turn `x`, shape (n, d), into (n, V) probabilities: layer norm, `unembedding` (d, V), softmax.

    Each row sums to one, also when the scores are in the thousands.
    """
    ### BEGIN SOLUTION
    return (layer_norm(x) @ unembedding).softmax(dim=1)
    ### END SOLUTION


def forward(token_ids: torch.Tensor, weights: dict, n_heads: int) -> torch.Tensor:
    """Return (n, V) probabilities, in the weights' dtype. Row t is for the word that follows token t.

    `token_ids` holds n >= 1 ids. `weights` holds "embedding" (V, d), "unembedding" (d, V) and "layers", a list
    of any length with one dict for each layer, first to last.

    Torch must be able to take gradients of the result, so write `x = x + y`, not `x += y`, and do not
    turn a weight or a result into a numpy array on the way.
    """
    ### BEGIN SOLUTION
    x = embed(token_ids, weights["embedding"])
    for layer in weights["layers"]:
        x = transformer_layer(x, layer, n_heads)
    return next_word_probabilities(x, weights["unembedding"])
    ### END SOLUTION


# Question 1. Layer norm is applied to the row [1, 1, 1, 5]. What does the 5 become?
# Answer with a number, rounded to two decimals.
### BEGIN SOLUTION
question_1 = 1.73
### END SOLUTION

# Question 2. You replace the third of five tokens, and run `forward` again. Which rows of the result can change?
#   (a) Only the third.
#   (b) The third, fourth and fifth.
#   (c) The first, second and third.
#   (d) All five.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_2 = "b"
### END SOLUTION
