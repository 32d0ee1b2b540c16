"""From text to numbers: first by whole words, then by learned pieces of words."""

from __future__ import annotations

import re
from collections import Counter

UNKNOWN = "<unk>"


def split_words(text: str) -> list[str]:
    """Split a text into words and punctuation marks, in order, keeping upper and lower case.

    A word is an unbroken run of letters (accented ones too), digits and underscores. Spaces, tabs and line breaks
    only separate. Every other character is a token by itself, so "up 2.5%!" gives ["up", "2", ".", "5", "%", "!"].
    An empty text gives [].
    """
    # YOUR CODE HERE
    raise NotImplementedError


def build_vocabulary(tokens: list[str], max_size: int) -> dict[str, int]:
    """Give ids to the most frequent tokens.

    Args:
        tokens: a text's tokens, with repeats. It may be empty, and never holds UNKNOWN.
        max_size: the most entries that the answer may have, UNKNOWN included; 1 or more.

    Returns:
        A dict from token to id. UNKNOWN has id 0, the most frequent token 1, the next 2, and so on.
        Equally frequent tokens come in the order of `sorted`.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def encode(tokens: list[str], vocabulary: dict[str, int]) -> list[int]:
    """Return the id of each token, in order.

    A token that is not in the vocabulary gets the id of UNKNOWN. Every vocabulary holds UNKNOWN, but in one that
    someone else built, its id need not be 0.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def merge_pair(pieces: list[str], pair: tuple[str, str]) -> list[str]:
    """Return the pieces, with pair[0] and pair[1] glued together wherever they stand side by side in that order.

    Go once from left to right, and use each piece at most once: ["a", "a", "a"] with ("a", "a") gives ["aa", "a"].
    Only whole pieces match. `pieces` may be empty.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def learn_merges(word_counts: dict[str, int], n_merges: int) -> list[tuple[str, str]]:
    """Learn byte-pair merges, starting from single characters.

    In each round, count the pairs of neighbouring pieces within each word, as often as that word occurs.
    Overlaps count: "aaa" has ("a", "a") twice. Then merge the most frequent pair in every word.
    In a tie, take the pair that `sorted` puts first.

    Args:
        word_counts: how often each word occurs.
        n_merges: the number of rounds, 0 or more. Stop sooner when every word is a single piece.

    Returns:
        The merged pairs, in the order in which they were learned.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def split_subwords(word: str, merges: list[tuple[str, str]]) -> list[str]:
    """Split a word into characters, apply each merge once in the order given, and return the pieces.

    The word may hold characters that no merge mentions, and `merges` may be empty.
    """
    # YOUR CODE HERE
    raise NotImplementedError


# Question 1. The merges are ("e", "s"), ("t", "e"), ("s", "t") and ("st", "a"), in that order. Into how many pieces
# is "states" split?
# Answer with a whole number.
# YOUR CODE HERE
question_1 = ...

# Question 2. A tokenizer learned its merges from English. You give it one message in English, and the same in
# Finnish. What do you expect?
#   (a) The Finnish takes more tokens, since few merges fit its words.
#   (b) The Finnish takes fewer tokens, since each unseen word becomes one <unk>.
#   (c) Both take about as many tokens, since they mean the same.
#   (d) The Finnish cannot be split, since its words were never seen.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 = ...
