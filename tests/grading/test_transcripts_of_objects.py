"""Checks on objects pass by their transcripts too, and get the results that they get when each is run."""

import random
import textwrap

import pytest

REFERENCE = """
    class Empty(Exception):
        pass

    class Jar:
        def __init__(self, coins):
            self.coins = list(coins)

        def put(self, coin):
            self.coins.append(coin)

        def take(self):
            if not self.coins:
                raise Empty("no coins")
            return self.coins.pop()

        def __len__(self):
            return len(self.coins)

        def __iter__(self):
            return iter(self.coins)

        def emptied(self):
            return Jar([])

    SHARED = Jar([1])
    NOTES = {"kept": []}

    def shared():
        return SHARED
"""
CHECKS = """
    def test_put(student, reference):
        count()
        ours, theirs = reference.Jar([1]), student.Jar([1])
        for coin in (2, 5):
            ours.put(coin), theirs.put(coin)
            assert theirs.coins == ours.coins

    def test_take(student):
        count()
        jar = student.Jar([3])
        assert jar.take() == 3
        with pytest.raises(student.Empty) as caught:
            jar.take()
        assert "coins" in str(caught.value)

    def test_many(student):
        count()
        assert sum(len(student.Jar(range(n % 3))) for n in range(120)) == 120

    def test_a_change_in_place(student):
        count()
        jar = student.Jar([1])
        jar.coins.append(4)
        assert list(jar) == [1, 4] and isinstance(jar.emptied(), student.Jar)

    def test_one_object(student):
        count()
        student.shared().put(2)
        assert student.shared() is student.SHARED
"""
LAST = """
    def test_what_the_others_left(student, tmp_path):
        assert student.SHARED.coins == [1, 2] and type(student.Jar([]).emptied())([7]).take() == 7
"""
VARIANTS = [
    ("", ""),
    ("self.coins.append(coin)", "self.coins = [*self.coins, coin]"),
    ("self.coins.append(coin)", "self.coins.insert(0, coin)"),
    ("self.coins.append(coin)", "self.coins.append(coin if coin < 5 else 0)"),
    ('Empty("no coins")', 'Empty("out of coins")'),
    ('Empty("no coins")', 'Empty("none")'),
    ('raise Empty("no coins")', 'raise ValueError("no coins")'),
    ("return iter(self.coins)", "yield from self.coins"),
    ("return len(self.coins)", "return min(len(self.coins), 1)"),
    ("return len(self.coins)", "return len(self.coins) or __import__('os')._exit(1)"),
    ("return Jar([])", "return []"),
    ("return SHARED", "return Jar(SHARED)"),
    ("def __len__", "def __eq__(self, other): return True\n        def __len__"),
]


@pytest.fixture
def grade(new_course, tmp_path_factory):
    """Return a function that grades these works in order, and counts the calls of `count`."""

    def run(checks, works):
        course, calls = new_course(), tmp_path_factory.mktemp("calls")
        head = f"import pathlib, pytest\ndef count():\n    folder = pathlib.Path({str(calls)!r})\n"
        head += "    (folder / str(len(list(folder.iterdir())))).symlink_to('a side effect')\n"
        course.write({"course.yml": "title: T\nseed: 7\nassignments: [{id: w, title: W}]\n"})
        course.write({"solutions/w/w.py": REFERENCE, "solutions/w/test_w.py": head + textwrap.dedent(checks)})
        course.write({f"in/s{number:02}/w.py": "\n" * number + work for number, work in enumerate(works)})
        results = course.grade("w", "in", "--jobs", 1)
        statuses = [[check["status"] for check in results[name]["checks"]] for name in sorted(results)]
        return statuses, len(list(calls.iterdir()))

    return run


def test_more_of_the_same_work_runs_no_more_checks(grade):
    (_, few), (statuses, many) = (grade(CHECKS + LAST, [REFERENCE] * size) for size in (2, 5))
    assert statuses == [["passed"] * 6] * 5 and few == many


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_any_class_gets_the_results_that_it_gets_without_transcripts(grade, seed):
    chance = random.Random(seed)
    works = [REFERENCE.replace(*chance.choice(VARIANTS)).replace(*chance.choice(VARIANTS)) for _ in range(12)]
    works = [REFERENCE, *chance.choices(works, k=24), REFERENCE]
    impure = CHECKS.replace("count()", "count(); import time", 1)
    (statuses, runs), (expected, all_runs) = grade(CHECKS + LAST, works), grade(impure + LAST, works)
    assert statuses == expected and runs < all_runs and any("failed" in own for own in statuses)


@pytest.mark.parametrize(
    "first",
    [
        "student.shared().coins.append(2)",
        "global held; held = student.shared(); held.put(2)",
        "global held; held = student.shared().coins; student.shared().put(2)",
    ],
)
def test_what_a_check_leaves_behind_reaches_the_next_for_each_work(grade, first):
    checks = f"held = None\ndef test_first(student):\n    {first}\n"
    checks += "def test_second(student):\n    assert student.SHARED.coins == [1, 2] == list(held or [1, 2])\n"
    assert grade(checks, [REFERENCE] * 3)[0] == [["passed"] * 2] * 3


def test_a_list_that_a_check_keeps_is_each_works_own_though_it_equals_the_last(grade):
    checks = """
        held = None

        def test_first(student):
            global held
            held = student.SHARED.coins

        def test_second(student):
            student.SHARED.put(2)
            assert held == [1, 2]
            student.SHARED.take()
    """
    assert grade(checks, [REFERENCE] * 3)[0] == [["passed"] * 2] * 3


@pytest.mark.slow
@pytest.mark.parametrize("head, first", [("jar = Jar([1])", "assert jar.coins"), ("", "global jar; jar = Jar([1])")])
def test_an_object_of_an_imported_class_lasts_from_one_check_to_the_next(grade, head, first):
    checks = f"from w import Jar\n{head}\ndef test_first():\n    {first}\n"
    checks += "def test_second():\n    assert Jar([5]).coins == [5] and jar.coins == [1]\n"
    assert grade(checks, [REFERENCE] * 2)[0] == [["passed"] * 2] * 2


@pytest.mark.slow
def test_an_object_made_on_import_costs_only_the_checks_that_use_it(grade):
    checks = "import w\nJAR = w.Jar([1, 2, 3])\ndef test_first():\n    assert w.NOTES\n"
    checks += "def test_second():\n    assert JAR.take() == 3\n"
    crashing = REFERENCE.replace("= list(coins)", "= list(coins) if len(coins) < 3 else __import__('os')._exit(1)")
    assert grade(checks, [REFERENCE, crashing])[0] == [["passed", "passed"], ["passed", "crashed"]]
