import numpy as np
from cross_entropy import cross_entropy, mean_loss, softmax

from autograder import mistake


@mistake("softmax", hint="The exponential of a large logit overflows. Shift first: see 'Large logits' in the handout.")
def overflows(logits):
    return np.exp(logits) / np.exp(logits).sum(axis=-1, keepdims=True)


@mistake(
    "softmax",
    hint={
        "python": "Your whole array sums to 1, but each row should. Tell the sum which axis to work on.",
        "r": "Your whole matrix sums to 1, but each row should. Divide by rowSums(), not by sum().",
    },
)
def one_sum_for_all_rows(logits):
    exponentials = np.exp(logits - logits.max())
    return exponentials / exponentials.sum()


@mistake(
    "softmax",
    hint={
        "python": "You normalise over the first axis, down the columns. The words lie along the last axis.",
        "r": "You normalise down the columns. The words lie along each row, which is the last dimension.",
    },
)
def over_the_first_axis(logits):
    exponentials = np.exp(logits - logits.max(axis=0))
    return exponentials / exponentials.sum(axis=0)


@mistake(
    "softmax",
    hint="You shift by the largest logit of the whole array, so a row of small logits becomes 0/0. Go row by row.",
)
def one_shift_for_all_rows(logits):
    exponentials = np.exp(logits - logits.max())
    return exponentials / exponentials.sum(axis=-1, keepdims=True)


@mistake("cross_entropy", hint="Your loss is negative. The log of a probability is at most 0: look at the sign.")
def no_minus_sign(y_true, y_pred):
    return -cross_entropy(y_true, y_pred)


@mistake("cross_entropy", hint="You use the logarithm to base 2. This course uses the natural one.")
def base_two(y_true, y_pred):
    return cross_entropy(y_true, y_pred) / np.log(2)


@mistake(
    "cross_entropy",
    hint={
        "python": "To numpy, 0 times log(0) is nan. Leave out the words whose true probability is 0.",
        "r": "To R, 0 times log(0) is NaN. Leave out the words whose true probability is 0.",
    },
)
def zero_times_log_zero(y_true, y_pred):
    return -np.sum(y_true * np.log(y_pred))


@mistake("cross_entropy", hint="You score only the likeliest true word. With a soft label, several words count.")
def hard_labels_only(y_true, y_pred):
    return -np.log(y_pred[np.argmax(y_true)])


@mistake(
    "cross_entropy",
    hint="You average over the words. The loss of one prediction is a sum, since y_true already holds the weights.",
)
def mean_over_words(y_true, y_pred):
    return cross_entropy(y_true, y_pred) / np.count_nonzero(y_true)


@mistake(
    "mean_loss", hint="You count word ids from 1, as R does. They start at 0, like Python's indices.", only="python"
)
def one_based_targets(logits, targets):
    return mean_loss(logits, targets - 1)


@mistake("mean_loss", hint="This is the total loss, which grows with the length of the text. Take the average.")
def summed(logits, targets):
    return mean_loss(logits, targets) * len(targets)


@mistake(
    "mean_loss",
    hint="A tiny probability rounds to 0 before you take its log. Work from the logits: see 'Large logits'.",
)
def log_of_softmax(logits, targets):
    return -np.mean(np.log(softmax(logits)[np.arange(len(targets)), targets]))


@mistake(
    "mean_loss",
    hint={
        "python": "You count the columns of `logits`, which are the words. The number of predictions is "
        "logits.shape[0].",
        "r": "You count the columns of `logits`, which are the words. The number of predictions is nrow(logits).",
    },
)
def columns_for_rows(logits, targets):
    size = logits.shape[1]
    return np.mean([mean_loss(logits[row][None], targets[row][None]) for row in range(size)])


@mistake("mean_loss", hint="Only the last row counts. Add each loss to your total, and do not replace the total.")
def last_row_only(logits, targets):
    return mean_loss(logits[-1:], targets[-1:]) / len(targets)


@mistake("perplexity", hint="You raise 2 to the loss. The loss uses natural logs, so the base must match.")
def power_of_two(logits, targets):
    return 2 ** mean_loss(logits, targets)


@mistake(
    "perplexity",
    hint="In Python ^ is not a power, as it is in R, and it fails on decimals. Powers are written with two stars.",
    only="python",
)
def caret_for_power(logits, targets):
    return np.e ^ mean_loss(logits, targets)


@mistake(
    "question_1",
    hint='That is the loss if "Python" were true. The loss looks at the true word, not at the likeliest one.',
)
def likeliest_word():
    return 0.51


@mistake(
    "question_1", hint="You used the logarithm to base 10. The loss uses the natural one, which calculators call ln."
)
def base_ten_by_hand():
    return 0.6


@mistake(
    "question_1", hint="You used the logarithm to base 2. The loss uses the natural one, which calculators call ln."
)
def base_two_by_hand():
    return 2


@mistake("question_1", hint="The logarithm of a probability is negative, and the loss is minus that logarithm.")
def negative_loss():
    return -1.39


@mistake(
    "question_2",
    hint="That happens if you multiply the logits by 5. Adding 5 leaves the gaps between them as they were.",
)
def question_2_a():
    return "a"


@mistake("question_2", hint="The ratios of the logits move towards 1, but softmax depends on their differences.")
def question_2_b():
    return "b"


@mistake(
    "question_2",
    hint="The exponentials do, but so does the sum that you divide them by. Probabilities always sum to 1.",
)
def question_2_d():
    return "d"


@mistake(
    "question_3", hint="Perplexity is e to the power of the loss, so doubling the loss would square the perplexity."
)
def question_3_b():
    return "b"


@mistake("question_3", hint="That is the gap between the perplexities. Take the logarithm of each to get its loss.")
def question_3_c():
    return "c"


@mistake(
    "question_3",
    hint="A higher perplexity means that the model is more surprised by the text, so its loss is not lower.",
)
def question_3_d():
    return "d"
