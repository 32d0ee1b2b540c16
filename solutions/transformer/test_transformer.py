import numpy as np
import pytest
import torch

from autograder import assert_close, read_choice, read_number, tenths

# "The economist studies" on its way through the handout's model. Each stage starts from the right
# answer to the stage before, so the first check that fails shows where your model departs.
TOKEN_IDS = [123, 456, 789]
EMBEDDED = [
    [-0.6, 1.1, 0.9, 0.4],
    [1.341471, 0.340302, 0.01, 0.79995],
    [0.909297, -0.916147, -0.380001, -0.0002],
]
NORMED = [
    [-1.596582, 0.98836, 0.684249, -0.076028],
    [1.434759, -0.564344, -1.223881, 0.353466],
    [1.511064, -1.230684, -0.425414, 0.145034],
]
ATTENDED = [
    [-3.000054, -1.150299, -1.183751, -0.503303],
    [-0.963687, 0.125512, 0.729843, 0.491079],
    [1.414293, 0.57406, 0.529961, 0.234586],
]
NORMED_AGAIN = [
    [-1.729155, 0.640117, 0.4843, 0.604739],
    [-0.956192, -0.709229, 0.059547, 1.605874],
    [1.691542, -0.911675, -0.431158, -0.348709],
]
FED_FORWARD = [
    [-1.882943, 0.070975, 1.464181, 2.964626],
    [-2.23883, 0.201836, 3.937398, 0.874222],
    [1.711172, -0.315891, 0.703605, -1.901055],
]
AFTER_LAYER_1 = [
    [-5.482997, 0.020676, 1.180429, 2.861323],
    [-1.861046, 0.66765, 4.677241, 2.165252],
    [4.034762, -0.657978, 0.853565, -1.666669],
]
AFTER_LAYER_2 = [
    [-2.256693, 0.586928, 3.810143, 1.391346],
    [-0.967132, 2.002739, 7.786543, 3.19308],
    [7.383834, -3.629725, 0.904139, -1.538175],
]
# Three of the thousand columns of the result: each row's most likely next word.
LIKELY_IDS = [171, 922, 345]
PROBABILITIES = [
    [0.008052, 0.007212, 6.6e-05],
    [0.006041, 0.00894, 0.000105],
    [3e-05, 0.000399, 0.010602],
]


def draw_weights(draw, vocab_size, width, inner_width, n_layers):
    shapes = dict.fromkeys(["w_q", "w_k", "w_v", "w_o"], (width, width))
    shapes.update(w_1=(width, inner_width), b_1=(inner_width,), w_2=(inner_width, width), b_2=(width,))
    return {
        "embedding": draw((vocab_size, width)),
        "layers": [{name: draw(shape) for name, shape in shapes.items()} for _ in range(n_layers)],
        "unembedding": draw((width, vocab_size)),
    }


def handout_weights():
    """Return the same weights as `small_model()`."""
    random = np.random.RandomState(6)
    return draw_weights(lambda shape: torch.tensor(random.uniform(-1, 1, shape).round(1)), 1000, 4, 8, 2)


def as_tensor(rows):
    return torch.tensor(rows, dtype=torch.float64)


def assert_handout_probabilities(answer):
    assert np.shape(answer) == (3, 1000), f"Expected 1000 probabilities for each of 3 tokens, not {np.shape(answer)}."
    assert_close(np.asarray(answer)[:, LIKELY_IDS], PROBABILITIES, atol=2e-6)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_stage_1_embed(student):
    """Stage 1: "The economist studies" gets its embeddings and positions."""
    assert_close(student.embed(torch.tensor(TOKEN_IDS), handout_weights()["embedding"]), EMBEDDED, atol=1e-4)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_stage_2_layer_norm(student):
    """Stage 2: layer norm standardises each word's vector."""
    assert_close(student.layer_norm(as_tensor(EMBEDDED)), NORMED, atol=1e-4)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_stage_2_nearly_constant_row(student):
    """Stage 2: the 1e-5 under the square root matters for a row that barely varies."""
    assert_close(student.layer_norm(as_tensor([[0.001, 0.002, 0.006]])), [[-0.522233, -0.261116, 0.783349]], atol=1e-4)


@pytest.mark.public
@pytest.mark.points(1)
def test_stage_3_self_attention(student):
    """Stage 3: two heads of attention look back along the sentence."""
    assert_close(student.self_attention(as_tensor(NORMED), handout_weights()["layers"][0], 2), ATTENDED, atol=1e-4)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_stage_4_feed_forward(student):
    """Stage 4: the feed-forward network transforms each word."""
    assert_close(student.feed_forward(as_tensor(NORMED_AGAIN), handout_weights()["layers"][0]), FED_FORWARD, atol=1e-4)


