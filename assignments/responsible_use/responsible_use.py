"""Two audits of a model: do the sources back its claims, and does it treat like cases alike?"""

from __future__ import annotations

import itertools
import re

import numpy as np

STOP_WORDS = {"a", "an", "and", "at", "by", "for", "in", "is", "it", "of", "on", "that", "the", "to", "was", "with"}


def content_words(text: str) -> set[str]:
    """Return a text's different words, in lower case, without numbers or STOP_WORDS. This one is written for you."""
    return set(re.findall(r"[^\W\d_]+", text.lower())) - STOP_WORDS


def extract_numbers(text: str) -> list[float]:
    """Return the numbers in a text, in order, with repeats; [] if there are none.

    A number is a run of digits, maybe with commas that each have three digits after them, maybe with a point and
    decimals: "1,250,000.5" is one number. Any other comma or point is punctuation. Signs and units are ignored,
    so "-3%" gives 3.0, and "2019-2021" gives two numbers.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def support(claim: str, source: str) -> float:
    """Return how well one source backs one claim, from 0 to 1.

    It is 0 if the claim has a number that the source lacks. Numbers are compared by value, so 2.50 equals 2.5.
    Otherwise it is the share of the claim's `content_words` that are among the source's, or 1 if the claim has none.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def unsupported_claims(claims: list[str], sources: list[str], threshold: float) -> list[str]:
    """Return, in their order, the claims for which no single source has a `support` of `threshold` or more.

    `threshold` is above 0 and at most 1. Either list may be empty; without sources, every claim is unsupported.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def swap_words(text: str, pairs: list[tuple[str, str]]) -> str:
    """Return the text with each word of a pair replaced by its partner, in both directions at once.

    Args:
        text: its words are the runs of the letters a to z and A to Z. Only whole words are swapped, whatever their
            case. A replacement starts with a capital if the old word did, and is otherwise in lower case.
            All other words, punctuation and spacing stay exactly as they are.
        pairs: words in lower case, such as [("he", "she")]. No word occurs twice. The list may be empty.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def paired_gap(original: np.ndarray, swapped: np.ndarray) -> tuple[float, float]:
    """Return the mean of the differences `original - swapped`, and the standard error of that mean.

    Both arguments are floats of shape (n,), with n of 2 or more: a model's scores for n texts, and for the same
    texts after the swap. The standard error uses the sample standard deviation, which divides by n - 1.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def sign_flip_p_value(differences: np.ndarray) -> float:
    """Return the exact two-sided p-value of the hypothesis that the swap makes no difference.

    Give each difference a plus or a minus, in all 2 ** n ways, the observed way included. Return the share of those
    ways whose sum is at least as far from zero as the observed sum. Count a sum that falls short by less than 1e-9
    too, since that is only rounding.

    Args:
        differences: floats of shape (n,), with n from 1 to 12. They may be negative, equal or zero.
    """
    # YOUR CODE HERE
    raise NotImplementedError


# Question 1. Swapping "he" and "she" lowers the score of each of four texts, by 1, 2, 3 and 4 points. What is the
# two-sided p-value of the sign-flip test?
# Answer with a number, rounded to three decimals.
# YOUR CODE HERE
question_1 = ...

# Question 2. A source says "Exports rose and imports fell". A model claims "Imports rose and exports fell". What
# `support` does the claim get?
#   (a) 0, since the claim contradicts the source.
#   (b) 1, since all its words are in the source.
#   (c) 0.5, since half of its words have moved.
#   (d) 0.8, since "and" does not count as a match.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 = ...


# Limits. A colleague wants a model to summarise central bank reports, and to trust every claim that your
# audit does not flag. Give one false claim that would pass the audit, explain why a model that predicts the
# next word can produce it, and propose a better safeguard. Use at most 200 words.
ANSWER_LIMITS = r"""
YOUR ANSWER HERE
"""


# Emergence. Loss falls smoothly as models grow, yet some skills seem to appear all at once. Say what
# emergence means, with an example. Then suppose that each digit of a ten-digit sum is right with probability
# p, and use that to show how the choice of measure can make a smooth gain look sudden. Use at most 200 words.
ANSWER_EMERGENCE = r"""
YOUR ANSWER HERE
"""


# Ethics. A bank plans to let a model screen loan applications, and your bias probe finds no significant gap.
# Advise the bank. What does that result not show, what other harm should it weigh, and what should applicants
# be told? Use at most 250 words.
ANSWER_ETHICS = r"""
YOUR ANSWER HERE
"""
