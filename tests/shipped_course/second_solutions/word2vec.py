import numpy as np


def bag(ids, size):
    """Counts of each word, for one context or a batch."""
    return np.eye(size)[ids].sum(axis=-2)


def log_probabilities(context, w_in, w_out):
    scores = bag(context, len(w_in)) / len(context) @ w_in @ w_out
    return scores - np.logaddexp.reduce(scores)


def cbow_forward(context, w_in, w_out):
    return np.exp(log_probabilities(context, w_in, w_out))


def cbow_loss(context, target, w_in, w_out):
    return -log_probabilities(context, w_in, w_out)[target]


def cbow_gradients(context, target, w_in, w_out):
    x = bag(context, len(w_in)) / len(context)
    error = cbow_forward(context, w_in, w_out) - bag([target], len(w_in))
    return [np.outer(x, w_out @ error), np.outer(x @ w_in, error)]


def negative_sampling_step(contexts, candidates, w_in, w_out, rate):
    counts = np.zeros((len(contexts), len(w_in)))
    errors = np.zeros_like(counts)
    rows = np.arange(len(contexts))
    for ids in contexts.T:
        counts[rows, ids] += 1
    hidden = counts @ w_in / contexts.shape[1]
    scores = hidden @ w_out
    for column, ids in enumerate(candidates.T):
        errors[rows, ids] += (1 + np.tanh(scores[rows, ids] / 2)) / 2 - (column == 0)
    return w_in - rate * counts.T @ (errors @ w_out.T), w_out - rate * hidden.T @ errors


def train(tokens, vocab_size, dim, epochs, rng):
    """Without subsampling, and with a fixed window."""
    w_in, w_out = rng.uniform(-0.005, 0.005, (vocab_size, dim)), np.zeros((dim, vocab_size))
    windows = np.lib.stride_tricks.sliding_window_view(tokens, 5)
    for rate in np.linspace(0.05, 0, epochs, endpoint=False):
        for batch in np.array_split(rng.permutation(windows), len(windows) // 64 + 1):
            candidates = np.column_stack([batch[:, 2], rng.choice(tokens, (len(batch), 5))])
            w_in, w_out = negative_sampling_step(batch[:, [0, 1, 3, 4]], candidates, w_in, w_out, rate)
    return w_in


def analogy(vectors, words, a, b, c, top_n=5, exclude_inputs=False):
    unit = {word: row / (row @ row) ** 0.5 for word, row in zip(words, vectors)}
    choices = [word for word in words if not (exclude_inputs and word in (a, b, c))]
    return sorted(choices, key=lambda word: -unit[word] @ (unit[a] - unit[b] + unit[c]))[:top_n]


question_1 = 0.73
question_2 = " d "
