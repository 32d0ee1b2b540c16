"""The public checks. Run them with: python -m pytest"""

import numpy as np
import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

TOLERANCE = {"rtol": 2e-5, "atol": 2e-5}


def make_layer(fill, d):
    shapes = {"ln_1": (d,), "ln_2": (d,), "attn.c_attn": (d, 3 * d), "attn.c_proj": (d, d)}
    shapes |= {"mlp.c_fc": (d, 4 * d), "mlp.c_proj": (4 * d, d)}
    layer = {f"{name}.weight": fill(shape) for name, shape in shapes.items()}
    return layer | {f"{name}.bias": fill(shape[-1:]) for name, shape in shapes.items()}


def make_model(fill, vocabulary, context, d, n_layers):
    weights = {"wte.weight": fill((vocabulary, d)), "wpe.weight": fill((context, d))}
    weights |= {"ln_f.weight": 1 + fill((d,)), "ln_f.bias": fill((d,))}
    for number in range(n_layers):
        weights |= {f"h.{number}.{name}": array for name, array in make_layer(fill, d).items()}
    return weights


def fixed_numbers():
    """Return a function that fills a shape with numbers that are the same on every computer."""
    state = np.random.RandomState(5)
    return lambda shape: state.uniform(-1, 1, shape).round(1)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_two_layers_are_split(student):
    """The names of two layers are sorted into two dicts."""
    weights = {"wte.weight": np.zeros(1), "h.1.ln_1.bias": np.array([1.0]), "h.0.ln_1.bias": np.array([2.0])}
    assert_close(student.split_layers(weights), [{"ln_1.bias": [2.0]}, {"ln_1.bias": [1.0]}])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_eleven_layers(student):
    """Layer 10 comes after layer 9, not after layer 1."""
    weights = {f"h.{number}.ln_1.bias": np.array([number]) for number in range(11)}
    assert_close(student.split_layers(weights), [{"ln_1.bias": [number]} for number in range(11)])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_layer_norm_by_hand(student):
    """[1, 2, 6] with weight [1, 2, 1] and bias [0, 0, 10] becomes [-0.93, -0.93, 11.39]."""
    answer = student.layer_norm(np.array([[1.0, 2.0, 6.0]]), np.array([1.0, 2.0, 1.0]), np.array([0.0, 0.0, 10.0]))
    assert_close(answer, [[-0.925819, -0.925819, 11.388729]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_layer_norm_of_two_rows(student):
    """Each row is standardised by itself, and the 1e-5 matters for one that barely varies."""
    assert_close(
        student.layer_norm(np.array([[1.0, 2.0, 6.0], [0.001, 0.002, 0.006]]), np.ones(3), np.zeros(3)),
        [[-0.925819, -0.46291, 1.388729], [-0.522233, -0.261116, 0.783349]],
        **TOLERANCE,
    )


@pytest.mark.public
@pytest.mark.points(1)
def test_gelu_by_hand(student):
    """With weights that only pass x on, -1, 1 and 2 become their GELU: -0.159, 0.841 and 1.955."""
    layer = {"mlp.c_fc.weight": np.eye(1, 4), "mlp.c_fc.bias": np.zeros(4)}
    layer |= {"mlp.c_proj.weight": np.eye(4, 1), "mlp.c_proj.bias": np.zeros(1)}
    answer = student.feed_forward(np.array([[-1.0], [1.0], [2.0]]), layer)
    assert_close(answer, [[-0.158808], [0.841192], [1.954598]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_attention_of_two_tokens(student):
    """Attention with two heads, on two tokens."""
    fill = fixed_numbers()
    answer = student.self_attention(fill((2, 4)), make_layer(fill, 4), 2)
    assert_close(answer, [[-1.205, -0.829, -0.054, 0.427], [-1.087201, -0.859157, -0.291362, 0.176508]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_logits_of_a_tiny_model(student):
    """The logits of a model with two layers and three tokens."""
    answer = student.logits([2, 0], make_model(fixed_numbers(), 3, 5, 4, 2), 2)
    assert_close(answer, [[4.148552, 0.576454, 0.329772], [3.927356, 0.58367, 0.153633]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_greedy_text(student):
    """At temperature 0, a tiny model adds its four favourite tokens."""
    answer = student.generate([2, 0], make_model(fixed_numbers(), 11, 8, 6, 1), 2, 4, 0, np.random.default_rng(0))
    assert_close(answer, [2, 0, 6, 9, 6, 6])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_warm_text(student, rng):
    """At temperature 2, a token with a probability of 0.9 is drawn three times in four."""
    # With ln_f.weight at zero, the logits equal ln_f.bias after every text.
    weights = {"wte.weight": np.eye(2), "wpe.weight": np.zeros((2, 2))}
    weights |= {"ln_f.weight": np.zeros(2), "ln_f.bias": np.log([0.1, 0.9])}
    assert_close(np.mean(student.generate([1], weights, 1, 1000, 2.0, rng)), 0.75, atol=0.09)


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
