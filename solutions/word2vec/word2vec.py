"""Word2Vec: learn a vector for every word by guessing words from their neighbours.

V is the size of the vocabulary and N the length of a word vector. Word ids count from 0.
`w_in` has shape (V, N), one row for each word. `w_out` has shape (N, V), one column for each word.
"""

from __future__ import annotations

import numpy as np

# The defaults of the R package word2vec.
WINDOW = 5
NEGATIVES = 5
SUBSAMPLING = 0.001
START_RATE = 0.05

BATCH_SIZE = 256
START_SPREAD = 0.005


def cbow_forward(context: np.ndarray, w_in: np.ndarray, w_out: np.ndarray) -> np.ndarray:
    """Return the probability of each word, given its context, as an array of shape (V,).

    `context` is an array of one or more word ids. An id that occurs twice counts twice in the mean.
    The answer must also be right when the scores are near 1000, near -1000, or some of each.
    """
    ### BEGIN SOLUTION
    scores = w_in[context].mean(axis=0) @ w_out
    exponentials = np.exp(scores - scores.max())
    return exponentials / exponentials.sum()
    ### END SOLUTION


def cbow_loss(context: np.ndarray, target: int, w_in: np.ndarray, w_out: np.ndarray) -> float:
    """Return minus the natural log of the probability of the word with id `target`.

    `context` is as in `cbow_forward`. The answer must also be right when scores lie thousands apart,
    so that the probability of the target is rounded to 0.
    """
    ### BEGIN SOLUTION
    scores = w_in[context].mean(axis=0) @ w_out
    shifted = scores - scores.max()
    return float(np.log(np.exp(shifted).sum()) - shifted[target])
    ### END SOLUTION


