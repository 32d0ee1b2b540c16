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
    ### BEGIN SOLUTION
    counts: dict[tuple[str, ...], dict[str, int]] = {}
    for position in range(context_size, len(words)):
        followers = counts.setdefault(tuple(words[position - context_size : position]), {})
        followers[words[position]] = followers.get(words[position], 0) + 1
    return counts
    ### END SOLUTION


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
    ### BEGIN SOLUTION
    followers = counts.get(context, {})
    total = sum(followers.values())
    return {word: count / total for word, count in followers.items()}
    ### END SOLUTION


def predict(counts: dict[tuple[str, ...], dict[str, int]], context: tuple[str, ...]) -> str | None:
    """Return the most likely word after `context`, or None if the context is not in the table.

    If several words are equally likely, return the one that `sorted` puts first.
    """
    ### BEGIN SOLUTION
    followers = counts.get(context, {})
    return max(sorted(followers), key=followers.get, default=None)
    ### END SOLUTION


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
    ### BEGIN SOLUTION
    words = list(prompt)
    for _ in range(n_words):
        probabilities = next_word_probabilities(counts, tuple(words[-context_size:]))
        if not probabilities:
            break
        words.append(str(rng.choice(list(probabilities), p=list(probabilities.values()))))
    return words
    ### END SOLUTION


def accuracy(counts: dict[tuple[str, ...], dict[str, int]], words: list[str], context_size: int) -> float:
    """Return the share of the words of a text that `predict` gets right, between 0 and 1.

    Every word with at least `context_size` words before it is predicted from the true words before it.
    A context that is not in the table counts as a miss. `words` is longer than `context_size`.
    """
    ### BEGIN SOLUTION
    positions = range(context_size, len(words))
    hits = sum(predict(counts, tuple(words[i - context_size : i])) == words[i] for i in positions)
    return hits / len(positions)
    ### END SOLUTION


# Question 1. Take the text "a b a c a b a b c" and a context of one word. What is the probability that "b" comes
# after "a"?
# Answer with a number, rounded to two decimals.
### BEGIN SOLUTION
question_1 = 0.75
### END SOLUTION

# Question 2. You raise the context from 2 words to 10, and train on the same few pages. What happens to the
# accuracy?
#   (a) It rises, both on those pages and on new text.
#   (b) It falls, both on those pages and on new text.
#   (c) It rises on those pages, and falls on new text.
#   (d) It falls on those pages, and rises on new text.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_2 = "c"
### END SOLUTION
