import numpy as np
import pytest
import torch
from scipy.optimize import rosen, rosen_der

START = np.array([-0.5, 0.8, 0.3])


@pytest.fixture
def reference(solution):
    return solution("gradient_descent")


def torch_path(optimizer_class, n_steps, **settings):
    w = torch.tensor(START)
    optimizer, path = optimizer_class([w], **settings), [START]
    for _ in range(n_steps):
        w.grad = torch.tensor(rosen_der(w.numpy()))
        optimizer.step()
        path.append(w.numpy().copy())
    return path


def test_measured_slopes_match_scipys_exact_ones(reference):
    np.testing.assert_allclose(reference.numerical_gradient(rosen, START), rosen_der(START), rtol=1e-7)


def test_the_regression_gradient_matches_autograd(reference):
    rng = np.random.default_rng(0)
    w, x, y = rng.normal(size=3), rng.normal(size=(8, 3)), rng.normal(size=8)
    tensor = torch.tensor(w, requires_grad=True)
    torch.nn.functional.mse_loss(torch.tensor(x) @ tensor, torch.tensor(y)).backward()
    np.testing.assert_allclose(reference.regression_gradient(w, x, y), tensor.grad)


def test_descent_matches_torchs_sgd(reference):
    np.testing.assert_allclose(reference.descend(rosen_der, START, 1e-3, 50), torch_path(torch.optim.SGD, 50, lr=1e-3))


def test_adam_matches_torchs_adam(reference):
    np.testing.assert_allclose(reference.adam(rosen_der, START, 0.05, 50), torch_path(torch.optim.Adam, 50, lr=0.05))
    expected = torch_path(torch.optim.Adam, 50, lr=0.05, betas=(0.5, 0.7), eps=0.1)
    np.testing.assert_allclose(reference.adam(rosen_der, START, 0.05, 50, 0.5, 0.7, 0.1), expected)


def test_the_best_rate_on_a_parabola_is_the_nearest_to_a_half(reference):
    rates = [1e50, 0.1, 0.45, 0.7, 1.5]
    assert reference.best_rate(reference.lecture_loss, reference.lecture_gradient, np.zeros(1), rates, 10) == 0.45


def test_the_lectures_table(reference):
    path = reference.descend(reference.lecture_gradient, np.zeros(1), 0.1, 20)
    assert path[[1, 2, 3, 10, 20], 0].round(6).tolist() == [0.6, 1.08, 1.464, 2.677877, 2.965412]
