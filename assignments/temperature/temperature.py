"""Temperature and sampling: how a language model picks its next word."""

from __future__ import annotations

import numpy as np


def apply_temperature(probs: np.ndarray, temperature: float) -> np.ndarray:
    """Return the probabilities, made sharper or flatter by the temperature.

    Args:
        probs: floats of shape (V,) that sum to 1. A probability of 0 must stay 0.
        temperature: a number. The answer must be right for one as low as 1e-4 (0.0001), also where
            the two likeliest words are nearly tied.

    Returns:
        Probabilities of shape (V,) that sum to 1.

    Raises:
        ValueError: unless the temperature is greater than 0.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def sample(probs: np.ndarray, temperature: float, n: int, rng: np.random.Generator) -> np.ndarray:
    """Draw n words, independently of each other, from the probabilities at this temperature.

    Args:
        probs: floats of shape (V,) that sum to 1, before the temperature is applied.
        temperature: a number greater than 0.
        n: how many words to draw. It may be larger than V.
        rng: the only source of randomness that you may use. Generators with the same seed must give
            the same draws, and a second call with one generator must give new draws.

    Returns:
        Shape (n,): the indices of the words, from 0 to V - 1, in the order they were drawn.
    """
    # YOUR CODE HERE
    raise NotImplementedError


# Question 1. Two words have the probabilities 0.8 and 0.2. What is the probability of the first at temperature 2?
# Answer with a number, rounded to two decimals.
# YOUR CODE HERE
question_1 = ...

# Question 2. You raise the temperature from 1 to 5. What happens to the likeliest word?
#   (a) It becomes likelier still.
#   (b) It becomes less likely, but stays the likeliest.
#   (c) It becomes less likely than the runner-up.
#   (d) Its probability stays the same, and only the draws vary more.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 = ...

# Question 3. A model gives 0.6 to a wrong answer and 0.4 to the right one. How often is it right at a temperature
# near 0?
#   (a) Nearly always.
#   (b) About half the time.
#   (c) About four times in ten.
#   (d) Almost never.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_3 = ...
