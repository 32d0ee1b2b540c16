import numpy as np
from scaling import fit_power_law, layer_parameters, model_parameters, size_for_loss, split_budget

from autograder import mistake


@mistake(
    "layer_parameters",
    hint="In Python ^ is not a power: on whole numbers it silently flips bits. Write two stars.",
    only="python",
)
def caret_for_power(d, hidden):
    return layer_parameters(d, hidden) - 4 * d**2 + 4 * (d ^ 2)


@mistake(
    "layer_parameters", hint="You leave out the biases. Each linear map has one for every number that it puts out."
)
def no_biases(d, hidden):
    return layer_parameters(d, hidden) - 5 * d - hidden


@mistake("layer_parameters", hint="You assume that the hidden size is 4 times d. Use the argument `hidden`.")
def hidden_size_assumed(d, hidden):
    return layer_parameters(d, 4 * d)


@mistake("model_parameters", hint="You are short by one layer norm: there is one more after the last layer.")
def no_final_norm(vocabulary_size, context, d, n_layers, tied=True):
    return model_parameters(vocabulary_size, context, d, n_layers, tied) - 2 * d


@mistake("model_parameters", hint="You always count an output matrix. A tied model reuses its token vectors.")
def never_tied(vocabulary_size, context, d, n_layers, tied=True):
    return model_parameters(vocabulary_size, context, d, n_layers, False)


@mistake("fit_power_law", hint="You return the slope, but alpha is minus the slope.")
def slope_for_alpha(sizes, losses, floor=0.0):
    a, alpha = fit_power_law(sizes, losses, floor)
    return a, -alpha


@mistake("fit_power_law", hint="You return the intercept, which is the logarithm of a. Undo the logarithm.")
def intercept_for_a(sizes, losses, floor=0.0):
    a, alpha = fit_power_law(sizes, losses, floor)
    return np.log(a), alpha


@mistake("size_for_loss", hint="You ignore the floor. Only the part of the loss above it follows the power law.")
def floor_ignored(target, a, alpha, floor=0.0):
    return size_for_loss(target, a, alpha) if target > floor else np.inf


@mistake("split_budget", hint="You overspend six times. Each parameter costs 6 operations for each token.")
def six_forgotten(compute, a, alpha, b, beta):
    return split_budget(6 * compute, a, alpha, b, beta)


@mistake("split_budget", hint="You make the two losses equal. At the optimum their marginal returns are equal instead.")
def equal_losses(compute, a, alpha, b, beta):
    return split_budget(compute, a / alpha, alpha, b / beta, beta)


@mistake("question_1", hint="Only the part above the floor shrinks. No size gets below the floor.")
def floor_shrinks_too():
    return 1.5


@mistake("question_1", hint="That is the part above the floor. Add the floor again.")
def floor_not_added():
    return 0.5


@mistake("question_1", hint="Alpha is an exponent, not a factor. Work out 16 to the power -0.25.")
def alpha_as_factor():
    return 2.25


@mistake(
    "question_2", hint="That holds for the biases and the embeddings. A matrix of weights grows in both directions."
)
def question_2_a():
    return "a"


@mistake(
    "question_2",
    hint="The number of layers stays the same, but each matrix in a layer has d rows or d columns, or both.",
)
def question_2_b():
    return "b"


@mistake(
    "question_2",
    hint="The hidden size is one side of a matrix, not a third direction. Count the entries of one matrix.",
)
def question_2_d():
    return "d"
