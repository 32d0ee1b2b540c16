import numpy as np
from attention import attention_scores, attention_weights

from autograder import mistake


def _softmax(scores, axis=1):
    exponentials = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return exponentials / exponentials.sum(axis=axis, keepdims=True)


def _masked_scores(queries, keys, causal):
    scores = attention_scores(queries, keys)
    return np.where(np.tri(len(scores), dtype=bool), scores, -np.inf) if causal else scores


@mistake("attention_scores", hint="These are the plain dot products. They still have to be scaled: see step 2.")
def unscaled(queries, keys):
    return queries @ keys.T


@mistake("attention_scores", hint="You divide by the dimension itself. The formula takes its square root.")
def divided_by_dimension(queries, keys):
    return queries @ keys.T / keys.shape[1]


@mistake(
    "attention_scores",
    hint={
        "python": "You scale by the number of keys, but d counts the entries of one key. Python numbers the "
        "axes from 0.",
        "r": "You scale by the number of keys, but d counts the entries of one key: ncol(keys).",
    },
)
def scaled_by_number_of_keys(queries, keys):
    return queries @ keys.T / np.sqrt(len(keys))


@mistake(
    "attention_scores",
    hint="In Python ^ is not a power, as it is in R, and it fails on decimals. Powers are written with two stars.",
    only="python",
)
def caret_for_power(queries, keys):
    return queries @ keys.T / (keys.shape[1] ^ 0.5)


@mistake("attention_scores", hint="Your scores are transposed. Each query gets a row, and each key a column.")
def transposed(queries, keys):
    return keys @ queries.T / np.sqrt(keys.shape[1])


@mistake(
    "attention_scores",
    hint={
        "python": "You divide by half of d. A power is worked out before a division, so d**1/2 is d / 2. Use np.sqrt.",
        "r": "You divide by half of d. A power is worked out before a division, so d^1/2 is d / 2. Use sqrt().",
    },
)
def half_for_root(queries, keys):
    return queries @ keys.T / (keys.shape[1] / 2)


@mistake(
    "attention_weights",
    hint={
        "python": "Your columns sum to 1, but the rows should. The axis that you name in numpy is the one "
        "that is summed away.",
        "r": "Your columns sum to 1, but the rows should. In apply(), 1 stands for rows and 2 for columns.",
    },
)
def softmax_down_the_columns(queries, keys, causal=False):
    return _softmax(_masked_scores(queries, keys, causal), axis=0)


@mistake(
    "attention_weights",
    hint="The exponential of a large score overflows. Shift each row first: see 'Large scores' in the handout.",
)
def overflows(queries, keys, causal=False):
    exponentials = np.exp(_masked_scores(queries, keys, causal))
    return exponentials / exponentials.sum(axis=1, keepdims=True)


@mistake(
    "attention_weights",
    hint="You shift by the largest score of the whole matrix, so a row of small scores becomes 0/0. Go row by row.",
)
def one_shift_for_all_rows(queries, keys, causal=False):
    scores = _masked_scores(queries, keys, causal)
    exponentials = np.exp(scores - scores.max())
    return exponentials / exponentials.sum(axis=1, keepdims=True)


@mistake(
    "attention_weights",
    hint="You remove later words after the softmax, so the rows no longer sum to 1. Hide them before it.",
)
def masked_after_softmax(queries, keys, causal=False):
    weights = attention_weights(queries, keys)
    return np.tril(weights) if causal else weights


@mistake(
    "attention_weights",
    hint="A score of 0 does not hide a word, since exp(0) is 1. Which score has an exponential of 0?",
)
def masked_with_zero(queries, keys, causal=False):
    scores = attention_scores(queries, keys)
    return _softmax(np.tril(scores) if causal else scores)


@mistake("attention_weights", hint="Your mask hides the earlier words. It should hide those above the diagonal.")
def masks_the_past(queries, keys, causal=False):
    scores = attention_scores(queries, keys)
    return _softmax(np.where(np.tri(len(scores), dtype=bool).T, scores, -np.inf) if causal else scores)


@mistake(
    "attention_weights",
    hint="Your mask also hides each word from itself, which leaves the first word nothing. Hide only later words.",
)
def masks_the_word_itself(queries, keys, causal=False):
    scores = attention_scores(queries, keys)
    if causal:
        scores = np.where(np.tri(len(queries), k=-1, dtype=bool), scores, -np.inf)
    exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
    return exponentials / exponentials.sum(axis=1, keepdims=True)


@mistake("attention_weights", hint="Your first row stays 0. Rows count from 0, so start the loop there.", only="python")
def first_row_skipped(queries, keys, causal=False):
    weights = attention_weights(queries, keys, causal)
    weights[0] = 0
    return weights


@mistake("attention", hint="Your attention gives the same answer whatever `causal` is. Pass that argument on.")
def causal_not_passed_on(queries, keys, values, causal=False):
    return attention_weights(queries, keys) @ values


@mistake("attention", hint="You mix the values by the raw scores. Use the weights, which sum to 1.")
def mixed_by_scores(queries, keys, values, causal=False):
    return attention_scores(queries, keys) @ values


@mistake("attention", hint="You average the keys. They only set the weights, and it is the values that are averaged.")
def keys_for_values(queries, keys, values, causal=False):
    return attention_weights(queries, keys, causal) @ keys


@mistake("question_1", hint="You left out the division by the square root of d.")
def not_scaled_by_hand():
    return 0.88


@mistake("question_1", hint="You divide by d, which is 4. Divide by its square root.")
def d_for_its_root():
    return 0.62


@mistake("question_1", hint="You divide the scores by their sum. Softmax takes their exponentials first.")
def no_exponentials():
    return 0.67


@mistake("question_1", hint="That is the score of the first key. Softmax turns the scores into weights.")
def score_only():
    return 2


@mistake("question_2", hint="Look at what the scores are made from. The values come in only after the softmax.")
def question_2_a():
    return "a"


@mistake("question_2", hint="The weights come from the queries and the keys alone.")
def question_2_c():
    return "c"


@mistake("question_2", hint="Each new vector is a weighted average of the values, so a value does count.")
def question_2_d():
    return "d"


@mistake("question_3", hint="A word also sees itself, and its weights always sum to 1.")
def question_3_a():
    return "a"


@mistake("question_3", hint="That would use later words, which the mask hides.")
def question_3_b():
    return "b"


@mistake("question_3", hint="A query only helps to set the weights. What those weights average is something else.")
def question_3_d():
    return "d"
