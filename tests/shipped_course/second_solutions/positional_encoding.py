import numpy as np


def frequencies(d, base=10000.0):
    return np.geomspace(1, 1 / base, d // 2, endpoint=False)


def sinusoids(n, d, base=10000.0):
    return (1j * np.exp(-1j * np.outer(range(n), frequencies(d, base)))).view(float)


def add_positions(embeddings, start=0):
    n, d = embeddings.shape
    return embeddings + sinusoids(n, d) @ shift_matrix(start, d)


def sentence_vector(embeddings, use_positions):
    x = add_positions(embeddings) if use_positions else embeddings
    return sum(np.average(x, 0, np.exp(x @ row / len(row) ** 0.5)) for row in x) / len(x)


def shift_matrix(offset, d):
    angles = offset * frequencies(d)
    return np.kron(np.diag(np.cos(angles)), np.eye(2)) + np.kron(np.diag(np.sin(angles)), [[0, -1], [1, 0]])


question_1 = 0.48
question_2 = "D"
