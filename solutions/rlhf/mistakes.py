import numpy as np
from rlhf import fit_reward, optimal_policy, policy_step, preference_loss

from autograder import mistake


@mistake("ranking_to_pairs", hint="You pair only neighbours. An answer beats every answer below it.")
def neighbours_only(ranking):
    return list(zip(ranking, ranking[1:]))


@mistake("ranking_to_pairs", hint="You return places in the ranking. Return the ids that stand in those places.")
def places_for_ids(ranking):
    return [(i, j) for i in range(len(ranking)) for j in range(i + 1, len(ranking))]


@mistake("ranking_to_pairs", hint="Each answer also beats itself. Its losers start one place after it.")
def paired_with_itself(ranking):
    return [(winner, loser) for place, winner in enumerate(ranking) for loser in ranking[place:]]


@mistake("preference_loss", hint="Your loss is low when the loser has the higher reward. The winner is column 0.")
def winner_and_loser_swapped(rewards, pairs):
    return preference_loss(-rewards, pairs)


@mistake("preference_loss", hint="You look up each reward one place too early. The ids already count from 0.")
def counts_from_one(rewards, pairs):
    return preference_loss(rewards, pairs - 1)


@mistake("preference_loss", hint="A large gap overflows the exponential. np.logaddexp avoids forming it.")
def overflows(rewards, pairs):
    return np.log(1 + np.exp(rewards[pairs[:, 1]] - rewards[pairs[:, 0]])).mean()


@mistake(
    "preference_loss",
    hint="np.logaddexp takes the exponential of both its arguments. To get the 1 of the formula, pass 0.",
)
def one_for_its_log(rewards, pairs):
    return np.logaddexp(1, rewards[pairs[:, 1]] - rewards[pairs[:, 0]]).mean()


@mistake("fit_reward", hint="Your steps add up the pairs' gradients. The loss is a mean over the pairs.")
def sum_for_mean(features, pairs, rate, n_steps):
    return fit_reward(features, pairs, rate * len(pairs), n_steps)


@mistake("fit_reward", hint="Your steps raise the loss. The gradient has a minus sign, and descent adds another.")
def ascends(features, pairs, rate, n_steps):
    return fit_reward(features, pairs, -rate, n_steps)


@mistake("fit_reward", hint="You divide by the number of answers. The loss is a mean over the pairs.")
def divided_by_answers(features, pairs, rate, n_steps):
    return fit_reward(features, pairs, rate * len(pairs) / len(features), n_steps)


@mistake("kl_divergence", hint="A probability of 0 gives you nan, since its log is infinite. Leave those answers out.")
def zero_gives_nan(policy, base):
    return np.sum(policy * np.log(policy / base))


@mistake("kl_divergence", hint="You divide one logarithm by another. The formula has the logarithm of the ratio.")
def ratio_of_logs(policy, base):
    used = policy > 0
    return policy[used] @ (np.log(policy[used]) / np.log(base[used]))


@mistake("policy_step", hint="Your step ignores the KL penalty. Take it off each reward before you compare them.")
def no_penalty(logits, base, rewards, beta, rate):
    return policy_step(logits, base, rewards, 0.0, rate)


@mistake("policy_step", hint="You step downhill. This objective is to be raised, so go with the gradient.")
def descends(logits, base, rewards, beta, rate):
    return policy_step(logits, base, rewards, beta, -rate)


@mistake("policy_step", hint="You compare with the plain mean of the net rewards. Weight that mean by the policy.")
def unweighted_mean(logits, base, rewards, beta, rate):
    policy = np.exp(logits) / np.exp(logits).sum()
    net_rewards = rewards - beta * np.log(policy / base)
    return logits + rate * policy * (net_rewards - net_rewards.mean())


@mistake("optimal_policy", hint="This is a softmax of the rewards alone. The base model's probabilities count too.")
def base_ignored(base, rewards, beta):
    return optimal_policy(np.full(len(base), 1 / len(base)), rewards, beta)


@mistake(
    "optimal_policy",
    hint="Beta does not reach the rewards. Put brackets around the shifted rewards, and divide all of that by beta.",
)
def only_the_shift_divided(base, rewards, beta):
    optimal_policy(base, rewards, beta)
    tilted = base * np.exp(rewards - rewards.max() / beta)
    return tilted / tilted.sum()


@mistake(
    "question_1", hint="The winner is the answer that the person prefers, even if the model gives it the lower reward."
)
def higher_reward_wins():
    return 0.2


@mistake("question_1", hint="That is the probability that the winner wins. The loss is minus its natural logarithm.")
def probability_only():
    return 0.18


@mistake(
    "question_1", hint="You used the logarithm to base 10. The loss uses the natural one, which calculators call ln."
)
def base_ten():
    return 0.74


@mistake("question_2", hint="That happens when beta is near 0, so that moving away from the base model is free.")
def question_2_a():
    return "a"


@mistake(
    "question_2", hint="The penalty measures the distance from the base model, which need not treat all answers alike."
)
def question_2_b():
    return "b"


@mistake(
    "question_2",
    hint="Putting everything on one answer is a large divergence too, even if that answer is the favourite.",
)
def question_2_c():
    return "c"
