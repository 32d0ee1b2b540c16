"""The public checks. Run them with: python -m pytest"""

import numpy as np
import pytest
import torch
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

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


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_1(student):
    """Your answer to question 1 is a number. Only grading tells whether it is right."""
    read_number(student.question_1)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_2(student):
    """Your answer to question 2 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_2)
