"""GPT-2's forward pass, laid out so that it runs on the published weights.

`weights` is one flat dict of arrays, named as in the published file. V is the size of the vocabulary, d the width of
the model, and C the longest text it can read. Every matrix is applied as `x @ weight + bias`.

    wte.weight  (V, d)    token embeddings; also used, transposed, for the output
    wpe.weight  (C, d)    learned position embeddings
    ln_f.weight, ln_f.bias  (d,)    the last layer norm
    h.0. ..., h.1. ..., and so on, one set for each layer:
        ln_1.weight, ln_1.bias, ln_2.weight, ln_2.bias  (d,)
        attn.c_attn.weight  (d, 3d)    attn.c_attn.bias  (3d,)
        attn.c_proj.weight  (d, d)     attn.c_proj.bias  (d,)
        mlp.c_fc.weight     (d, 4d)    mlp.c_fc.bias     (4d,)
        mlp.c_proj.weight   (4d, d)    mlp.c_proj.bias   (d,)
"""

from __future__ import annotations

import numpy as np


def split_layers(weights: dict) -> list[dict]:
    """Return one dict for each layer, in the order of their numbers, with "h.<number>." cut off the names.

    So "h.1.ln_1.bias" becomes "ln_1.bias" in the second dict. Names that do not start with "h." are left out.
    Layers are numbered from 0 without gaps. There may be none, or more than ten, and the names come in any order.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def layer_norm(x: np.ndarray, weight: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """Standardise each row of x, then multiply by `weight` and add `bias`.

    x has shape (n, d); weight and bias have shape (d,). The variance divides by d, not d - 1, and 1e-5 is added to it
    before the square root, which matters for rows that hardly vary. Returns shape (n, d).
    """
    # YOUR CODE HERE
    raise NotImplementedError


def feed_forward(x: np.ndarray, layer: dict) -> np.ndarray:
    """Apply mlp.c_fc, then the tanh form of GELU, then mlp.c_proj. Takes and returns shape (n, d).

    `layer` is one of the dicts from `split_layers`. No layer norm and no residual connection belong here.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def self_attention(x: np.ndarray, layer: dict, n_heads: int) -> np.ndarray:
    """Causal multi-head attention, ending with attn.c_proj. Takes and returns shape (n, d).

    attn.c_attn gives 3d columns: first the queries, then the keys, then the values. Within each of the three, a head is
    a run of d / n_heads adjacent columns. It must be right for large scores, where np.exp overflows.
    No layer norm and no residual connection belong here.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def logits(token_ids: list[int], weights: dict, n_heads: int) -> np.ndarray:
    """Run the whole model on a list of 1 to C ids. Returns shape (n, V): row i scores the token after token i.

    These are scores, not probabilities. It must work for any number of layers, including none.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def generate(
    token_ids: list[int], weights: dict, n_heads: int, n_new: int, temperature: float, rng: np.random.Generator
) -> list[int]:
    """Return a list of the given ids followed by `n_new` more (n_new may be 0), chosen one at a time.

    Each is drawn from the softmax of the last row of logits divided by `temperature`, using only `rng`. That must work
    for a tiny temperature such as 1e-6. At temperature 0, take the token with the highest score instead.
    When the text is longer than C, the model reads only its last C tokens.
    """
    # YOUR CODE HERE
    raise NotImplementedError


# Question 1. A model has C = 8. You give `generate` 6 tokens, and ask for 5 more. How many tokens does the model
# read to choose the last of them?
# Answer with a whole number.
# YOUR CODE HERE
question_1 = ...

# Question 2. You run `generate` twice on the same text at temperature 0, with generators of different seeds. What
# do you get?
#   (a) Two different texts, since the seeds differ.
#   (b) The same first new token, and then different ones.
#   (c) The same text twice.
#   (d) One token, repeated over and over in both.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 = ...
