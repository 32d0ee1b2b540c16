"""Attention in plain lists, with a running log-sum-exp in place of a mask and a shift."""

import math


def attention_scores(queries, keys):
    return [[math.fsum(query * key) * len(key) ** -0.5 for key in keys] for query in queries]


def attention_weights(queries, keys, causal=False):
    rows = []
    for position, scores in enumerate(attention_scores(queries, keys)):
        seen = scores[: position + 1] if causal else scores
        log_total = -math.inf
        for score in seen:
            log_total = max(log_total, score) + math.log1p(math.exp(-abs(log_total - score)))
        rows.append(tuple(math.exp(score - log_total) for score in seen) + (0,) * (len(scores) - len(seen)))
    return rows


def attention(queries, keys, values, causal=False):
    rows = attention_weights(queries, keys, causal)
    return [[math.fsum(column * row) for column in values.T] for row in rows]


question_1 = 0.73
question_2 = "(b)"
question_3 = " c "
