"""Cleaning a crawl of the web: junk, copies, near copies, and test questions that leaked in.

Throughout, the words of a text are `text.lower().split()`. Punctuation stays attached to its word.
"""

from __future__ import annotations


def quality_problems(text: str, min_words: int = 5) -> list[str]:
    """Return the names of all the rules that a text breaks, in this order. A good text gives [].

    "short": it has fewer than `min_words` words; `min_words` is 1 or more.
    "symbols": more than 30% of its words hold no letter at all. A letter is what `str.isalpha` accepts.
    "repetitive": its different words number less than half of all its words.

    A text that is exactly at a limit passes that rule. A text without words is only "short".
    """
    # YOUR CODE HERE
    raise NotImplementedError


def drop_exact_duplicates(documents: list[str]) -> list[str]:
    """Keep only the first of all documents that have the same words in the same order.

    So capitals and spacing make no difference, but punctuation does. Return the kept documents as they were written,
    in their original order. The list may be empty.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def shingles(text: str, size: int) -> set[str]:
    """Return the set of all runs of `size` consecutive words, each joined by single spaces.

    `size` is 1 or more. A text with fewer than `size` words gives the empty set.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def jaccard(a: set[str], b: set[str]) -> float:
    """Return the number of items in both sets, divided by the number in at least one. Two empty sets give 0."""
    # YOUR CODE HERE
    raise NotImplementedError


def drop_near_duplicates(documents: list[str], size: int, threshold: float) -> list[str]:
    """Go through the documents in order, and drop each that is too like one that was kept before it.

    Args:
        documents: texts; the list may be empty.
        size: the number of words in a shingle.
        threshold: above 0, and at most 1. "Too like" means that the Jaccard similarity of the two sets of shingles
            is this or more. A document that was dropped is not compared with later ones.

    Returns:
        The kept documents as they were written, in their original order.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def contamination(question: str, documents: list[str], size: int) -> float:
    """Return the share of a test question's different shingles that occur in any of the documents.

    The shingles may come from different documents, but no shingle runs from one document into the next.
    If the question has no shingles, or there are no documents, return 0.
    """
    # YOUR CODE HERE
    raise NotImplementedError


# Question 1. With shingles of two words, what is the Jaccard similarity of "prices rose fast in may" and "prices
# rose slowly in may"?
# Answer with a number, rounded to two decimals.
# YOUR CODE HERE
question_1 = ...

# Question 2. Half the questions of a test, with their answers, leaked into the training data. What does that do to
# the score of the model?
#   (a) It overstates how well the model does on new questions.
#   (b) It understates how well the model does on new questions.
#   (c) It stays fair, as long as exact duplicates were dropped.
#   (d) It gets noisier, but is right on average.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 = ...
