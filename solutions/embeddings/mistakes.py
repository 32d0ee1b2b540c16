import numpy as np
from embeddings import cosine_similarity, embed_text, look_up, nearest_neighbours, similarity_matrix

from autograder import mistake


@mistake(
    "look_up",
    hint={
        "python": "You get the row before the right one. Ids count from 0, like Python's rows: no shift is needed.",
        "r": "You get the row before the right one. Ids count from 1, like R's rows: no shift is needed.",
    },
)
def one_based(table, token_ids):
    return look_up(np.roll(table, 1, axis=0), token_ids)


@mistake(
    "look_up",
    hint="Ids outside the table raise no ValueError: your test of them is missing, or its condition lets them through. "
    "numpy reads a negative id as 'from the end'.",
    only="python",
)
def ids_not_checked(table, token_ids):
    return table[token_ids]


@mistake("look_up", hint="An id equal to V gets past your test. With V rows, the last id is V - 1.", only="python")
def last_id_too_high(table, token_ids):
    if min(token_ids) < 0 or max(token_ids) > len(table):
        raise ValueError("A token id is not in the table.")
    return table[token_ids]


@mistake("cosine_similarity", hint="This is the plain dot product. Divide it by the lengths of both vectors.")
def dot_product(a, b):
    return a @ b


@mistake(
    "cosine_similarity", hint="In Python ^ is not a power, and it fails on decimals. Write two stars.", only="python"
)
def caret_for_power(a, b):
    return a @ b / np.sqrt(np.sum(a ^ 2) * np.sum(b ^ 2))


@mistake("cosine_similarity", hint="You divide by the sums of squares. A length is the square root of such a sum.")
def no_square_root(a, b):
    return a @ b / ((a @ a) * (b @ b)) if a.any() and b.any() else 0.0


@mistake(
    "cosine_similarity", hint="You divide by one length and multiply by the other. Put brackets around their product."
)
def lengths_not_bracketed(a, b):
    return cosine_similarity(a, b) * (b @ b)


@mistake(
    "cosine_similarity",
    hint={
        "python": "One vector of zeros gives you 0 / 0, which is nan. Return 0 if either of the two has length 0.",
        "r": "One vector of zeros gives you 0 / 0, which is NaN. Return 0 if either of the two has length 0.",
    },
)
def one_zero_vector(a, b):
    return a @ b / (np.linalg.norm(a) * np.linalg.norm(b)) if a.any() or b.any() else 0.0


@mistake("similarity_matrix", hint="Your matrix is transposed. Each row of `left` gets a row of the answer.")
def transposed(left, right):
    return similarity_matrix(right, left)


@mistake(
    "similarity_matrix",
    hint="Your first column stays 0. Rows and columns count from 0, so start the loop there.",
    only="python",
)
def first_column_skipped(left, right):
    cosines = similarity_matrix(left, right)
    cosines[:, 0] = 0
    return cosines


@mistake("nearest_neighbours", hint="Your list holds the word itself. Leave it out before you take the top.")
def own_neighbour(table, words, word, top_n):
    return [word, *nearest_neighbours(table, words, word, top_n)][:top_n]


@mistake(
    "nearest_neighbours", hint="These are the farthest words. Sorting goes from low to high unless you reverse it."
)
def farthest_first(table, words, word, top_n):
    return nearest_neighbours(table, words, word, len(words))[::-1][:top_n]


@mistake("nearest_neighbours", hint="You drop the best match, but in a tie that can be another word. Drop by name.")
def first_dropped(table, words, word, top_n):
    target = table[words.index(word)]
    return sorted(words, key=lambda other: -cosine_similarity(target, table[words.index(other)]))[1 : top_n + 1]


@mistake(
    "nearest_neighbours",
    hint={
        "python": "The nearest word is missing. The first n items of a list are x[:n], not x[1:n] as in R.",
        "r": "The nearest word is missing. Once the word itself is left out, keep the first of those that remain.",
    },
)
def nearest_skipped(table, words, word, top_n):
    return nearest_neighbours(table, words, word, top_n)[1:]


@mistake("embed_text", hint="You divide by the number of all tokens. Unknown tokens do not count towards the mean.")
def unknowns_counted(table, words, tokens):
    return embed_text(table, words, tokens) * sum(token in words for token in tokens) / max(len(tokens), 1)


@mistake(
    "embed_text",
    hint={
        "python": "You average all entries into one number. Take the mean of each column, with axis=0.",
        "r": "You average all entries into one number. Take the mean of each column, with colMeans().",
    },
)
def mean_of_everything(table, words, tokens):
    vector = embed_text(table, words, tokens)
    return vector.mean() if vector.any() else vector


@mistake("question_1", hint="That is the dot product. A cosine also divides by the lengths of both vectors.")
def dot_product_only():
    return 14


@mistake("question_1", hint="You divide by the squared lengths. A length is the square root of the sum of squares.")
def squared_lengths():
    return 0.06


@mistake("question_1", hint="Divide by the product of the two lengths, not by their sum. A cosine is never above 1.")
def lengths_added():
    return 1.75


@mistake("question_2", hint="That holds for the dot product. A cosine also divides by the length, which has grown too.")
def question_2_a():
    return "a"


@mistake(
    "question_2", hint="The length in the denominator grows tenfold, but look at the dot product in the numerator too."
)
def question_2_b():
    return "b"


@mistake(
    "question_2",
    hint="A cosine nears 1 when the angle between two vectors shrinks. Does stretching one of them turn it?",
)
def question_2_c():
    return "c"
