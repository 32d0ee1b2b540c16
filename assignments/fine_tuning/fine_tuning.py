"""Fine-tuning: teach a pretrained model a new subject, and measure what it forgets.

A model predicts a word from the C words before it. It is a dict of four arrays:
    "embedding" (V, d), "hidden" (C times d, h), "output" (h, V) and "bias" (V,).
A data set is a pair (contexts, targets): ids of shape (n, C), and the n ids that came next.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

Model = dict[str, np.ndarray]
Data = tuple[np.ndarray, np.ndarray]


def run_model(model: Model, contexts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the inputs, the hidden units and the log-probabilities of the next word. This function is given."""
    inputs = model["embedding"][contexts].reshape(len(contexts), -1)
    units = np.tanh(inputs @ model["hidden"])
    logits = units @ model["output"] + model["bias"]
    return inputs, units, logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


def loss(model: Model, data: Data) -> float:
    """Return the model's mean cross-entropy loss on a data set, in natural logs. This function is given."""
    contexts, targets = data
    _, _, log_probs = run_model(model, contexts)
    return float(-log_probs[np.arange(len(targets)), targets].mean())


def loss_gradients(model: Model, data: Data) -> Model:
    """Return the gradients of `loss`, with the model's keys and shapes. This function is given."""
    contexts, targets = data
    inputs, units, log_probs = run_model(model, contexts)
    d_logits = (np.exp(log_probs) - np.eye(len(model["bias"]))[targets]) / len(targets)
    d_sums = (d_logits @ model["output"].T) * (1 - units**2)
    d_embedding = np.zeros_like(model["embedding"])
    np.add.at(d_embedding, contexts, (d_sums @ model["hidden"].T).reshape(*contexts.shape, -1))
    return {
        "embedding": d_embedding,
        "hidden": inputs.T @ d_sums,
        "output": units.T @ d_logits,
        "bias": d_logits.sum(axis=0),
    }


def bank_example() -> Model:
    """Return the handout's model of two words, "river" and "rate". This function is given."""
    return {
        "embedding": np.array([[1.0], [3.0]]),
        "hidden": np.array([[0.0]]),
        "output": np.array([[0.0, 0.0]]),
        "bias": np.log([0.8, 0.2]),
    }


def add_words(model: Model, n_new: int) -> Model:
    """Return a model with n_new more words, each of which starts as the mean of the old words.

    The new words get the ids V, V + 1, and so on. Each gets the mean row of "embedding", the mean column
    of "output" and the mean of "bias". All old numbers stay. n_new may be 0. The caller's model must not change.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def update(model: Model, gradients: Model, rate: float, frozen: Sequence[str] = ()) -> Model:
    """Return the model after one step of gradient descent on the arrays that are not frozen.

    Args:
        model: the caller's dict and its arrays must not change.
        gradients: the same keys and shapes as the model.
        rate: the learning rate.
        frozen: the names of the arrays that keep their values. They are part of the result too.

    Raises:
        ValueError: if a name in `frozen` is not in the model, so that a typo cannot go unnoticed.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def fine_tune(
    model: Model, train: Data, validation: Data, rate: float, n_steps: int, frozen: Sequence[str] = ()
) -> tuple[Model, list[float]]:
    """Go on training a model, and return the version that did best on the validation data.

    Each step is an `update` with the gradients on all of `train`. Always take all n_steps, which may be 0.
    The caller's model must not change.

    Returns:
        (best, losses). losses has n_steps + 1 validation losses: before the first step, and after each step.
        best is the model that had the lowest of them, the earliest in a tie. It may be the model that came in.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def forgetting(before: Model, after: Model, old_data: Data) -> float:
    """Return by how many percent the perplexity on the old data rose, from `before` to `after`.

    A doubling gives 100. If the model got better, the answer is negative.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def with_replay(new_data: Data, old_data: Data, n_old: int, rng: np.random.Generator) -> Data:
    """Return the new examples in their order, followed by n_old of the old ones.

    The old examples are a simple random sample, in any order: each is equally likely, and none is taken
    twice. A context keeps its own target, and all ids stay whole numbers.

    Args:
        n_old: from 0 to the number of old examples.
        rng: the only source of chance, so that the same seed gives the same sample.
    """
    # YOUR CODE HERE
    raise NotImplementedError


# Question 1. Fine-tuning raises the mean loss on the old text from 2.0 to 2.5. By how many percent does the
# perplexity rise?
# Answer with a number, rounded to a whole percent.
# YOUR CODE HERE
question_1 = ...

# Question 2. As you fine-tune, the training loss keeps falling. The validation loss falls until step 40 of 100, and
# then rises. Which model do you keep?
#   (a) The one after step 100, since its training loss is lowest.
#   (b) The one after step 40, since its validation loss is lowest.
#   (c) The one from before step 1, since it has forgotten nothing.
#   (d) The one for which the two losses are closest together.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 = ...
