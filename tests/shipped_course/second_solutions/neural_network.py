import numpy as np

ACTIVATIONS = {"relu": lambda z: z * (z > 0), "sigmoid": lambda z: (1 + np.tanh(z / 2)) / 2, "identity": lambda z: z}


def one_hot(ids, vocabulary_size):
    if not set(ids) <= set(range(vocabulary_size)):
        raise ValueError
    return [[int(word == column) for column in range(vocabulary_size)] for word in ids]


def activate(z, name):
    if name not in ACTIVATIONS:
        raise ValueError
    return ACTIVATIONS[name](z)


def apply_layer(inputs, layer):
    return np.array([activate(layer["weights"].T.dot(row) + layer["bias"], layer["activation"]) for row in inputs])


def forward(inputs, layers):
    return forward(apply_layer(inputs, layers[0]), layers[1:]) if layers else inputs


def collapse(layers):
    """A linear map is known from what it does to zero and to each unit vector."""
    linear = [dict(layer, activation="identity") for layer in layers]
    size = len(layers[0]["weights"])
    bias = forward(np.zeros((1, size)), linear)[0]
    return {"activation": "identity", "bias": bias, "weights": forward(np.eye(size), linear) - bias}


def predict_next(contexts, embedding, layers):
    return [forward([np.concatenate([embedding[word] for word in context])], layers).argmax() for context in contexts]


question_1 = 5
question_2 = "(b)"