@pytest.mark.public
@pytest.mark.points(1)
def test_stage_5_layers(student):
    """Stage 5: norms, attention, feed-forward and residuals make up each of the two layers."""
    first, second = handout_weights()["layers"]
    assert_close(student.transformer_layer(as_tensor(EMBEDDED), first, 2), AFTER_LAYER_1, atol=1e-4)
    assert_close(student.transformer_layer(as_tensor(AFTER_LAYER_1), second, 2), AFTER_LAYER_2, atol=1e-4)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_stage_6_next_word(student):
    """Stage 6: the last layer's vectors become probabilities."""
    unembedding = handout_weights()["unembedding"]
    assert_handout_probabilities(student.next_word_probabilities(as_tensor(AFTER_LAYER_2), unembedding))


@pytest.mark.public
@pytest.mark.points(1)
def test_stage_7_forward(student):
    """All stages together: from "The economist studies" to the next word."""
    assert_handout_probabilities(student.forward(torch.tensor(TOKEN_IDS), handout_weights(), 2))


def noise(rng, *shape):
    return torch.tensor(rng.normal(size=shape))


def tenths_tensor(rng, *shape):
    return torch.tensor(tenths(rng, *shape, below=1))


def small_layer(rng):
    return draw_weights(lambda shape: tenths_tensor(rng, *shape), 1, 4, 2, 1)["layers"][0]


def random_weights(rng, n_layers=1, dtype=torch.float64):
    """Return a model with V = 17, d = 12 and f = 7, scaled so that no softmax is all on one word."""
    return draw_weights(lambda shape: (0.4 * noise(rng, *shape)).to(dtype), 17, 12, 7, n_layers)


# Wide enough for sinusoids or a scale factor that were worked out in float32.
ATOL = 1e-5


@pytest.mark.points(1.5)
@pytest.mark.parametrize(("n_tokens", "width"), [(5, 6), (23, 16)], ids=["short", "long"])
def test_embed(student, reference, rng, n_tokens, width):
    """embed for texts of other lengths and models of other widths."""
    small = torch.tensor(rng.integers(5, size=3)), tenths_tensor(rng, 5, 4)
    for arguments in (small, (torch.tensor(rng.integers(9, size=n_tokens)), noise(rng, 9, width))):
        assert_close(student.embed(*arguments), reference.embed(*arguments), atol=ATOL)


@pytest.mark.points(1.5)
@pytest.mark.parametrize("spread", [3, 0.002], ids=["ordinary", "nearly_constant"])
def test_layer_norm(student, reference, rng, spread):
    """layer_norm on ordinary rows and on rows that barely vary."""
    for x in (
        tenths_tensor(rng, 2, 1) + spread * tenths_tensor(rng, 2, 3),
        noise(rng, 5, 1) + spread * noise(rng, 5, 7),
    ):
        if spread < 1:
            x[1] = 4
        assert_close(student.layer_norm(x), reference.layer_norm(x), atol=1e-6)


@pytest.mark.points(1.5)
@pytest.mark.parametrize("n_heads", [1, 3, 12], ids=["one_head", "some_heads", "narrow_heads"])
def test_self_attention(student, reference, rng, n_heads):
    """self_attention with different numbers of heads."""
    small = tenths_tensor(rng, 2, 4), small_layer(rng), min(n_heads, 2)
    for arguments in (small, (noise(rng, 5, 12), random_weights(rng)["layers"][0], n_heads)):
        assert_close(student.self_attention(*arguments), reference.self_attention(*arguments), atol=ATOL)


@pytest.mark.points(0.75)
def test_self_attention_large_scores(student, reference, rng):
    """self_attention with very large scores."""
    layer = random_weights(rng)["layers"][0]
    layer["w_q"] *= 1e6
    arguments = noise(rng, 7, 12), layer, 4
    assert_close(student.self_attention(*arguments), reference.self_attention(*arguments), atol=ATOL)


@pytest.mark.points(1)
def test_feed_forward(student, reference, rng):
    """feed_forward with random weights."""
    for arguments in [
        (tenths_tensor(rng, 2, 4), small_layer(rng)),
        (noise(rng, 5, 12), random_weights(rng)["layers"][0]),
    ]:
        assert_close(student.feed_forward(*arguments), reference.feed_forward(*arguments), atol=1e-6)


