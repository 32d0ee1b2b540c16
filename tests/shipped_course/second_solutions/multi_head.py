import numpy as np


def split_heads(x, n_heads):
    return np.split(x, n_heads, axis=1)


def join_heads(heads):
    return np.hstack(list(heads))


def head_weights(queries, keys, causal=False):
    weights = np.zeros((len(queries), len(queries[0]), len(keys[0])))
    for head, i in np.ndindex(weights.shape[:2]):
        seen = keys[head][: i + 1] if causal else keys[head]
        scores = seen @ queries[head][i] / seen.shape[1] ** 0.5
        weights[head, i, : len(seen)] = np.exp(scores - np.logaddexp.reduce(scores))
    return weights


def head_contributions(x, params, n_heads, causal=False):
    q, k, v = (split_heads(x @ params[name], n_heads) for name in ("w_q", "w_k", "w_v"))
    return [w @ value @ o for w, value, o in zip(head_weights(q, k, causal), v, np.split(params["w_o"], n_heads))]


def multi_head_attention(x, params, n_heads, causal=False):
    return sum(head_contributions(x, params, n_heads, causal))


question_1 = 6
question_2 = "A"
