import numpy as np


def tiny_network(x, y, w1, b1, w2):
    h = b1 + x * w1
    miss = h * w2 - y
    names = ["d_b1", "d_w1", "d_w2", "d_h", "d_y_hat", "loss", "y_hat", "h"]
    values = [2 * miss * w2, 2 * miss * w2 * x, 2 * miss * h, 2 * miss * w2, 2 * miss, miss * miss, miss + y, h]
    return dict(zip(names, values))


def linear_backward(inputs, weights, d_outputs):
    return [np.inner(d_outputs, weights), sum(map(np.outer, inputs, d_outputs)), sum(d_outputs)]


def relu_backward(z, d_h):
    d_h[z <= 0] = 0
    return d_h


def loss_backward(logits, targets):
    losses, slopes = [], []
    for row, target in zip(logits, targets):
        logs = row - np.logaddexp.reduce(row)
        losses.append(-logs[target])
        slopes.append(np.exp(logs) - (np.arange(len(row)) == target))
    return np.mean(losses), np.array(slopes) / len(targets)


def backpropagate(inputs, targets, params):
    h = (inputs.dot(params["w1"]) + params["b1"]).clip(0)
    loss, d_logits = loss_backward(h.dot(params["w2"]) + params["b2"], targets)
    gradients = {}
    d_h, gradients["w2"], gradients["b2"] = linear_backward(h, params["w2"], d_logits)
    _, gradients["w1"], gradients["b1"] = linear_backward(inputs, params["w1"], relu_backward(h, d_h))
    return loss, gradients


question_1 = -24
question_2 = "A"
