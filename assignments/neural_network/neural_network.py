"""A neural network from its parts: one-hot vectors, activations, layers and a stack of layers."""

from __future__ import annotations

import numpy as np

WORDS = ["prices", "wages", "fell", "rose", "hooray", "alas"]


def worker_model() -> tuple[np.ndarray, list[dict]]:
    """Return the embedding and the layers of the handout's example. This function is given."""
    embedding = np.array([[0.0], [1.0], [0.0], [1.0], [0.0], [0.0]])
    hidden = {"weights": np.array([[1.0, 1.0], [1.0, 1.0]]), "bias": np.array([0.0, -1.0]), "activation": "relu"}
    output = {
        "weights": np.array([[0.0, 0.0, 0.0, 0.0, -2.0, 2.0], [0.0, 0.0, 0.0, 0.0, 5.0, -5.0]]),
        "bias": np.array([0.0, 0.0, 0.0, 0.0, 2.0, 0.0]),
        "activation": "identity",
    }
    return embedding, [hidden, output]


def one_hot(ids: np.ndarray, vocabulary_size: int) -> np.ndarray:
    """Return a one-hot row for each id.

    Args:
        ids: n whole numbers, counted from 0. They may repeat, and n is at least 1.
        vocabulary_size: the number of words, V.

    Returns:
        Shape (n, V). Row i is 1 in column ids[i] and 0 elsewhere.

    Raises:
        ValueError: if any id is negative, or is V or more.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def activate(z: np.ndarray, name: str) -> np.ndarray:
    """Apply an activation function to each entry of z.

    Args:
        z: floats of any shape.
        name: "relu", "sigmoid" or "identity".

    Returns:
        An array of the same shape as z.

    Raises:
        ValueError: for any other name.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def apply_layer(inputs: np.ndarray, layer: dict) -> np.ndarray:
    """Send n examples through one layer.

    Args:
        inputs: shape (n, d_in), one example in each row.
        layer: a dict with "weights" of shape (d_in, d_out), "bias" of shape (d_out,), and "activation",
            a name that `activate` knows.

    Returns:
        Shape (n, d_out).
    """
    # YOUR CODE HERE
    raise NotImplementedError


def forward(inputs: np.ndarray, layers: list[dict]) -> np.ndarray:
    """Send n examples through a stack of layers, first to last.

    Args:
        inputs: shape (n, d_in).
        layers: one or more layers as in `apply_layer`. Each has its own activation, the last one too.

    Returns:
        The output of the last layer, with one row for each example.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def collapse(layers: list[dict]) -> dict:
    """Return the one layer that does what the whole stack would do if it had no activations.

    Args:
        layers: one or more layers as in `apply_layer`. Their activations are ignored.

    Returns:
        A layer: a dict with "weights" of shape (d_in of the first layer, d_out of the last),
        "bias" of shape (d_out of the last,), and "activation" set to "identity".
    """
    # YOUR CODE HERE
    raise NotImplementedError


def predict_next(contexts: np.ndarray, embedding: np.ndarray, layers: list[dict]) -> np.ndarray:
    """Return the id of the word with the highest score after each context.

    The network's input for one context is the vectors of its C words, laid end to end in their order.

    Args:
        contexts: ids of shape (n, C), one context in each row.
        embedding: shape (V, d). Row i is the vector of word i.
        layers: a stack that takes C times d inputs and gives V scores. The highest score is never tied.

    Returns:
        Shape (n,): ids, counted from 0.
    """
    # YOUR CODE HERE
    raise NotImplementedError


# Question 1. A unit has the weights [2, -3], a bias of -1 and a ReLU. Its output goes to a second unit, with a
# weight of 4, a bias of 5 and no activation. What does the second unit give for the input [1, 2]?
# Answer with a whole number.
# YOUR CODE HERE
question_1 = ...

# Question 2. You stack ten layers of the same width, with no activation between them. What can the stack compute?
#   (a) Any polynomial of the inputs, up to degree ten.
#   (b) Only what a single such layer can.
#   (c) Nearly any function, if the layers are wide enough.
#   (d) Any function that is made of ten straight pieces.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 = ...
