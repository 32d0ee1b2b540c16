"""Reinforcement learning from human feedback: learn a reward from rankings, then steer a model towards it."""

from __future__ import annotations

import numpy as np


def ranking_to_pairs(ranking: list[int]) -> list[tuple[int, int]]:
    """Return every comparison that a ranking implies.

    Args:
        ranking: the ids of one or more different answers, best first.

    Returns:
        A list of (winner, loser). First come all pairs won by the best answer, then those won by the second
        best, and so on. Each winner's losers are in the ranking's order. A single answer gives an empty list.
    """
    ### BEGIN SOLUTION
    return [(winner, loser) for place, winner in enumerate(ranking) for loser in ranking[place + 1 :]]
    ### END SOLUTION


def preference_loss(rewards: np.ndarray, pairs: np.ndarray) -> float:
    """Return the mean, over the pairs, of minus the natural log of the probability that the winner wins.

    The answer must be right when rewards differ by 1000 and more, in either direction.

    Args:
        rewards: shape (K,), the reward of each answer.
        pairs: ids of shape (n, 2), counted from 0. Each row is (winner, loser). Rows may repeat or disagree.
    """
    ### BEGIN SOLUTION
    winners, losers = pairs.T
    return float(np.logaddexp(0, rewards[losers] - rewards[winners]).mean())
    ### END SOLUTION


def fit_reward(features: np.ndarray, pairs: np.ndarray, rate: float, n_steps: int) -> np.ndarray:
    """Fit a reward model, in which the rewards are features @ weights.

    Start with all weights at 0, and take exactly n_steps steps of plain gradient descent on `preference_loss`.
    Every step uses all pairs. There is no intercept.

    Args:
        features: shape (K, d), one answer in each row.
        pairs: as in `preference_loss`.
        rate: the learning rate.
        n_steps: 0 or more.

    Returns:
        The weights, of shape (d,).
    """
    ### BEGIN SOLUTION
    winners, losers = pairs.T
    differences = features[winners] - features[losers]
    weights = np.zeros(features.shape[1])
    for _ in range(n_steps):
        upset = 1 / (1 + np.exp(differences @ weights))
        weights = weights + rate * (upset @ differences) / len(pairs)
    return weights
    ### END SOLUTION


def kl_divergence(policy: np.ndarray, base: np.ndarray) -> float:
    """Return how far the policy has moved from the base model: KL(policy, base), in natural logs.

    Args:
        policy: K probabilities. Some may be 0, and those add nothing.
        base: K probabilities, all above 0.
    """
    ### BEGIN SOLUTION
    used = policy > 0
    return float(policy[used] @ np.log(policy[used] / base[used]))
    ### END SOLUTION


def policy_step(logits: np.ndarray, base: np.ndarray, rewards: np.ndarray, beta: float, rate: float) -> np.ndarray:
    """Take one step of gradient ascent on the expected reward minus beta times the KL divergence.

    Args:
        logits: shape (K,), between -50 and 50. The policy is their softmax.
        base: K probabilities, all above 0.
        rewards: shape (K,).
        beta: the price of moving away from the base model, 0 or more.
        rate: the learning rate.

    Returns:
        The old logits plus the step, of shape (K,). Do not shift them or turn them into probabilities.
    """
    ### BEGIN SOLUTION
    policy = np.exp(logits) / np.exp(logits).sum()
    net_rewards = rewards - beta * np.log(policy / base)
    return logits + rate * policy * (net_rewards - policy @ net_rewards)
    ### END SOLUTION


def optimal_policy(base: np.ndarray, rewards: np.ndarray, beta: float) -> np.ndarray:
    """Return the K probabilities at which a long run of `policy_step` ends, by the handout's formula.

    base and rewards are as in `policy_step`. The answer must be right for a beta as small as 0.0001,
    where np.exp overflows.

    Raises:
        ValueError: unless beta is above 0.
    """
    ### BEGIN SOLUTION
    if beta <= 0:
        raise ValueError("beta must be above 0")
    tilted = base * np.exp((rewards - rewards.max()) / beta)
    return tilted / tilted.sum()
    ### END SOLUTION


# Question 1. A reward model gives one answer 0.5 and another 2.0. A person prefers the first. What is the
# preference loss of this pair?
# Answer with a number, rounded to two decimals.
### BEGIN SOLUTION
question_1 = 1.7
### END SOLUTION

# Question 2. You make beta, the price of the KL divergence, very large. Where does the policy end?
#   (a) It always gives the answer with the highest reward.
#   (b) It gives every answer equally often.
#   (c) It always gives the favourite answer of the base model.
#   (d) It gives each answer about as often as the base model does.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_2 = "d"
### END SOLUTION
