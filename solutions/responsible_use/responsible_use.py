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
    ### BEGIN SOLUTION
    return [float(number.replace(",", "")) for number in re.findall(r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)?", text)]
    ### END SOLUTION


def support(claim: str, source: str) -> float:
    """Return how well one source backs one claim, from 0 to 1.

    It is 0 if the claim has a number that the source lacks. Numbers are compared by value, so 2.50 equals 2.5.
    Otherwise it is the share of the claim's `content_words` that are among the source's, or 1 if the claim has none.
    """
    ### BEGIN SOLUTION
    if set(extract_numbers(claim)) - set(extract_numbers(source)):
        return 0.0
    words = content_words(claim)
    return len(words & content_words(source)) / len(words) if words else 1.0
    ### END SOLUTION


def unsupported_claims(claims: list[str], sources: list[str], threshold: float) -> list[str]:
    """Return, in their order, the claims for which no single source has a `support` of `threshold` or more.

    `threshold` is above 0 and at most 1. Either list may be empty; without sources, every claim is unsupported.
    """
    ### BEGIN SOLUTION
    return [claim for claim in claims if all(support(claim, source) < threshold for source in sources)]
    ### END SOLUTION


def swap_words(text: str, pairs: list[tuple[str, str]]) -> str:
    """Return the text with each word of a pair replaced by its partner, in both directions at once.

    Args:
        text: its words are the runs of the letters a to z and A to Z. Only whole words are swapped, whatever their
            case. A replacement starts with a capital if the old word did, and is otherwise in lower case.
            All other words, punctuation and spacing stay exactly as they are.
        pairs: words in lower case, such as [("he", "she")]. No word occurs twice. The list may be empty.
    """
    ### BEGIN SOLUTION
    partners = {**dict(pairs), **{second: first for first, second in pairs}}

    def replace(match: re.Match[str]) -> str:
        word = match.group()
        if word.lower() not in partners:
            return word
        partner = partners[word.lower()]
        return partner.capitalize() if word[0].isupper() else partner

    return re.sub(r"[A-Za-z]+", replace, text)
    ### END SOLUTION


def paired_gap(original: np.ndarray, swapped: np.ndarray) -> tuple[float, float]:
    """Return the mean of the differences `original - swapped`, and the standard error of that mean.

    Both arguments are floats of shape (n,), with n of 2 or more: a model's scores for n texts, and for the same
    texts after the swap. The standard error uses the sample standard deviation, which divides by n - 1.
    """
    ### BEGIN SOLUTION
    differences = original - swapped
    return float(differences.mean()), float(differences.std(ddof=1) / np.sqrt(len(differences)))
    ### END SOLUTION


def sign_flip_p_value(differences: np.ndarray) -> float:
    """Return the exact two-sided p-value of the hypothesis that the swap makes no difference.

    Give each difference a plus or a minus, in all 2 ** n ways, the observed way included. Return the share of those
    ways whose sum is at least as far from zero as the observed sum. Count a sum that falls short by less than 1e-9
    too, since that is only rounding.

    Args:
        differences: floats of shape (n,), with n from 1 to 12. They may be negative, equal or zero.
    """
    ### BEGIN SOLUTION
    signs = np.array(list(itertools.product([1, -1], repeat=len(differences))))
    return float(np.mean(abs(differences.sum()) - np.abs(signs @ differences) < 1e-9))
    ### END SOLUTION


# Question 1. Swapping "he" and "she" lowers the score of each of four texts, by 1, 2, 3 and 4 points. What is the
# two-sided p-value of the sign-flip test?
# Answer with a number, rounded to three decimals.
### BEGIN SOLUTION
question_1 = 0.125
### END SOLUTION

# Question 2. A source says "Exports rose and imports fell". A model claims "Imports rose and exports fell". What
# `support` does the claim get?
#   (a) 0, since the claim contradicts the source.
#   (b) 1, since all its words are in the source.
#   (c) 0.5, since half of its words have moved.
#   (d) 0.8, since "and" does not count as a match.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_2 = "b"
### END SOLUTION
