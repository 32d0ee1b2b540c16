"""An existing suite of 16 unittest and pytest tests, which import what they test and know nothing of this grader."""

from exercises.model import Exercise, Part

PARTS = [
    Part(
        "encode",
        "text",
        right=[
            "return [(letter, len(list(run))) for letter, run in itertools.groupby(text)]",
            "runs = []\nfor letter in text:\n    if runs and runs[-1][0] == letter:\n"
            "        runs[-1] = (letter, runs[-1][1] + 1)\n    else:\n        runs.append((letter, 1))\nreturn runs",
        ],
        slips=[
            "return [(len(list(run)), letter) for letter, run in itertools.groupby(text)]",
            "return [(letter, len(run)) for letter, run in itertools.groupby(text)]",
        ],
    ),
    Part(
        "longest_run",
        "text",
        right=["return max(length for _, length in encode(text))", "return sorted(n for _, n in encode(text))[-1]"],
        slips=["return max(encode(text))", "return max(length for _, length in encode(text)) - 1"],
    ),
    Part(
        "rotate",
        "items, steps",
        right=[
            "steps %= len(items)\nitems[:] = items[-steps:] + items[:-steps]",
            "for _ in range(steps):\n    items.insert(0, items.pop())",
        ],
        slips=[
            "steps %= len(items)\nitems = items[-steps:] + items[:-steps]",
            "for _ in range(steps):\n    items.append(items.pop(0))",
        ],
    ),
    Part(
        "retry",
        "action, times",
        right=[
            "for _ in range(times - 1):\n    try:\n        return action()\n    except OSError:\n        pass\n"
            "return action()",
            "try:\n    return action()\nexcept OSError:\n    if times == 1:\n        raise\n"
            "    return retry(action, times - 1)",
        ],
        slips=[
            "return action()",
            "for _ in range(times):\n    try:\n        action()\n    except OSError:\n        pass",
        ],
    ),
]
CHECKS = """
import unittest
from unittest import mock

import pytest

from work import encode, longest_run, retry, rotate


class EncodeTest(unittest.TestCase):
    def test_one_letter(self):
        self.assertEqual(encode("a"), [("a", 1)])

    def test_two_runs(self):
        self.assertEqual(encode("aab"), [("a", 2), ("b", 1)])

    def test_a_letter_comes_back(self):
        self.assertListEqual(encode("abba"), [("a", 1), ("b", 2), ("a", 1)])

    def test_a_long_text(self):
        self.assertEqual(encode("aaabb" * 20 * SCALE), [("a", 3), ("b", 2)] * 20 * SCALE)


@pytest.mark.parametrize("length", [1, 2, 5, 30])
def test_longest_run(length):
    assert longest_run("ab" * 20 * SCALE + "c" * length) == length


class RotateTest(unittest.TestCase):
    def setUp(self):
        self.items = list(range(20 * SCALE))

    def test_one_step(self):
        rotate(self.items, 1)
        self.assertEqual(self.items[:2], [20 * SCALE - 1, 0])

    def test_three_steps(self):
        rotate(self.items, 3)
        self.assertEqual(self.items[3], 0)

    def test_more_than_a_turn(self):
        rotate(self.items, 20 * SCALE + 2)
        self.assertEqual(self.items[2], 0)

    def test_step_by_step(self):
        for step in range(1, 10):
            self.assertIsNone(rotate(self.items, 1))
            self.assertEqual(self.items.index(0), step)


@pytest.fixture
def flaky():
    return mock.Mock(side_effect=[OSError, OSError, "done"])


@pytest.mark.parametrize("times", [3, 4, 9])
def test_retry_succeeds(flaky, times):
    assert retry(flaky, times) == "done"
    assert flaky.call_count == 3


def test_retry_gives_up(flaky):
    with pytest.raises(OSError):
        retry(flaky, 2)
    assert flaky.call_count == 2
"""
WORK = "import itertools\n$top\n" + "".join(f"\n\n${part.name}\n" for part in PARTS)
EXERCISE = Exercise({"work.py": WORK}, PARTS, CHECKS, mistakes_head=None)
