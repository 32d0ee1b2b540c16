import numpy as np
import pytest

from autograder import assert_close, read_choice, read_number

TOLERANCE = {"rtol": 1e-4, "atol": 1e-5}

FEATURES = np.array([[1.0, 0.0], [1.0, 1.0], [0.0, 0.0]])
PAIRS = np.array([[1, 0], [1, 2], [0, 2]])
REWARDS = np.array([1.0, 2.0, 0.0])
BASE = np.array([0.3, 0.2, 0.5])


@pytest.mark.public
@pytest.mark.points(1)
def test_three_answers_give_three_pairs(student):
    """The ranking 1, 0, 2 gives three pairs."""
    assert_close(student.ranking_to_pairs([1, 0, 2]), [(1, 0), (1, 2), (0, 2)])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_loss_of_the_example(student):
    """Rewards of 1, 2 and 0 have a loss of 0.251 on the handout's pairs."""
    assert_close(student.preference_loss(REWARDS, PAIRS), 0.251150, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_loss_of_a_large_upset(student):
    """A winner whose reward is 1000 below the loser's costs 1000."""
    assert_close(student.preference_loss(np.array([0.0, 1000.0]), np.array([[0, 1]])), 1000.0, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_first_step_of_the_reward_model(student):
    """One step at rate 3 gives both features a weight of 1, and a second step 1.388."""
    assert_close(student.fit_reward(FEATURES, PAIRS, 3.0, 1), [1.0, 1.0], **TOLERANCE)
    assert_close(student.fit_reward(FEATURES, PAIRS, 3.0, 2), [1.388144, 1.388144], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_fewer_pairs_than_answers(student):
    """The gradient is a mean over the pairs, of which there are now two."""
    assert_close(student.fit_reward(FEATURES, PAIRS[:2], 3.0, 2), [0.893024, 1.916662], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_divergence_of_a_certain_policy(student):
    """Always giving an answer that had a probability of 0.2 is a divergence of 1.609."""
    assert_close(student.kl_divergence(np.array([0.0, 1.0, 0.0]), BASE), 1.609438, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_first_step_of_the_policy(student):
    """The first step moves the logits by 0.09, 0.26 and -0.35."""
    logits = student.policy_step(np.log(BASE), BASE, REWARDS, 1.0, 1.0)
    assert_close(logits, [-1.113973, -1.349438, -1.043147], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_step_away_from_the_base(student):
    """Once the policy differs from the base model, the penalty counts."""
    assert_close(
        student.policy_step(np.array([1.0, 0.0, -1.0]), BASE, REWARDS, 0.5, 2.0),
        [0.547007, 0.46831, -1.015316],
        **TOLERANCE,
    )


@pytest.mark.public
@pytest.mark.points(0.5)
def test_where_the_policy_ends(student):
    """With beta = 1, the best answer ends with a probability of 0.529."""
    assert_close(student.optimal_policy(BASE, REWARDS, 1.0), [0.291944, 0.529056, 0.179000], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_other_betas(student):
    """The policy for a beta of 0.5 and of 0.0001, while 0 raises a ValueError."""
    assert_close(student.optimal_policy(BASE, REWARDS, 0.5), [0.1625594, 0.800774, 0.0366667], **TOLERANCE)
    assert_close(student.optimal_policy(BASE, REWARDS, 0.0001), [0.0, 1.0, 0.0], **TOLERANCE)
    with pytest.raises(ValueError):
        student.optimal_policy(BASE, REWARDS, 0.0)


def random_pairs(rng, n_answers, n):
    pairs = [rng.choice(n_answers, 2, replace=False) for _ in range(n - 2)]
    return np.array([*pairs, pairs[0], pairs[1][::-1]])


def random_distribution(rng, size):
    shares = rng.uniform(0.1, 1, size=size)
    return shares / shares.sum()


@pytest.mark.points(1.5)
def test_pairs(student, reference, rng):
    """Pairs from long and short rankings."""
    for length in (4, 6, 2, 1):
        ranking = rng.permutation(30)[:length].tolist()
        assert_close(student.ranking_to_pairs(ranking), reference.ranking_to_pairs(ranking))


@pytest.mark.points(1)
def test_loss(student, reference, rng):
    """The loss of random rewards and pairs."""
    rewards, pairs = 2 * rng.normal(size=6), random_pairs(rng, 6, 11)
    assert_close(student.preference_loss(rewards, pairs), reference.preference_loss(rewards, pairs), **TOLERANCE)


@pytest.mark.points(1)
def test_loss_of_large_gaps(student, reference, rng):
    """The loss stays right when rewards are far apart."""
    rewards, pairs = rng.normal(size=4) + [1500, 0, 1500, -900], np.array([[0, 1], [3, 2], [2, 0]])
    assert_close(student.preference_loss(rewards, pairs), reference.preference_loss(rewards, pairs), **TOLERANCE)


@pytest.mark.points(2.25)
@pytest.mark.parametrize("step_counts", [(0, 1), (15,)], ids=["short", "long"])
def test_fit_reward(student, reference, rng, step_counts):
    """Reward models fitted to random comparisons."""
    features, pairs = rng.normal(size=(7, 4)), random_pairs(rng, 7, 12)
    for n_steps in step_counts:
        expected = reference.fit_reward(features, pairs, 0.4, n_steps)
        assert_close(student.fit_reward(features, pairs, 0.4, n_steps), expected, **TOLERANCE)


@pytest.mark.points(2)
@pytest.mark.parametrize("n_zeros", [0, 2], ids=["positive", "zeros"])
def test_divergence(student, reference, rng, n_zeros):
    """The divergence of random policies."""
    policy = rng.permutation([*random_distribution(rng, 7 - n_zeros), *[0.0] * n_zeros])
    base = random_distribution(rng, 7)
    assert_close(student.kl_divergence(policy, base), reference.kl_divergence(policy, base), **TOLERANCE)


@pytest.mark.points(2.25)
@pytest.mark.parametrize("beta", [0.0, 0.4, 2.5], ids=["free", "cheap", "dear"])
def test_policy_step(student, reference, rng, beta):
    """One step from a random policy."""
    arguments = rng.normal(size=6), random_distribution(rng, 6), 2 * rng.normal(size=6), beta, 0.7
    assert_close(student.policy_step(*arguments), reference.policy_step(*arguments), **TOLERANCE)


@pytest.mark.points(1)
def test_optimal_policy(student, reference, rng):
    """The optimal policy for random rewards."""
    base, rewards = random_distribution(rng, 5), rng.normal(size=5)
    for beta in (0.6, 3.0):
        expected = reference.optimal_policy(base, rewards, beta)
        assert_close(student.optimal_policy(base, rewards, beta), expected, **TOLERANCE)


@pytest.mark.points(0.5)
def test_tiny_beta(student, reference, rng):
    """The optimal policy stays right when beta is tiny."""
    base, rewards = random_distribution(rng, 5), rng.permutation([2.0, 2.0, 1.5, 0.0, -3.0])
    expected = reference.optimal_policy(base, rewards, 1e-4)
    assert_close(student.optimal_policy(base, rewards, 1e-4), expected, rtol=1e-2, atol=1e-5)


@pytest.mark.points(0.5)
def test_beta_must_be_positive(student, rng):
    """Only a beta that is not above 0 raises a ValueError."""
    base = random_distribution(rng, 3)
    assert_close(student.optimal_policy(base, np.zeros(3), 0.5), base, **TOLERANCE)
    for beta in (0.0, -0.5):
        with pytest.raises(ValueError):
            student.optimal_policy(base, REWARDS, beta)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_1(student):
    """Your answer to question 1 is a number. Only grading tells whether it is right."""
    read_number(student.question_1)


@pytest.mark.points(0.9)
def test_question_1(student, reference):
    """The answer to question 1 is right."""
    assert read_number(student.question_1) == pytest.approx(reference.question_1, abs=0.005)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_2(student):
    """Your answer to question 2 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_2)


@pytest.mark.points(0.9)
def test_question_2(student, reference):
    """The answer to question 2 is right."""
    assert read_choice(student.question_2) == reference.question_2
