import numpy as np
from backpropagation import backpropagate, linear_backward, loss_backward, tiny_network

from autograder import mistake


@mistake(
    "tiny_network",
    hint="In Python ^ is not a power, as it is in R, and it fails on decimals. Write two stars.",
    only="python",
)
def caret_for_power(x, y, w1, b1, w2):
    values = tiny_network(x, y, w1, b1, w2)
    return {**values, "loss": (values["y_hat"] - y) ^ 2}


@mistake("tiny_network", hint="All your derivatives have the wrong sign. Does raising y_hat raise this loss?")
def flipped_error(x, y, w1, b1, w2):
    return {name: -value if name[:2] == "d_" else value for name, value in tiny_network(x, y, w1, b1, w2).items()}


@mistake("tiny_network", hint="Your d_w1 skips a link of the chain. w1 acts on the loss through h, so start from d_h.")
def w2_skipped(x, y, w1, b1, w2):
    values = tiny_network(x, y, w1, b1, w2)
    return {**values, "d_w1": values["d_y_hat"] * x}


@mistake("linear_backward", hint="You average the bias's gradient over the examples. Their effects add up.")
def bias_averaged(inputs, weights, d_outputs):
    d_inputs, d_weights, d_bias = linear_backward(inputs, weights, d_outputs)
    return d_inputs, d_weights, d_bias / len(inputs)


@mistake("linear_backward", hint="Your d_weights is transposed. It must have the shape of the weights.")
def weights_transposed(inputs, weights, d_outputs):
    d_inputs, d_weights, d_bias = linear_backward(inputs, weights, d_outputs)
    return d_inputs, d_weights.T, d_bias


@mistake("relu_backward", hint="You apply ReLU to the gradient. The sign of z decides what passes, not that of d_h.")
def relu_of_the_gradient(z, d_h):
    return np.maximum(d_h, 0)


@mistake("relu_backward", hint="This is only ReLU's own slope. The chain rule also needs the gradient that came in.")
def slope_only(z, d_h):
    return (z > 0).astype(float)


@mistake("relu_backward", hint="You let the gradient through where z is exactly 0. There the slope counts as 0.")
def open_at_zero(z, d_h):
    return d_h * (z >= 0)


@mistake("loss_backward", hint="Your gradient is that of the summed loss. The loss is a mean over the rows.")
def not_divided_by_n(logits, targets):
    loss, d_logits = loss_backward(logits, targets)
    return loss, d_logits * len(targets)


@mistake(
    "loss_backward",
    hint={
        "python": "You look one column to the left of each target. Ids already count from 0.",
        "r": "You look one column to the left of each target. Ids already count from 1.",
    },
)
def counts_from_one(logits, targets):
    return loss_backward(logits, targets - 1)


@mistake(
    "loss_backward", hint="A tiny probability rounds to 0, and its log is infinite. Work out log-probabilities first."
)
def log_of_rounded_probability(logits, targets):
    exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
    probs = exponentials / exponentials.sum(axis=1, keepdims=True)
    return -np.log(probs[np.arange(len(targets)), targets]).mean(), loss_backward(logits, targets)[1]


@mistake(
    "loss_backward",
    hint={
        "python": "Every row gets the targets of all rows. Index with the row numbers and the targets, not "
        "with a colon.",
        "r": "Every row gets the targets of all rows. Index with cbind(rows, targets), not with [, targets].",
    },
)
def whole_columns(logits, targets):
    log_probs = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    truth = np.zeros(logits.shape)
    truth[:, targets] = 1
    return -(truth * log_probs).sum() / len(targets), (np.exp(log_probs) - truth) / len(targets)


@mistake("loss_backward", hint="You divide only the one-hot part by n. Put brackets around the whole difference.")
def only_the_truth_divided(logits, targets):
    loss, d_logits = loss_backward(logits, targets)
    truth = np.eye(logits.shape[1])[targets]
    return loss, d_logits * len(targets) + truth - truth / len(targets)


@mistake("backpropagate", hint="On the way back you skip the ReLU, so units that were off still get a gradient.")
def relu_skipped(inputs, targets, params):
    loss, gradients = backpropagate(inputs, targets, params)
    h = np.maximum(inputs @ params["w1"] + params["b1"], 0)
    d_h = loss_backward(h @ params["w2"] + params["b2"], targets)[1] @ params["w2"].T
    return loss, {**gradients, "w1": inputs.T @ d_h, "b1": d_h.sum(axis=0)}


@mistake("backpropagate", hint="The gradient of w2 uses z. The second layer's input was h, after the ReLU.")
def z_for_h(inputs, targets, params):
    loss, gradients = backpropagate(inputs, targets, params)
    z = inputs @ params["w1"] + params["b1"]
    return loss, {**gradients, "w2": z.T @ loss_backward(np.maximum(z, 0) @ params["w2"] + params["b2"], targets)[1]}


@mistake("question_1", hint="The error is the prediction minus the truth. Here the prediction is too low.")
def error_reversed():
    return 24


@mistake("question_1", hint="That is d_h. One link of the chain is left: how much h moves when w1 does.")
def stops_at_h():
    return -8


@mistake("question_1", hint="A factor of 2 is missing. The chain has the 2 from the square, then w2, and then x.")
def link_left_out():
    return -12


@mistake("question_1", hint="That is d_w2. For w1, go back through w2 to h, and from there to w1.")
def other_weight():
    return -16


@mistake(
    "question_2",
    hint="ReLU passes a gradient on only where its input was positive. Here a small nudge leaves its output at 0.",
)
def question_2_b():
    return "b"


@mistake(
    "question_2", hint="That would hold for the absolute value, which slopes down on the left. ReLU is flat there."
)
def question_2_c():
    return "c"


@mistake("question_2", hint="The chain rule multiplies by the slope of ReLU at -2, not by its input.")
def question_2_d():
    return "d"
