import numpy as np
import pytest
import torch
from scipy.optimize import brentq, minimize_scalar
from scipy.stats import linregress
from transformers import GPT2Config, GPT2LMHeadModel


@pytest.fixture
def reference(solution):
    return solution("scaling")


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


def test_a_layer_has_as_many_parameters_as_one_of_torch(reference):
    assert reference.layer_parameters(12, 31) == count(torch.nn.TransformerEncoderLayer(12, 3, 31))


@pytest.mark.parametrize("tied", [True, False])
@pytest.mark.parametrize("shape", [(50257, 1024, 768, 6), (50257, 2048, 12288, 96)], ids=["distilgpt2", "gpt3"])
def test_a_model_has_as_many_parameters_as_one_of_transformers(reference, shape, tied):
    sizes = dict(zip(["vocab_size", "n_positions", "n_embd", "n_layer"], shape))
    with torch.device("meta"):
        model = GPT2LMHeadModel(GPT2Config(**sizes, tie_word_embeddings=tied))
    assert reference.model_parameters(*shape, tied) == count(model)


def test_the_fit_matches_a_scipy_regression(reference):
    sizes = np.geomspace(1e3, 1e9, 12)
    losses = 1.5 + 20 * sizes**-0.2 * np.random.default_rng(0).lognormal(0, 0.1, size=12)
    line = linregress(np.log(sizes), np.log(losses - 1.5))
    assert reference.fit_power_law(sizes, losses, 1.5) == pytest.approx((np.exp(line.intercept), -line.slope))


def test_the_size_matches_a_root_finder(reference):
    expected = brentq(lambda size: 1.5 + 20 * size**-0.2 - 2, 1, 1e12)
    assert reference.size_for_loss(2, 20, 0.2, 1.5) == pytest.approx(expected)


@pytest.mark.parametrize("compute", [1e12, 1e25])
def test_the_split_matches_a_numerical_minimum(reference, compute):
    def loss(log_size):
        return 400 * np.exp(log_size) ** -0.34 + 500 * (compute / 6 / np.exp(log_size)) ** -0.28

    size = np.exp(minimize_scalar(loss, bounds=(0, 50), method="bounded").x)
    assert reference.split_budget(compute, 400, 0.34, 500, 0.28) == pytest.approx((size, compute / 6 / size), rel=1e-4)
