import numpy as np
from neural_network import activate, apply_layer, collapse, forward, one_hot

from autograder import mistake


@mistake(
    "one_hot",
    hint={
        "python": "Each 1 stands one column too far left. Ids and numpy's columns both count from 0.",
        "r": "Each 1 stands one column too far left. Ids and R's columns both count from 1.",
    },
)
def counts_from_one(ids, vocabulary_size):
    return np.roll(one_hot(ids, vocabulary_size), -1, axis=1)


@mistake("one_hot", hint="You set the column of every id in every row. Each row should hold a single 1.")
def whole_columns(ids, vocabulary_size):
    return np.tile(one_hot(ids, vocabulary_size).max(axis=0), (len(ids), 1))


@mistake("one_hot", hint="A negative id gets through: numpy counts it from the end. Refuse it yourself.", only="python")
def negative_ids_wrap(ids, vocabulary_size):
    return one_hot(np.where(ids < 0, ids + vocabulary_size, ids), vocabulary_size)


@mistake("activate", hint="Your sigmoid falls as z rises. Look at the sign inside the exponential.")
def falling_sigmoid(z, name):
    return activate(-z if name == "sigmoid" else z, name)


@mistake(
    "activate",
    hint="np.max finds the largest entry, like R's max. ReLU needs the counterpart of R's pmax.",
    only="python",
)
def max_for_maximum(z, name):
    return np.max(z, 0) if name == "relu" else activate(z, name)


@mistake("apply_layer", hint="You add the bias after the activation. It belongs inside.")
def bias_outside(inputs, layer):
    return activate(inputs @ layer["weights"], layer["activation"]) + layer["bias"]


@mistake("apply_layer", hint="Your layer returns the weighted sums as they are. Apply its activation to them.")
def no_activation(inputs, layer):
    return inputs @ layer["weights"] + layer["bias"]


@mistake(
    "forward",
    hint={
        "python": "Only the first layer is applied. Is your return indented so that it is inside the loop?",
        "r": "Only the first layer is applied. Is your return() inside the braces of the loop?",
    },
)
def returns_inside_the_loop(inputs, layers):
    return apply_layer(inputs, layers[0])


@mistake(
    "forward",
    hint={
        "python": "You skip the first layer. A Python list starts at position 0.",
        "r": "You skip the first layer. Go through all of `layers`.",
    },
)
def skips_the_first_layer(inputs, layers):
    return forward(inputs, layers[1:])


@mistake(
    "forward", hint="Your last layer reads the original inputs. Each layer should read what the one before it gave."
)
def layers_not_chained(inputs, layers):
    return [apply_layer(inputs, layer) for layer in layers][-1]


@mistake(
    "collapse", hint="You keep only the last bias. The earlier ones count too, after the later weights act on them."
)
def last_bias_only(layers):
    return {**collapse(layers), "bias": layers[-1]["bias"]}


@mistake(
    "collapse", hint="You add the biases up. An earlier bias first passes through the weights of each later layer."
)
def biases_added_up(layers):
    bias = layers[0]["bias"]
    for layer in layers[1:]:
        bias = bias + layer["bias"]
    return {**collapse(layers), "bias": bias}


@mistake(
    "predict_next",
    hint={
        "python": "You return the highest score itself. Return its position, like R's which.max.",
        "r": "You return the highest score itself. Return its position, which which.max() gives.",
    },
)
def score_for_id(contexts, embedding, layers):
    return forward(embedding[contexts].reshape(len(contexts), -1), layers).max(axis=1)


@mistake("predict_next", hint="You interleave the words' entries. All of the first word's vector comes first.")
def interleaved(contexts, embedding, layers):
    return forward(embedding[contexts].reshape(len(contexts), -1, order="F"), layers).argmax(axis=1)


@mistake(
    "predict_next",
    hint={
        "python": "You find the best row of each column. Each context is a row, so look along axis 1.",
        "r": "You find the best row of each column. Each context is a row, so use apply() with 1.",
    },
)
def best_context_for_each_word(contexts, embedding, layers):
    return forward(embedding[contexts].reshape(len(contexts), -1), layers).argmax(axis=0)


@mistake("question_1", hint="You pass the first sum on as it is. ReLU turns a negative sum into 0.")
def relu_left_out():
    return -15


@mistake("question_1", hint="The bias is added before the activation, not after it.")
def bias_after_relu():
    return 1


@mistake("question_1", hint="ReLU does not drop the minus sign. It turns a negative sum into 0.")
def absolute_value():
    return 25


@mistake("question_1", hint="The second unit still adds its own bias, whatever its input is.")
def second_bias_left_out():
    return 0


@mistake(
    "question_2", hint="Each layer multiplies its input by weights, never by the input itself, so no powers arise."
)
def question_2_a():
    return "a"


@mistake(
    "question_2", hint="That takes a bend between the layers. Think of what `collapse` does to a stack without one."
)
def question_2_c():
    return "c"


@mistake(
    "question_2", hint="The corners between such pieces come from an activation such as ReLU, and this stack has none."
)
def question_2_d():
    return "d"
