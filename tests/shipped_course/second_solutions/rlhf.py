import math

import numpy as np


def ranking_to_pairs(ranking):
    return [[ranking[0], loser] for loser in ranking[1:]] + ranking_to_pairs(ranking[1:]) if ranking else []


def preference_loss(rewards, pairs):
    gaps = [rewards[loser] - rewards[winner] for winner, loser in pairs]
    return sum(max(gap, 0) + math.log1p(math.exp(-abs(gap))) for gap in gaps) / len(gaps)


def fit_reward(features, pairs, rate, n_steps):
    weights = np.zeros(features.shape[1])
    gaps = [features[winner] - features[loser] for winner, loser in pairs]
    for _ in range(n_steps):
        weights = weights + rate * sum(gap * (1 - math.tanh(gap @ weights / 2)) / 2 for gap in gaps) / len(gaps)
    return weights


def kl_divergence(policy, base):
    return sum(p * (math.log(p) - math.log(q)) for p, q in zip(policy, base) if p > 0)


def policy_step(logits, base, rewards, beta, rate):
    policy = np.exp(logits) / np.exp(logits).sum()
    return logits + rate * (np.diag(policy) - np.outer(policy, policy)) @ (rewards - beta * np.log(policy / base))


def optimal_policy(base, rewards, beta):
    if beta <= 0:
        raise ValueError
    tilted = [q * math.exp((r - max(rewards)) / beta) for q, r in zip(base, rewards)]
    return [share / sum(tilted) for share in tilted]


question_1 = 1.7
question_2 = "(d)"
