import math
import statistics


def layer_parameters(d, hidden):
    return sum((inputs + 1) * outputs for inputs, outputs in [(d, d)] * 4 + [(d, hidden), (hidden, d), (1, d), (1, d)])


def model_parameters(vocabulary_size, context, d, n_layers, tied=True):
    return d * (vocabulary_size * (2 - tied) + context + 2 + n_layers * (12 * d + 13))


def fit_power_law(sizes, losses, floor=0.0):
    slope, intercept = statistics.linear_regression([*map(math.log, sizes)], [math.log(x - floor) for x in losses])
    return [math.exp(intercept), -slope]


def size_for_loss(target, a, alpha, floor=0.0):
    return math.exp((math.log(a) - math.log(target - floor)) / alpha) if target > floor else math.inf


def split_budget(compute, a, alpha, b, beta):
    """A search, in place of the first-order condition."""

    def loss(log_size):
        size = math.exp(log_size)
        return a * size**-alpha + b * (compute / 6 / size) ** -beta

    low, high = -100, 100
    for _ in range(200):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (low, right) if loss(left) < loss(right) else (left, high)
    return math.exp(low), compute / 6 / math.exp(low)


question_1 = 2.5
question_2 = " c "
