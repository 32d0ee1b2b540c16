"""The public checks. Run them with: python -m pytest"""

import numpy as np
import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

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
