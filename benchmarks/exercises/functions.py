"""Plain functions on lists and text, with no library: 20 checks and 155 calls."""

from exercises.model import Exercise, Part, against_reference

PARTS = [
    Part(
        "mean",
        "values",
        right=[
            "return sum(values) / len(values)",
            "total = 0\nfor value in values:\n    total += value\nreturn total / len(values)",
            "import statistics\nreturn statistics.fmean(values)",
        ],
        slips=[
            "return sum(values) // len(values)",
            "return sum(values) / (len(values) - 1)",
            "total = 0\nfor value in values:\n    total = value\nreturn total / len(values)",
        ],
    ),
    Part(
        "variance",
        "values",
        right=[
            "centre = mean(values)\nreturn sum((value - centre) ** 2 for value in values) / len(values)",
            "return mean([value * value for value in values]) - mean(values) ** 2",
            "m = mean(values)\nsquares = []\nfor v in values:\n    squares.append((v - m) ** 2)\nreturn mean(squares)",
        ],
        slips=[
            "centre = mean(values)\nreturn sum((value - centre) ** 2 for value in values) / (len(values) - 1)",
            "centre = mean(values)\nreturn sum(abs(value - centre) for value in values) / len(values)",
            "centre = mean(values)\nprint(sum((value - centre) ** 2 for value in values) / len(values))",
        ],
    ),
    Part(
        "z_scores",
        "values",
        right=[
            "centre, sd = mean(values), math.sqrt(variance(values))\nreturn [(v - centre) / sd for v in values]",
            "m = mean(values)\ns = variance(values) ** 0.5\nreturn list(map(lambda v: (v - m) / s, values))",
        ],
        slips=[
            "centre, spread = mean(values), variance(values)\nreturn [(centre - v) / spread for v in values]",
            "centre, spread = mean(values), math.sqrt(variance(values))\nreturn [v - centre / spread for v in values]",
        ],
    ),
    Part(
        "word_counts",
        "text",
        right=[
            "counts = {}\nfor word in text.lower().split():\n    counts[word] = counts.get(word, 0) + 1\nreturn counts",
            "from collections import Counter\nreturn dict(Counter(text.lower().split()))",
            "words = [word.lower() for word in text.split()]\nreturn {word: words.count(word) for word in set(words)}",
        ],
        slips=[
            "words = text.split()\nreturn {word: words.count(word) for word in words}",
            "counts = {}\nfor word in text.lower().split():\n    counts[word] += 1\nreturn counts",
        ],
    ),
    Part(
        "top_share",
        "text",
        right=[
            "counts = word_counts(text)\nreturn max(counts.values()) / sum(counts.values())",
            "ranked = sorted(word_counts(text).values())\nreturn ranked[-1] / len(text.split())",
        ],
        slips=[
            "counts = word_counts(text)\nreturn max(counts.values()) / len(counts)",
            "counts = word_counts(text)\nreturn max(counts) / sum(counts.values())",
        ],
    ),
]
HEAD = """
import random

import pytest

from autograder import assert_close


class Draw(random.Random):
    def numbers(self):
        return [self.randint(-50, 99) for _ in range(20 * SCALE)]

    def text(self):
        return " ".join(self.choices(["The", "the", "cat", "sat", "on", "a", "Mat", "mat", "dog"], k=40 * SCALE))
"""
CHECKS = [
    against_reference("mean", "[1, 2, 6, 9]", "4.5", "draw.numbers()", 10),
    against_reference("variance", "[1, 5]", "4.0", "draw.numbers()", 10),
    against_reference("z_scores", "[1, 5]", "[-1.0, 1.0]", "draw.numbers()", 10),
    against_reference("word_counts", "'The cat the'", "{'the': 2, 'cat': 1}", "draw.text()", 10),
    against_reference("top_share", "'The cat the the'", "0.75", "draw.text()", 10),
]
WORK = "import math\n$top\n" + "".join(f"\n\n${part.name}\n" for part in PARTS)
EXERCISE = Exercise({"work.py": WORK}, PARTS, HEAD + "".join(CHECKS))
