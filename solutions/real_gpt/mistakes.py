import numpy as np
import real_gpt as right

from autograder import mistake


@mistake("split_layers", hint='As text, "10" sorts before "2". Turn the layer numbers into whole numbers first.')
def sorts_as_text(weights):
    layers = right.split_layers(weights)
    return [layers[int(number)] for number in sorted(map(str, range(len(layers))))]


@mistake("split_layers", hint="Layer 0 is missing. Python, and these names, count from 0.")
def counts_from_one(weights):
    return right.split_layers(weights)[1:]


@mistake("layer_norm", hint="The variance here divides by d. R's var() divides by d - 1.")
def sample_variance(x, weight, bias):
    return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True, ddof=1) + 1e-5) * weight + bias


@mistake("layer_norm", hint="Add 1e-5 to the variance, under the square root, not to the standard deviation.")
def epsilon_outside_root(x, weight, bias):
    return (x - x.mean(1, keepdims=True)) / (x.std(1, keepdims=True) + 1e-5) * weight + bias


@mistake("layer_norm", hint="Unlike your earlier layer norm, GPT-2's ends with a learned weight and bias.")
def nothing_learned(x, weight, bias):
    return right.layer_norm(x, 1, 0)


@mistake("feed_forward", hint="GPT-2 uses GELU between the two matrices, not ReLU.")
def relu(x, layer):
    hidden = x @ layer["mlp.c_fc.weight"] + layer["mlp.c_fc.bias"]
    return np.maximum(hidden, 0) @ layer["mlp.c_proj.weight"] + layer["mlp.c_proj.bias"]


@mistake("feed_forward", hint="In Python a power is written **. The ^ of R means something else here.")
def caret(x, layer):
    return (x @ layer["mlp.c_fc.weight"]) ^ 3


@mistake("self_attention", hint="Scale the scores by the square root of one head's width, not the whole model's.")
def scaled_by_model_width(x, layer, n_heads):
    factor = np.repeat([n_heads**-0.5, 1, 1], x.shape[1])
    scaled = {name: array * factor for name, array in layer.items() if "c_attn" in name}
    return right.self_attention(x, layer | scaled, n_heads)


@mistake("self_attention", hint="Both of GPT-2's attention matrices have a bias to add.")
def no_biases(x, layer, n_heads):
    return right.self_attention(x, layer | {"attn.c_attn.bias": 0, "attn.c_proj.bias": 0}, n_heads)


@mistake("logits", hint="Add the learned positions, wpe.weight, to the token embeddings.")
def no_positions(token_ids, weights, n_heads):
    return right.logits(token_ids, weights | {"wpe.weight": 0 * weights["wpe.weight"]}, n_heads)


@mistake("logits", hint="Return the scores themselves. The softmax belongs in generate.")
def probabilities(token_ids, weights, n_heads):
    shares = np.exp(right.logits(token_ids, weights, n_heads))
    return shares / shares.sum(1, keepdims=True)


@mistake("generate", hint="Return the given ids too, followed by the new ones.")
def only_new(token_ids, weights, n_heads, n_new, temperature, rng):
    return right.generate(token_ids, weights, n_heads, n_new, temperature, rng)[len(token_ids) :]


@mistake("generate", hint="Divide the scores by the temperature; multiplying turns its effect around.")
def multiplies(token_ids, weights, n_heads, n_new, temperature, rng):
    return right.generate(token_ids, weights, n_heads, n_new, temperature and 1 / temperature, rng)


@mistake("question_1", hint="The text is that long by then, but the model has position embeddings for only C tokens.")
def whole_text():
    return 10


@mistake(
    "question_1", hint="That is the length of the finished text. The model has position embeddings for only C tokens."
)
def finished_text():
    return 11


@mistake("question_1", hint="Each new token joins the text, and the model reads it in the next round.")
def prompt_only():
    return 6


@mistake(
    "question_1", hint="Only the last row of logits is used, but attention makes that row from earlier tokens too."
)
def last_token_only():
    return 1


@mistake("question_2", hint="A seed matters only if something is drawn. How is a token chosen at temperature 0?")
def question_2_a():
    return "a"


@mistake("question_2", hint="Every token is chosen by the same rule as the first, from a text that is still the same.")
def question_2_b():
    return "b"


@mistake(
    "question_2",
    hint="The best token depends on the text so far, which grows at each step. Phrases may repeat, but need not.",
)
def question_2_d():
    return "d"
