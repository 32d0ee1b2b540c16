from itertools import combinations

import numpy as np
import pytest
import torch
from scipy.optimize import minimize
from scipy.special import log_expit, softmax
from scipy.stats import entropy
from torch.distributions import Categorical, kl_divergence

BASE = np.array([0.1, 0.4, 0.2, 0.3])
REWARDS = np.array([1.5, -0.5, 0.3, 0.9])


@pytest.fixture
def reference(solution):
    return solution("rlhf")


def test_pairs_match_itertools(reference):
    assert reference.ranking_to_pairs([4, 9, 0, 2, 7]) == list(combinations([4, 9, 0, 2, 7], 2))


@pytest.mark.parametrize("scale", [1, 1000])
def test_the_loss_matches_scipy(reference, scale):
    expected = -log_expit(scale * np.array([2.0, -0.6, -0.8])).mean()
    assert reference.preference_loss(scale * REWARDS, np.array([[0, 1], [2, 3], [1, 2]])) == pytest.approx(expected)


def test_the_reward_model_reaches_scipys_maximum_likelihood(reference):
    rng = np.random.default_rng(0)
    features, pairs = rng.normal(size=(9, 3)), np.array([rng.choice(9, 2, replace=False) for _ in range(60)])
    differences = features[pairs[:, 0]] - features[pairs[:, 1]]
    expected = minimize(lambda weights: -log_expit(differences @ weights).sum(), np.zeros(3)).x
    np.testing.assert_allclose(reference.fit_reward(features, pairs, 0.5, 1000), expected, atol=1e-5)


def test_the_divergence_matches_scipy(reference):
    policy = np.array([0.5, 0.0, 0.2, 0.3])
    assert reference.kl_divergence(policy, BASE) == pytest.approx(entropy(policy, BASE))


def test_a_policy_step_matches_autograd(reference):
    start = np.array([0.3, -1.0, 2.0, 0.5])
    logits = torch.tensor(start, requires_grad=True)
    policy = Categorical(logits=logits)
    (policy.probs @ torch.tensor(REWARDS) - 0.7 * kl_divergence(policy, Categorical(torch.tensor(BASE)))).backward()
    np.testing.assert_allclose(reference.policy_step(start, BASE, REWARDS, 0.7, 0.2), start + 0.2 * logits.grad.numpy())


def test_the_optimal_policy_is_where_scipy_finds_the_maximum(reference):
    found = minimize(lambda z: 0.7 * entropy(softmax(z), BASE) - softmax(z) @ REWARDS, np.zeros(4), tol=1e-9)
    np.testing.assert_allclose(reference.optimal_policy(BASE, REWARDS, 0.7), softmax(found.x), atol=1e-5)
