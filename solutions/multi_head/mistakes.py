import numpy as np
from multi_head import head_contributions, head_weights, multi_head_attention, split_heads

from autograder import mistake


@mistake("split_heads", hint="A reshape alone mixes different words in one head. Split each row, then swap two axes.")
def reshaped_only(x, n_heads):
    return x.reshape(split_heads(x, n_heads).shape)


@mistake("split_heads", hint="You deal the columns out in turn, like cards. A head is a run of adjacent columns.")
def dealt_in_turn(x, n_heads):
    return np.stack([x[:, head::n_heads] for head in range(n_heads)])


@mistake("split_heads", hint="A single / gives a decimal, which cannot be a size. Whole-number division is //.")
def decimal_size(x, n_heads):
    return x.reshape(len(x), n_heads, x.shape[1] / n_heads).swapaxes(0, 1)


@mistake("join_heads", hint="A reshape alone puts different words in one row. Bring the word axis to the front first.")
def joined_by_reshape(heads):
    return heads.reshape(heads.shape[1], -1)


@mistake("head_weights", hint="You scale by the width of all heads together. Use the width of one head.")
def scaled_by_full_width(queries, keys, causal=False):
    return head_weights(queries / np.sqrt(len(queries)), keys, causal)


@mistake("head_weights", hint="These scores are not scaled. Divide by the square root of the width of one head.")
def unscaled(queries, keys, causal=False):
    return head_weights(queries * np.sqrt(queries.shape[2]), keys, causal)


@mistake("head_weights", hint="Your softmax runs over the queries. With heads in front, the keys are the last axis.")
def softmax_over_queries(queries, keys, causal=False):
    scores = queries @ keys.swapaxes(1, 2) / np.sqrt(keys.shape[2])
    if causal:
        scores = np.where(np.tri(keys.shape[1], dtype=bool), scores, -np.inf)
    exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
    return exponentials / exponentials.sum(axis=1, keepdims=True)


@mistake("multi_head_attention", hint="You stop after joining the heads. The result still has to go through w_o.")
def not_projected(x, params, n_heads, causal=False):
    return multi_head_attention(x, {**params, "w_o": np.eye(x.shape[1])}, n_heads, causal)


@mistake("multi_head_attention", hint="Your answer is the same whatever `causal` is. Pass that argument on.")
def causal_not_passed_on(x, params, n_heads, causal=False):
    return multi_head_attention(x, params, n_heads)


@mistake("multi_head_attention", hint="You attend once, with the full vectors. Each head needs its own softmax.")
def one_wide_head(x, params, n_heads, causal=False):
    return multi_head_attention(x, params, 1, causal)


@mistake("head_contributions", hint="You silence heads after w_o, which has mixed them by then. Do it before.")
def silenced_after_projection(x, params, n_heads, causal=False):
    columns = np.repeat(np.eye(n_heads), x.shape[1] // n_heads, axis=1)
    return multi_head_attention(x, params, n_heads, causal) * columns[:, None]


@mistake("head_contributions", hint="Your first head is missing. Heads count from 0, and so should your range.")
def counts_from_one(x, params, n_heads, causal=False):
    return head_contributions(x, params, n_heads, causal)[1:]


@mistake("question_1", hint="That is the root of the full width. A head sees only its own share of the columns.")
def root_of_full_width():
    return 12


@mistake("question_1", hint="That is the width of one head. Divide by its square root.")
def head_width():
    return 36


@mistake("question_1", hint="That is the root of the number of heads. What counts is how many columns one head has.")
def root_of_heads():
    return 2


@mistake(
    "question_2", hint="Each head would need its own full matrices for that. Here the heads share out the columns."
)
def question_2_b():
    return "b"


@mistake(
    "question_2",
    hint="Each head does get a quarter of the columns that it had, but there are four times as many heads.",
)
def question_2_c():
    return "c"


@mistake(
    "question_2", hint="The joined heads are d columns wide, however many there are, and that is all that w_o sees."
)
def question_2_d():
    return "d"
