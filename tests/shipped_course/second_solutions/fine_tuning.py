import math

import numpy as np
from fine_tuning import loss, loss_gradients


def add_words(model, n_new):
    more, same = (0, n_new), (0, 0)
    room = {"embedding": [more, same], "hidden": [same, same], "output": [same, more], "bias": [more]}
    return {name: np.pad(array, room[name], mode="mean") for name, array in model.items()}


def update(model, gradients, rate, frozen=()):
    rates = dict.fromkeys(model, rate) | dict.fromkeys(frozen, 0)
    if len(rates) > len(model):
        raise ValueError
    return {name: model[name] - step * gradients[name] for name, step in rates.items()}


def fine_tune(model, train, validation, rate, n_steps, frozen=()):
    versions = [model]
    while len(versions) <= n_steps:
        versions.append(update(versions[-1], loss_gradients(versions[-1], train), rate, frozen))
    losses = np.array([loss(version, validation) for version in versions])
    return versions[losses.argmin()], losses


def forgetting(before, after, old_data):
    return 100 * math.expm1(loss(after, old_data) - loss(before, old_data))


def with_replay(new_data, old_data, n_old, rng):
    chosen = np.argsort(rng.random(len(old_data[1])))[:n_old]
    return [np.append(new, old[chosen], axis=0) for new, old in zip(new_data, old_data)]


question_1 = 65
question_2 = "(b)"