@pytest.mark.points(1.25)
def test_transformer_layer(student, reference, rng):
    """transformer_layer with random weights."""
    small = tenths_tensor(rng, 2, 4), small_layer(rng), 2
    for arguments in (small, (1 + 3 * noise(rng, 5, 12), random_weights(rng)["layers"][0], 3)):
        assert_close(student.transformer_layer(*arguments), reference.transformer_layer(*arguments), atol=ATOL)


@pytest.mark.points(1)
@pytest.mark.parametrize("scale", [0.4, 1000], ids=["ordinary", "large"])
def test_next_word_probabilities(student, reference, rng, scale):
    """next_word_probabilities for ordinary and for large scores."""
    small = tenths_tensor(rng, 2, 4), scale * tenths_tensor(rng, 4, 3)
    for arguments in (small, (1 + 3 * noise(rng, 5, 12), scale * noise(rng, 12, 17))):
        assert_close(student.next_word_probabilities(*arguments), reference.next_word_probabilities(*arguments))


@pytest.mark.points(1.5)
@pytest.mark.parametrize(
    ("n_tokens", "n_layers", "n_heads"), [(1, 2, 2), (9, 1, 4), (5, 3, 2)], ids=["one_token", "shallow", "deep"]
)
def test_forward(student, reference, rng, n_tokens, n_layers, n_heads):
    """forward through models of different depths."""
    arguments = torch.tensor(rng.integers(17, size=n_tokens)), random_weights(rng, n_layers), n_heads
    assert_close(student.forward(*arguments), reference.forward(*arguments), atol=ATOL)


@pytest.mark.points(0.75)
def test_forward_does_not_look_ahead(student, reference, rng):
    """Later words change nothing in the predictions before them."""
    token_ids, weights = torch.tensor(rng.integers(17, size=8)), random_weights(rng, 2)
    expected = reference.forward(token_ids, weights, 3)
    for length in (3, 8):
        assert_close(student.forward(token_ids[:length], weights, 3), expected[:length], atol=ATOL)


@pytest.mark.points(0.75)
def test_forward_keeps_the_dtype(student, reference, rng, language):
    """forward answers as precisely as its weights: in Python, in their dtype."""
    for dtype in (torch.float32, torch.float64):
        arguments = torch.tensor(rng.integers(17, size=5)), random_weights(rng, 1, dtype), 2
        answer = student.forward(*arguments)
        assert_close(answer, reference.forward(*arguments), atol=5e-5)
        if language == "python":
            assert getattr(answer, "dtype", None) == dtype, f"With {dtype} weights, return a tensor of that dtype."


def embedding_gradient(module, token_ids, weights, direction):
    """This is a probe because autograd's graph exists only in the process that ran `forward`."""
    # Every weight asks for a gradient, as in training: only then does torch notice changes made in place.
    for layer in weights["layers"]:
        for matrix in layer.values():
            matrix.requires_grad_()
    weights["unembedding"].requires_grad_()
    embedding = weights["embedding"].requires_grad_()
    (module.forward(token_ids, weights, 3) * direction).sum().backward()
    return embedding.grad


@pytest.mark.points(1)
def test_forward_can_be_trained(student, reference, probe, rng, language):
    """forward has the right gradient: torch takes it in Python, and a nudge measures it in R."""
    token_ids, weights, direction = torch.tensor(rng.integers(17, size=5)), random_weights(rng), noise(rng, 5, 17)
    nudge = 1e-7 * noise(rng, 17, 12)

    def measured_slope(module):
        above, below = (
            np.asarray(module.forward(token_ids, {**weights, "embedding": weights["embedding"] + sign * nudge}, 3))
            for sign in (1, -1)
        )
        assert above.shape == below.shape == (5, 17), "forward should give 17 probabilities for each of 5 tokens."
        return float(((above - below) * direction.numpy()).sum()) / 2e-7

    slope = measured_slope(reference)
    if language != "python":
        assert_close(measured_slope(student), slope, atol=1e-3)
        return
    gradient = probe(embedding_gradient, token_ids, weights, direction)
    assert np.shape(gradient) == (17, 12), "No gradient reaches the embedding. Use torch operations throughout."
    assert_close(float((gradient * nudge).sum()) / 1e-7, slope, atol=1e-3)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_1(student):
    """Your answer to question 1 is a number. Only grading tells whether it is right."""
    read_number(student.question_1)


@pytest.mark.points(0.9)
def test_question_1(student, reference):
    """The answer to question 1 is right."""
    assert read_number(student.question_1) == pytest.approx(reference.question_1, abs=0.005)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_2(student):
    """Your answer to question 2 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_2)


@pytest.mark.points(0.9)
def test_question_2(student, reference):
    """The answer to question 2 is right."""
    assert read_choice(student.question_2) == reference.question_2
