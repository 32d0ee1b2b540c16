import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy


@pytest.fixture
def reference(solution):
    return solution("backpropagation")


def leaf(value):
    return torch.tensor(value, dtype=torch.float64, requires_grad=True)


def test_the_lectures_example(reference):
    values = reference.tiny_network(2, 20, 2, 1, 3)
    assert [values[name] for name in ["h", "y_hat", "loss", "d_y_hat", "d_h"]] == [5, 15, 25, -10, -30]


def test_the_tiny_network_matches_autograd(reference):
    w1, b1, w2 = leaf(0.7), leaf(-1.3), leaf(2.1)
    ((w2 * (w1 * -0.4 + b1) - 5) ** 2).backward()
    values = reference.tiny_network(-0.4, 5, 0.7, -1.3, 2.1)
    np.testing.assert_allclose([values["d_w1"], values["d_b1"], values["d_w2"]], [w1.grad, b1.grad, w2.grad])


def test_relu_has_torchs_slope_at_zero(reference):
    z, d_h = leaf([[-1.0, 0.0, 2.0]]), np.array([[3.0, 4.0, -5.0]])
    z.relu().backward(torch.tensor(d_h))
    np.testing.assert_array_equal(reference.relu_backward(z.detach().numpy(), d_h), z.grad)


@pytest.mark.parametrize("scale", [1, 1000])
def test_two_layers_match_autograd(reference, scale):
    rng = np.random.default_rng(0)
    inputs, targets = scale * rng.normal(size=(9, 3)), rng.integers(4, size=9)
    params = {name: rng.normal(size=shape) for name, shape in {"w1": (3, 6), "b1": 6, "w2": (6, 4), "b2": 4}.items()}
    w1, b1, w2, b2 = leaves = [leaf(value) for value in params.values()]
    expected = cross_entropy((torch.tensor(inputs) @ w1 + b1).relu() @ w2 + b2, torch.tensor(targets))
    expected.backward()
    loss, gradients = reference.backpropagate(inputs, targets, params)
    assert loss == pytest.approx(expected.item())
    for name, tensor in zip(params, leaves):
        np.testing.assert_allclose(gradients[name], tensor.grad, atol=1e-9)
