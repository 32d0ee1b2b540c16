import numpy as np
from positional_encoding import add_positions, frequencies, sentence_vector, shift_matrix, sinusoids

from autograder import mistake


@mistake("frequencies", hint="In Python ^ is not a power, and it fails on decimals. Write two stars.", only="python")
def caret_for_power(d, base=10000.0):
    return 1 / (base ^ (np.arange(0, d, 2) / d))


@mistake(
    "frequencies",
    hint={
        "python": "Your pairs count from 1, as in R. Pair 0 comes first, and has a frequency of 1.",
        "r": "Your pairs count from 1. The first has k = 0, and a frequency of 1.",
    },
)
def pairs_from_one(d, base=10000.0):
    return base ** (-2 * np.arange(1, d // 2 + 1) / d)


@mistake("frequencies", hint="Your frequencies rise, but they should fall. Divide by the power of the base.")
def not_inverted(d, base=10000.0):
    return 1 / frequencies(d, base)


@mistake(
    "frequencies",
    hint="Only the 2 is in your exponent. A power is worked out first, so put brackets around all of 2k / d.",
)
def exponent_not_bracketed(d, base=10000.0):
    return 1 / (base**2 * np.arange(d // 2) / d)


@mistake(
    "sinusoids",
    hint="This is the slide's formula, with a frequency for each column. Here a sine and its cosine share one.",
)
def exponent_of_the_slide(n, d, base=10000.0):
    angles = np.arange(n)[:, None] / base ** (2 * np.arange(d) / d)
    return np.where(np.arange(d) % 2, np.cos(angles), np.sin(angles))


@mistake(
    "sinusoids",
    hint={
        "python": "Your positions start at 1, as in R. The first word is at position 0.",
        "r": "Your positions start at 1. The first word is in row 1, but its position t is 0.",
    },
)
def positions_from_one(n, d, base=10000.0):
    return sinusoids(n + 1, d, base)[1:]


@mistake("sinusoids", hint="You put all the sines first and then all the cosines. They should take turns.")
def sines_then_cosines(n, d, base=10000.0):
    table = sinusoids(n, d, base)
    return np.hstack([table[:, ::2], table[:, 1::2]])


@mistake("sinusoids", hint="Your table is the same whatever `base` is. Pass that argument on.")
def base_not_passed_on(n, d, base=10000.0):
    return sinusoids(n, d)


@mistake(
    "add_positions",
    hint="`+=` changes the caller's array, unlike anything in R. Make a new array for the sum.",
    only="python",
)
def added_in_place(embeddings, start=0):
    embeddings[:] = add_positions(embeddings, start)
    return embeddings


@mistake("add_positions", hint="Your positions always begin at 0. The first row is at position `start`.")
def start_ignored(embeddings, start=0):
    return add_positions(embeddings)


@mistake(
    "sentence_vector", hint="You add the positions after attention, when the order is already lost. Add them first."
)
def positions_added_last(embeddings, use_positions):
    return sentence_vector(embeddings, False) + use_positions * sinusoids(*embeddings.shape).mean(axis=0)


@mistake(
    "sentence_vector",
    hint={
        "python": "You get one number for each word. Average over the words, with axis=0, to get one for each column.",
        "r": "You get one number for each word. Average over the words, with colMeans(), to get one for each column.",
    },
)
def mean_of_each_row(embeddings, use_positions):
    words = add_positions(embeddings) if use_positions else embeddings
    exponentials = np.exp(words @ words.T / np.sqrt(words.shape[1]))
    return (exponentials / exponentials.sum(axis=1, keepdims=True) @ words).mean(axis=1)


@mistake("shift_matrix", hint="Your matrix shifts the wrong way. The encoding is a row, and stands left of the matrix.")
def turned_backwards(offset, d):
    return shift_matrix(offset, d).T


@mistake("question_1", hint="Even columns hold sines, and odd columns hold cosines.")
def cosine_for_sine():
    return 0.88


@mistake("question_1", hint="Your frequency is 0.01. With this base, and k = 1 for columns 2 and 3, it is larger.")
def usual_base():
    return 0.05


@mistake("question_1", hint="That is column 1. Columns count from 0, so column 2 is the third.")
def column_one():
    return 0.28


@mistake("question_1", hint="Your calculator is set to degrees. Switch it to radians.")
def degrees():
    return 0.01


@mistake(
    "question_2",
    hint="Attention compares a word with all the words, near or far. Nothing in a score says who stands beside whom.",
)
def question_2_a():
    return "a"


@mistake(
    "question_2", hint="The rows trade places, but each word takes its own query along. Follow the word, not the row."
)
def question_2_b():
    return "b"


@mistake("question_2", hint="Each weight stays with its own word, and the order of its terms does not change a sum.")
def question_2_c():
    return "c"
