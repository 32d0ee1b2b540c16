import numpy as np
import pytest
import scipy.special
import scipy.stats
import torch


@pytest.fixture
def reference(solution):
    return solution("cross_entropy")


@pytest.mark.parametrize("scale", [1, 1000])
@pytest.mark.parametrize("shape", [(6,), (4, 7), (2, 3, 5)])
def test_softmax_matches_scipy(reference, shape, scale):
    logits = np.random.default_rng(0).normal(scale=scale, size=shape)
    np.testing.assert_allclose(reference.softmax(logits), scipy.special.softmax(logits, axis=-1), atol=1e-12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("zeros", [0, 2])
def test_cross_entropy_is_entropy_plus_divergence(reference, zeros):
    y_true, y_pred = np.pad(np.random.default_rng(1).dirichlet(np.ones(5), size=2), [(0, 0), (zeros, 0)])
    expected = scipy.stats.entropy(y_true) + scipy.stats.entropy(y_true, y_pred)
    assert reference.cross_entropy(y_true, y_pred) == pytest.approx(expected)


@pytest.mark.parametrize("scale", [1, 1000])
def test_mean_loss_matches_torch(reference, scale):
    rng = np.random.default_rng(2)
    logits, targets = rng.normal(scale=scale, size=(9, 4)), rng.integers(4, size=9)
    expected = torch.nn.functional.cross_entropy(torch.tensor(logits), torch.tensor(targets)).item()
    assert reference.mean_loss(logits, targets) == pytest.approx(expected)


def test_perplexity_is_the_inverse_geometric_mean_of_the_targets_probabilities(reference):
    probabilities, targets = np.random.default_rng(3).dirichlet(np.ones(6), size=4), np.array([5, 0, 2, 2])
    expected = 1 / scipy.stats.gmean([row[target] for row, target in zip(probabilities, targets)])
    assert reference.perplexity(np.log(probabilities) + 3, targets) == pytest.approx(expected)


@pytest.mark.parametrize(("y_pred", "loss"), [([0.7, 0.2, 0.1], 0.357), ([0.3, 0.5, 0.2], 1.204)])
def test_the_lectures_example(reference, y_pred, loss):
    assert round(reference.cross_entropy(np.array([1, 0, 0]), np.array(y_pred)), 3) == loss
