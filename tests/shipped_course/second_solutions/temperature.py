import bisect
import itertools


def apply_temperature(probs, temperature):
    if not temperature > 0:
        raise ValueError
    powers = [(p / max(probs)) ** (1 / temperature) for p in probs]
    return [power / sum(powers) for power in powers]


def sample(probs, temperature, n, rng):
    edges = list(itertools.accumulate(apply_temperature(probs, temperature)))
    return [bisect.bisect(edges, rng.random() * edges[-1]) for _ in range(n)]


question_1 = 0.67
question_2 = "B"
question_3 = "(d)"
