"""A language model that only counts: which word tends to follow which?"""

from __future__ import annotations

import numpy as np


def count_continuations(words: list[str], context_size: int) -> dict[tuple[str, ...], dict[str, int]]:
    """Count how often each word comes right after each run of `context_size` words.

    The handout builds this function in three steps: store one observation, slide the window, and count repeats.

    Args:
        words: a text, as a list of words. Take them as they are: "The" and "the" differ.
        context_size: 1 or more.

    Returns:
        A dict from each context, a tuple of words, to a dict from next word to count. It holds no counts of 0,
        and no context that nothing follows. So a text of `context_size` words or fewer gives {}.
        For example, ["a", "b", "a", "b"] with size 1 gives {("a",): {"b": 2}, ("b",): {"a": 1}}.
        Read that as: after "a" came "b" twice, and after "b" came "a" once.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def next_word_probabilities(
    counts: dict[tuple[str, ...], dict[str, int]], context: tuple[str, ...]
) -> dict[str, float]:
    """Return the probability of each word that has been seen after `context`.

    Args:
        counts: a table like that of `count_continuations`. Leave it unchanged.
        context: a tuple of words.

    Returns:
        A dict from word to probability, summing to 1. If the context is not in the table, {}.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def predict(counts: dict[tuple[str, ...], dict[str, int]], context: tuple[str, ...]) -> str | None:
    """Return the most likely word after `context`, or None if the context is not in the table.

    If several words are equally likely, return the one that `sorted` puts first.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def generate(
    counts: dict[tuple[str, ...], dict[str, int]],
    prompt: list[str],
    context_size: int,
    n_words: int,
    rng: np.random.Generator,
) -> list[str]:
    """Continue the prompt, drawing one word at a time with the model's probabilities.

    Args:
        counts: a table whose contexts have `context_size` words.
        prompt: at least `context_size` words, and maybe more.
        context_size: how many of the latest words, drawn ones included, form the context.
        n_words: how many words to add, 0 or more. Stop sooner if the context is not in the table.
        rng: the only source of randomness that you may use.

    Returns:
        One list: the prompt, then the new words.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def accuracy(counts: dict[tuple[str, ...], dict[str, int]], words: list[str], context_size: int) -> float:
    """Return the share of the words of a text that `predict` gets right, between 0 and 1.

    Every word with at least `context_size` words before it is predicted from the true words before it.
    A context that is not in the table counts as a miss. `words` is longer than `context_size`.
    """
    # YOUR CODE HERE
    raise NotImplementedError


# Question 1. Take the text "a b a c a b a b c" and a context of one word. What is the probability that "b" comes
# after "a"?
# Answer with a number, rounded to two decimals.
# YOUR CODE HERE
question_1 = ...

# Question 2. You raise the context from 2 words to 10, and train on the same few pages. What happens to the
# accuracy?
#   (a) It rises, both on those pages and on new text.
#   (b) It falls, both on those pages and on new text.
#   (c) It rises on those pages, and falls on new text.
#   (d) It falls on those pages, and rises on new text.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 = ...