def cbow_gradients(
    context: np.ndarray, target: int, w_in: np.ndarray, w_out: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the exact gradients of `cbow_loss` as a pair: (for w_in, for w_out).

    Their shapes are (V, N) and (N, V). Rows of words outside the context are zero in the first.
    Ids may repeat in `context`, and `target` may be one of them.
    """
    ### BEGIN SOLUTION
    hidden = w_in[context].mean(axis=0)
    errors = cbow_forward(context, w_in, w_out)
    errors[target] -= 1
    gradient_in = np.zeros(w_in.shape)
    np.add.at(gradient_in, context, w_out @ errors / len(context))
    return gradient_in, np.outer(hidden, errors)
    ### END SOLUTION


def make_batches(tokens: np.ndarray, rng: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """Given: cut a text, an array of word ids, into shuffled training examples for one epoch.

    Returns a list of (contexts, candidates) pairs, ready for `negative_sampling_step`.
    """
    counts = np.bincount(tokens)
    # Frequent words such as "the" say little about their neighbours, so most of them are dropped.
    rarity = SUBSAMPLING * len(tokens) / counts[tokens]
    kept = tokens[rng.random(len(tokens)) < np.sqrt(rarity) + rarity]
    positions = rng.permutation(np.arange(WINDOW, len(kept) - WINDOW))

    # The power 0.75 draws rare words a little more often than the text has them.
    noise = counts**0.75
    negatives = rng.choice(len(counts), size=(len(positions), NEGATIVES), p=noise / noise.sum())
    candidates = np.column_stack([kept[positions], negatives])

    batches = []
    for start in range(0, len(positions), BATCH_SIZE):
        rows = slice(start, start + BATCH_SIZE)
        # A window of random width makes near words count for more than far ones.
        distances = np.arange(1, rng.integers(1, WINDOW + 1) + 1)
        offsets = np.concatenate([-distances[::-1], distances])
        batches.append((kept[positions[rows, None] + offsets], candidates[rows]))
    return batches


def add_to_rows(matrix: np.ndarray, ids: np.ndarray, changes: np.ndarray) -> None:
    """Given: do `matrix[ids] += changes` in place, but count an id that repeats each time.

    For `ids` of shape (B, K), `changes` has shape (B, K, N), or (B, 1, N) to give K ids the same change.
    """
    changes = np.broadcast_to(changes, (*ids.shape, matrix.shape[1]))
    # One column at a time is several times faster than np.add.at on the whole matrix.
    for column in range(matrix.shape[1]):
        np.add.at(matrix[:, column], ids.ravel(), changes[..., column].ravel())


def negative_sampling_step(
    contexts: np.ndarray, candidates: np.ndarray, w_in: np.ndarray, w_out: np.ndarray, rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """Learn from a batch of B examples, and return the new (w_in, w_out).

    `contexts` has shape (B, C): row b holds the ids of the context of example b.
    `candidates` has shape (B, K): column 0 is the true target, the other columns are random words.

    Work out every example's changes from the weights as they came in, then add all of them up. An id may
    repeat anywhere, and counts each time. Each context word gets the whole gradient for the hidden
    vector, not divided by C. You may change `w_in` and `w_out` in place, but return them too.

    A loop over the examples is fast enough for the checks. The handout starts with one, and then gives the
    shape of each array in a faster version.
    """
    ### BEGIN SOLUTION
    hidden = w_in[contexts].mean(axis=1)
    outputs = w_out.T[candidates]
    errors = 1 / (1 + np.exp(-np.einsum("bn,bkn->bk", hidden, outputs)))
    errors[:, 0] -= 1
    steps = -rate * errors
    add_to_rows(w_out.T, candidates, np.einsum("bk,bn->bkn", steps, hidden))
    add_to_rows(w_in, contexts, np.einsum("bk,bkn->bn", steps, outputs)[:, None])
    return w_in, w_out
    ### END SOLUTION


def train(tokens: np.ndarray, vocab_size: int, dim: int, epochs: int, rng: np.random.Generator) -> np.ndarray:
    """Learn word vectors from a text and return them: `w_in`, of shape (vocab_size, dim).

    `tokens` is the text, an array of ids below `vocab_size`; some ids may never occur. Go through it
    `epochs` times. Draw every random number from `rng`, so that the same seed gives the same vectors.

    The checks look at what the vectors have learned, not at how: the handout's recipe is one way.
    """
    ### BEGIN SOLUTION
    w_in = rng.uniform(-START_SPREAD, START_SPREAD, size=(vocab_size, dim))
    w_out = np.zeros((dim, vocab_size))
    for epoch in range(epochs):
        batches = make_batches(tokens, rng)
        for number, (contexts, candidates) in enumerate(batches):
            progress = (epoch + number / len(batches)) / epochs
            w_in, w_out = negative_sampling_step(contexts, candidates, w_in, w_out, START_RATE * (1 - progress))
    return w_in
    ### END SOLUTION


def analogy(
    vectors: np.ndarray, words: list[str], a: str, b: str, c: str, top_n: int = 5, exclude_inputs: bool = False
) -> list[str]:
    """Return a list of the `top_n` words nearest by cosine to a - b + c, the nearest first.

    Row i of `vectors`, shape (V, N), belongs to `words[i]`. No row is zero. Scale the vectors of `a`, `b`
    and `c` to length one before you combine them. The three need not be different words.

    With `exclude_inputs`, leave out `a`, `b` and `c`, and still return `top_n` words. If there are fewer
    than `top_n` words to choose from, return all of them.
    """
    ### BEGIN SOLUTION
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    row = {word: index for index, word in enumerate(words)}
    query = units[row[a]] - units[row[b]] + units[row[c]]
    ranked = [words[index] for index in np.argsort(-(units @ query))]
    if exclude_inputs:
        ranked = [word for word in ranked if word not in (a, b, c)]
    return ranked[:top_n]
    ### END SOLUTION


# Question 1. The two words of a context have the rows [1, 0] and [3, 2] in w_in. There are only two words to
# predict, with the columns [1, 0] and [0, 1] in w_out. What is the probability of the first?
# Answer with a number, rounded to two decimals.
### BEGIN SOLUTION
question_1 = 0.73
### END SOLUTION

# Question 2. In a large text, "rose" and "fell" occur among the same words, but never near each other. What does
# CBOW make of their vectors?
#   (a) They point in opposite directions, since the words are opposites.
#   (b) They are unrelated, since the words never occur together.
#   (c) They stay near zero, since their updates cancel out.
#   (d) They are alike, since the words have the same neighbours.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_2 = "d"
### END SOLUTION
