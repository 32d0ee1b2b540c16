import numpy as np
from word2vec import analogy, cbow_forward, cbow_gradients, make_batches, negative_sampling_step, train

from autograder import mistake


@mistake(
    "cbow_forward",
    hint="Word ids count from 0 in Python. Unlike in R, an id is already the row's index.",
    only="python",
)
def one_based_context(context, w_in, w_out):
    return cbow_forward(context - 1, w_in, w_out)


@mistake("cbow_forward", hint="The hidden vector is the mean of the context's rows, not their sum.")
def sums_the_context(context, w_in, w_out):
    return cbow_forward(context, w_in * len(context), w_out)


@mistake("cbow_forward", hint="A word that occurs twice in the context counts twice in the mean.")
def drops_repeated_words(context, w_in, w_out):
    return cbow_forward(np.unique(context), w_in, w_out)


@mistake("cbow_forward", hint="exp overflows on large scores. Softmax stays the same if all scores shift equally.")
def overflowing_softmax(context, w_in, w_out):
    exponentials = np.exp(w_in[context].mean(axis=0) @ w_out)
    return exponentials / exponentials.sum()


@mistake("cbow_loss", hint="A tiny probability is rounded to 0, whose log is infinite. Work from the scores instead.")
def log_of_rounded_probability(context, target, w_in, w_out):
    return -np.log(cbow_forward(context, w_in, w_out)[target])


@mistake("cbow_loss", hint="The log of the sum has the wrong sign. The loss is that log minus the score of the target.")
def log_sum_subtracted(context, target, w_in, w_out):
    scores = w_in[context].mean(axis=0) @ w_out
    return -scores[target] - np.logaddexp.reduce(scores)


@mistake(
    "cbow_gradients", hint="The hidden vector is a mean, so each context word gets only its share of the gradient."
)
def undivided_gradient(context, target, w_in, w_out):
    gradient_in, gradient_out = cbow_gradients(context, target, w_in, w_out)
    return gradient_in * len(context), gradient_out


@mistake(
    "cbow_gradients",
    hint={
        "python": "A word that is in the context twice gets its share only once. The shares should add up. "
        "In a loop, `=` replaces the earlier share. With an array of ids, even `+=` counts a repeated id once.",
        "r": "A word that is in the context twice gets its share only once. The shares should add up. "
        "Assigning to A[context, ] counts a repeated id once.",
    },
)
def repeated_rows_count_once(context, target, w_in, w_out):
    gradient_in, gradient_out = cbow_gradients(context, target, w_in, w_out)
    occurrences = np.bincount(context, minlength=len(w_in))
    return gradient_in / np.maximum(occurrences, 1)[:, None], gradient_out


@mistake("negative_sampling_step", hint="The gradient points uphill. Step against it.")
def steps_uphill(contexts, candidates, w_in, w_out, rate):
    return negative_sampling_step(contexts, candidates, w_in, w_out, -rate)


@mistake("negative_sampling_step", hint="Add up the changes of a batch's examples; do not average them.")
def averages_the_batch(contexts, candidates, w_in, w_out, rate):
    return negative_sampling_step(contexts, candidates, w_in, w_out, rate / len(contexts))


@mistake(
    "negative_sampling_step",
    hint={
        "python": "You take column 1 of the candidates for the true word. Columns count from 0.",
        "r": "You take column 2 of the candidates for the true word. It is in column 1.",
    },
)
def target_in_column_one(contexts, candidates, w_in, w_out, rate):
    return negative_sampling_step(contexts, candidates[:, [1, 0, *range(2, candidates.shape[1])]], w_in, w_out, rate)


@mistake("negative_sampling_step", hint="w_out is right, but w_in moves the wrong way. Both changes are subtracted.")
def w_in_goes_uphill(contexts, candidates, w_in, w_out, rate):
    new_in, new_out = negative_sampling_step(contexts, candidates, w_in.copy(), w_out, rate)
    return 2 * w_in - new_in, new_out


@mistake("train", hint="If both matrices start at zero, every gradient is zero too. One must start at random.")
def starts_at_zero(tokens, vocab_size, dim, epochs, rng):
    w_in, w_out = np.zeros((vocab_size, dim)), np.zeros((dim, vocab_size))
    for _ in range(epochs):
        for contexts, candidates in make_batches(tokens, rng):
            w_in, w_out = negative_sampling_step(contexts, candidates, w_in, w_out, 0.05)
    return w_in


@mistake(
    "train",
    hint={
        "python": "The same seed should give the same vectors. Draw every random number from the given rng.",
        "r": "The same seed should give the same vectors. Call set.seed(rng) before you draw anything.",
    },
)
def ignores_the_generator(tokens, vocab_size, dim, epochs, rng):
    return train(tokens, vocab_size, dim, epochs, np.random.default_rng())


@mistake("analogy", hint="These are the neighbours of the first word. Subtract the second and add the third.")
def neighbours_of_first_word(vectors, words, a, b, c, top_n=5, exclude_inputs=False):
    ranked = analogy(vectors, words, a, a, a, len(words))
    return [word for word in ranked if not (exclude_inputs and word in (a, b, c))][:top_n]


@mistake("analogy", hint="Scale each of the three vectors to length one first, or the longest decides the answer.")
def unscaled_inputs(vectors, words, a, b, c, top_n=5, exclude_inputs=False):
    query = vectors[words.index(a)] - vectors[words.index(b)] + vectors[words.index(c)]
    ranked = [words[index] for index in np.argsort(-(vectors @ query) / np.linalg.norm(vectors, axis=1))]
    return [word for word in ranked if not (exclude_inputs and word in (a, b, c))][:top_n]


@mistake("analogy", hint="Sorting puts the smallest cosine first. The nearest word has the largest.")
def farthest_first(vectors, words, a, b, c, top_n=5, exclude_inputs=False):
    return analogy(vectors, words, a, b, c, len(words), exclude_inputs)[::-1][:top_n]


@mistake("analogy", hint="Leave out the three inputs before you take the top words, or the list comes up short.")
def excludes_after_cutting(vectors, words, a, b, c, top_n=5, exclude_inputs=False):
    return [word for word in analogy(vectors, words, a, b, c, top_n) if not (exclude_inputs and word in (a, b, c))]


@mistake(
    "analogy",
    hint="With `exclude_inputs`, the three words are still there. Compare with the variables a, b and c, "
    "without quotes.",
)
def inputs_never_excluded(vectors, words, a, b, c, top_n=5, exclude_inputs=False):
    return analogy(vectors, words, a, b, c, top_n)


@mistake("question_1", hint="You add the two rows up. The hidden vector is their mean.")
def rows_summed():
    return 0.88


@mistake("question_1", hint="You divide the scores by their sum. Softmax takes their exponentials first.")
def no_exponentials():
    return 0.67


@mistake("question_1", hint="That is the score of the first word. Softmax turns the scores into probabilities.")
def score_only():
    return 2


@mistake("question_2", hint="CBOW is never told what a word means. All that it sees is which words stand around it.")
def question_2_a():
    return "a"


@mistake(
    "question_2",
    hint="Two words need not meet. Each vector is shaped by the words around it, and those are the same here.",
)
def question_2_b():
    return "b"


@mistake("question_2", hint="Each word has a row of its own, so an update to one takes nothing from the other.")
def question_2_c():
    return "c"
