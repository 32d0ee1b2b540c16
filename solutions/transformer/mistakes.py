import torch
from transformer import embed, feed_forward, forward, layer_norm, self_attention

from autograder import mistake


@mistake(
    "embed",
    hint={
        "python": "Token ids count from 0 in Python. Unlike in R, an id is already the row's index.",
        "r": "You take the row before the right one. Ids already count from 1, so an id is its row.",
    },
)
def one_based_ids(token_ids, embedding):
    return embed(token_ids - 1, embedding)


@mistake("embed", hint="The first token stands at position 0, not 1.")
def one_based_positions(token_ids, embedding):
    return embed(torch.cat([token_ids[:1], token_ids]), embedding)[1:]


@mistake("embed", hint="This is the slide's exponent. Here a sine and the cosine beside it share one frequency.")
def exponent_from_the_slide(token_ids, embedding):
    columns = torch.arange(embedding.shape[1], dtype=embedding.dtype)
    angles = torch.arange(len(token_ids))[:, None] / 10000 ** (2 * columns / len(columns))
    return embedding[token_ids] + torch.where(columns % 2 == 0, angles.sin(), angles.cos())


@mistake(
    "layer_norm",
    hint={
        "python": "Like R's var, torch's divides by d - 1 unless told otherwise. Layer norm divides by d.",
        "r": "var() and sd() divide by d - 1. Layer norm divides by d.",
    },
)
def sample_variance(x):
    return (x - x.mean(dim=1, keepdim=True)) / torch.sqrt(x.var(dim=1, keepdim=True) + 1e-5)


@mistake("layer_norm", hint="R's scale works on columns. Layer norm standardises each row: one word at a time.")
def standardises_columns(x):
    return layer_norm(x.T).T


@mistake("layer_norm", hint="The small constant belongs under the square root, with the variance.")
def epsilon_outside_the_root(x):
    return (x - x.mean(dim=1, keepdim=True)) / (x.std(dim=1, keepdim=True, unbiased=False) + 1e-5)


@mistake("self_attention", hint="Scale the scores by the width of one head, not the width of the whole model.")
def scales_by_model_width(x, layer, n_heads):
    return self_attention(x, {**layer, "w_q": layer["w_q"] / n_heads**0.5}, n_heads)


@mistake("self_attention", hint="Your tokens can see the words after them. Mask those scores before the softmax.")
def no_mask(x, layer, n_heads):
    parts = ((x @ layer[name]).chunk(n_heads, dim=1) for name in ["w_q", "w_k", "w_v"])
    heads = [(q @ k.T / q.shape[1] ** 0.5).softmax(dim=1) @ v for q, k, v in zip(*parts)]
    return torch.cat(heads, dim=1) @ layer["w_o"]


@mistake("self_attention", hint="A score of 0 still gets weight, since exp(0) is 1. Which score gets none?")
def masks_with_zero(x, layer, n_heads):
    parts = ((x @ layer[name]).chunk(n_heads, dim=1) for name in ["w_q", "w_k", "w_v"])
    heads = [(q @ k.T / q.shape[1] ** 0.5).tril().softmax(dim=1) @ v for q, k, v in zip(*parts)]
    return torch.cat(heads, dim=1) @ layer["w_o"]


@mistake("self_attention", hint="After the heads are joined, one more matrix mixes them.")
def no_output_projection(x, layer, n_heads):
    return self_attention(x, {**layer, "w_o": torch.eye(x.shape[1], dtype=x.dtype)}, n_heads)


@mistake("feed_forward", hint="The ReLU stands between the two linear maps only. The output may be negative.")
def relu_after_both(x, layer):
    return feed_forward(x, layer).relu()


@mistake("transformer_layer", hint="Add each part's output to its input, instead of replacing the input.")
def no_residuals(x, layer, n_heads):
    return feed_forward(layer_norm(self_attention(layer_norm(x), layer, n_heads)), layer)


@mistake("transformer_layer", hint="Only the copy that a part reads is normed. Add its output to x as it was before.")
def norms_the_residual(x, layer, n_heads):
    x = layer_norm(x)
    x = layer_norm(x + self_attention(x, layer, n_heads))
    return x + feed_forward(x, layer)


@mistake("next_word_probabilities", hint="There is one last layer norm before the unembedding.")
def no_final_norm(x, unembedding):
    return (x @ unembedding).softmax(dim=1)


@mistake(
    "forward",
    hint={
        "python": "Lists count from 0 in Python. Your loop skips the first layer.",
        "r": "Your loop skips the first layer.",
    },
)
def skips_the_first_layer(token_ids, weights, n_heads):
    return forward(token_ids, {**weights, "layers": weights["layers"][1:]}, n_heads)


@mistake("forward", hint="Each layer reads the output of the layer before it, not the embeddings.")
def layers_not_chained(token_ids, weights, n_heads):
    return forward(token_ids, {**weights, "layers": weights["layers"][-1:]}, n_heads)


@mistake("question_1", hint="Your variance divides by d - 1, as `var` does in R. Layer norm divides by d.")
def divided_by_three():
    return 1.5


@mistake("question_1", hint="You divide by the variance. Divide by its square root.")
def variance_for_deviation():
    return 1


@mistake("question_1", hint="You subtracted the mean. Now divide by the standard deviation.")
def centred_only():
    return 3


@mistake(
    "question_2", hint="That holds for the feed-forward network. Attention lets other tokens read the third one too."
)
def question_2_a():
    return "a"


@mistake("question_2", hint="The mask works the other way round: a token reads those before it, not those after it.")
def question_2_c():
    return "c"


@mistake("question_2", hint="That would hold without the causal mask. With it, no token can read a later one.")
def question_2_d():
    return "d"
