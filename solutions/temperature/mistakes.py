import numpy as np
from temperature import apply_temperature

from autograder import mistake


def _require_positive(temperature):
    if temperature <= 0:
        raise ValueError("The temperature must be greater than 0.")


def _softmax(scores):
    exponentials = np.exp(scores - scores.max())
    return exponentials / exponentials.sum()


@mistake("apply_temperature", hint="Your temperature works backwards: a high one should flatten. Divide by it.")
def multiplied(probs, temperature):
    _require_positive(temperature)
    return _softmax(np.log(probs) * temperature)


@mistake("apply_temperature", hint="You treat the probabilities as logits. The formula starts with their logarithms.")
def no_logarithm(probs, temperature):
    _require_positive(temperature)
    return _softmax(probs / temperature)


@mistake("apply_temperature", hint="Your numbers do not sum to 1. The last step of the formula is missing.")
def not_normalised(probs, temperature):
    _require_positive(temperature)
    return probs ** (1 / temperature)


@mistake(
    "apply_temperature",
    hint={
        "python": "At a very low temperature all your numbers round to 0, and 0/0 is nan. See 'Three edges' "
        "in the handout.",
        "r": "At a very low temperature all your numbers round to 0, and 0/0 is NaN. See 'Three edges' in the handout.",
    },
)
def underflows(probs, temperature):
    _require_positive(temperature)
    powers = probs ** (1 / temperature)
    return powers / powers.sum()


@mistake(
    "apply_temperature",
    hint={
        "python": "A tiny number added before the log brings impossible words back. You do not need it: "
        "exp(-inf) is 0.",
        "r": "A tiny number added before the log brings impossible words back. You do not need it: exp(-Inf) is 0.",
    },
)
def tiny_number_added(probs, temperature):
    _require_positive(temperature)
    return _softmax(np.log(probs + 1e-10) / temperature)


@mistake(
    "apply_temperature",
    hint={
        "python": "A temperature of 0 or below should raise a ValueError, like stop() in R.",
        "r": "A temperature of 0 or below should be an error. Call stop().",
    },
)
def accepts_any_temperature(probs, temperature):
    return _softmax(np.log(probs) / temperature)


@mistake(
    "apply_temperature",
    hint="In Python ^ is not a power, as it is in R, and it fails on decimals. Powers are written with two stars.",
    only="python",
)
def caret_for_power(probs, temperature):
    _require_positive(temperature)
    powers = probs ^ (1 / temperature)
    return powers / powers.sum()


@mistake(
    "apply_temperature",
    hint="The temperature has no effect. Take the logarithm first, and then divide that by the temperature.",
)
def divided_before_the_log(probs, temperature):
    _require_positive(temperature)
    return _softmax(np.log(probs / temperature))


@mistake("apply_temperature", hint="Your largest number is always 1. Divide the exponentials by their own sum.")
def shifted_but_not_normalised(probs, temperature):
    adjusted = apply_temperature(probs, temperature)
    return adjusted / adjusted.max()


@mistake(
    "sample",
    hint={
        "python": "Your indices start at 1, as in R. In Python the first word is number 0.",
        "r": "Your positions are one too high. In R the words run from 1 to length(probs).",
    },
)
def one_based(probs, temperature, n, rng):
    return rng.choice(len(probs), size=n, p=apply_temperature(probs, temperature)) + 1


@mistake("sample", hint="You draw from the original probabilities. Apply the temperature first.")
def temperature_ignored(probs, temperature, n, rng):
    return rng.choice(len(probs), size=n, p=probs)


@mistake("sample", hint="You always take the likeliest word. Sampling gives every word its chance.")
def always_the_likeliest(probs, temperature, n, rng):
    return np.full(n, np.argmax(probs))


@mistake(
    "sample",
    hint={
        "python": "You make a generator with a seed of your own. Draw from the one that you are given.",
        "r": "You set a seed of your own. Call set.seed(rng), with the seed that you are given.",
    },
)
def own_seed(probs, temperature, n, rng):
    return np.random.default_rng(42).choice(len(probs), size=n, p=apply_temperature(probs, temperature))


@mistake(
    "sample",
    hint={
        "python": "The functions in np.random use a hidden generator of their own. Draw from rng.",
        "r": "The same seed should give the same draws. Call set.seed(rng) before you draw.",
    },
)
def global_generator(probs, temperature, n, rng):
    return np.random.choice(len(probs), size=n, p=apply_temperature(probs, temperature))


@mistake(
    "sample",
    hint={
        "python": "You make one draw too few. range(1, n) has only n - 1 numbers, and range(n) has n.",
        "r": "You make one draw too few. Return n of them.",
    },
)
def one_draw_short(probs, temperature, n, rng):
    return rng.choice(len(probs), size=n - 1, p=apply_temperature(probs, temperature))


@mistake("question_1", hint="You raised the probabilities to the power T. The power is 1 / T.")
def squared():
    return 0.94


@mistake("question_1", hint="You took the root of 0.8. Do the same for the other word, and then make the two sum to 1.")
def root_only():
    return 0.89


@mistake("question_1", hint="You treat the probabilities as logits. The formula starts with their logarithms.")
def probabilities_as_logits():
    return 0.57


@mistake("question_1", hint="It is the logarithms that are divided by the temperature, not the probabilities.")
def halved():
    return 0.4


@mistake(
    "question_2", hint="That is what a low temperature does. Dividing by 5 shrinks the gaps between the logarithms."
)
def question_2_a():
    return "a"


@mistake(
    "question_2", hint="All the logarithms are divided by the same positive number, which cannot change their order."
)
def question_2_c():
    return "c"


@mistake(
    "question_2", hint="The draws follow the probabilities, so they can only vary more if the probabilities change."
)
def question_2_d():
    return "d"


@mistake("question_3", hint="A low temperature makes a model consistent, not correct. Which answer does it favour?")
def question_3_a():
    return "a"


@mistake("question_3", hint="Equal chances are what a very high temperature gives.")
def question_3_b():
    return "b"


@mistake("question_3", hint="That holds at temperature 1. A lower one widens the gap between the two answers.")
def question_3_c():
    return "c"
