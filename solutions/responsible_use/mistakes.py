import itertools
import re

import numpy as np
from responsible_use import content_words, extract_numbers, support, swap_words, unsupported_claims

from autograder import mistake


@mistake("extract_numbers", hint="You cut a number in two at a comma. A comma before three digits is part of it.")
def split_at_commas(text):
    return extract_numbers(text.replace(",", " "))


@mistake("extract_numbers", hint="You cut a number in two at its decimal point. Let your pattern take decimals too.")
def split_at_points(text):
    return extract_numbers(text.replace(".", " "))


@mistake("support", hint="You compare only words, so an invented figure passes. Check the claim's numbers first.")
def numbers_ignored(claim, source):
    return support(re.sub(r"\d", "", claim), source)


@mistake("support", hint="You divide by the source's words, which punishes a long source. Divide by the claim's.")
def share_of_the_source(claim, source):
    if not content_words(claim):
        return support(claim, source)
    return support(claim, source) * len(content_words(claim)) / len(content_words(source))


@mistake("unsupported_claims", hint="You pool the sources, so scraps of several can back a claim. Try them one by one.")
def sources_pooled(claims, sources, threshold):
    return unsupported_claims(claims, [" ".join(sources)], threshold)


@mistake(
    "unsupported_claims", hint="You flag a claim as soon as one source fails to back it. One good source is enough."
)
def every_source_needed(claims, sources, threshold):
    return [claim for claim in claims if not sources or any(support(claim, source) < threshold for source in sources)]


@mistake("swap_words", hint="You swap in one direction only. The second word of a pair must become the first as well.")
def one_direction(text, pairs):
    firsts = dict(pairs)
    return re.sub("[A-Za-z]+", lambda word: swap_words(word[0], pairs) if word[0].lower() in firsts else word[0], text)


@mistake("paired_gap", hint="Unlike R's sd, numpy's std divides by n. Its argument `ddof` changes that.")
def population_deviation(original, swapped):
    return np.mean(original - swapped), np.std(original - swapped) / np.sqrt(len(original))


@mistake("paired_gap", hint="You treat the scores as two independent samples. They are pairs: use their differences.")
def unpaired(original, swapped):
    return np.mean(original - swapped), np.sqrt((original.var(ddof=1) + swapped.var(ddof=1)) / len(original))


def _sums(differences):
    return np.array(list(itertools.product([1, -1], repeat=len(differences)))) @ differences


@mistake("sign_flip_p_value", hint="Your test is one-sided. A sum that is as far out on the other side counts too.")
def one_sided(differences):
    return np.mean(_sums(differences) >= differences.sum() - 1e-9)


@mistake("sign_flip_p_value", hint="You count only sums beyond the observed one. Those that equal it count too.")
def ties_left_out(differences):
    return np.mean(np.abs(_sums(differences)) > abs(differences.sum()) + 1e-9)


@mistake("question_1", hint="The test is two-sided, so a sum that is as far from zero on the other side counts too.")
def one_side():
    return 0.0625


@mistake("question_1", hint="The observed signs are one of the ways, and a sum that is just as far from zero counts.")
def observed_left_out():
    return 0


@mistake("question_1", hint="Each of the four differences has two signs, so the number of ways is 2 to the power 4.")
def eight_ways():
    return 0.25


@mistake("question_2", hint="The audit knows nothing of meaning. It compares only numbers and sets of words.")
def question_2_a():
    return "a"


@mistake("question_2", hint="A set of words has no order, so moving a word changes nothing.")
def question_2_c():
    return "c"


@mistake("question_2", hint="A stop word is left out of the claim too, so it is not in the denominator either.")
def question_2_d():
    return "d"
