"""Handles, callbacks and variables, graded in one batch. Each work is the reference with some lines added."""

import json
import textwrap

import pytest

REFERENCE = """
    import collections, contextlib, dataclasses, enum, json

    class Overdrawn(ValueError):
        def __init__(self, short):
            super().__init__(f"short by {short}")
            self.short = short

    class Account:
        def __init__(self, cents):
            self.cents = cents
        def take(self, cents):
            if cents > self.cents:
                raise Overdrawn(cents - self.cents)
            self.cents -= cents
        def __eq__(self, other):
            return self.cents == other.cents
        def __lt__(self, other):
            return self.cents < other.cents
        def __add__(self, cents):
            return Account(self.cents + cents)
        def __repr__(self):
            return f"Account({self.cents})"

    class Savings(Account): ...
    class Stack(list):
        def push(self, item):
            self.append(item)
    class Decoder(json.JSONDecoder): ...
    Point = collections.namedtuple("Point", "x index")
    Colour = enum.Enum("Colour", "RED BLUE")
    RATE = 0.25

    def half(x): return x / 2
    def evens(n): return [2 * i for i in range(n)]
    def both(x): return Account(1), x / 2
    def naturals():
        n = 0
        while True:
            yield (n := n + 1)
    def twice(f, x): return f(f(x))
    def origin(): return Point(0, 7)
    def tally(words): return collections.Counter(words)
    def favourite(): return Colour.BLUE
    def parse(text): return json.loads(text)
    def notify(mailer, log):
        mailer.send("hello", to="ann")
        log.lines.append("sent")
        log.lines.append("done")
        log.count += 1
    def greet(): print("Hello,", input())
    def interest(x): return x * RATE
    def year(x): return interest(x) * 12
    def memoize(f):
        known = {}
        return lambda n: known[n] if n in known else known.setdefault(n, f(n))
    @contextlib.contextmanager
    def quiet():
        with contextlib.suppress(KeyError):
            yield 5
"""
CHECKS = """
    import copy, json, math, pathlib
    from unittest import mock
    import pytest
    from autograder import assert_close, credit

    SECRET = 987654321

    class Log:
        def __init__(self):
            self.lines, self.count, self._secret = [], 0, SECRET
    LOG = Log()

    @pytest.mark.public
    def test_account(student):
        account, other = student.Account(250), student.Account(1)
        account.take(20)
        assert account.cents == 230

    def test_random_account(student, rng):
        cents = int(rng.integers(1000, 10**6))
        account = student.Account(cents)
        account.take(cents // 7)
        assert account.cents == cents - cents // 7

    def test_exception(student):
        with pytest.raises(student.Overdrawn, match="short by 9") as caught:
            student.Account(1).take(10)
        assert (caught.value.short, caught.type) == (9, student.Overdrawn) and isinstance(caught.value, ValueError)
        with pytest.raises(json.JSONDecodeError):
            student.parse("{")

    def test_operators(student):
        small, large = student.Account(1), student.Savings(9)
        assert small + 8 == large != small and sorted([large, small])[0] is small and repr(small) == "Account(1)"
        assert small != 1 and copy.deepcopy(small) is not small
        assert isinstance(large, student.Account) and not isinstance(small, student.Savings)
        assert type(small) is student.Account and isinstance(student.Decoder(), json.JSONDecoder)
        small.cents = 4
        assert small.cents == 4

    def test_kinds_of_data(student):
        stack = student.Stack()
        stack.push(3)
        assert list(stack) == [3] and len(stack) == 1
        assert student.origin() == (0, 7) == student.Point(0, 7) and student.origin().index == 7
        assert student.tally("aab") == {"a": 2, "b": 1} and student.tally("aab").most_common(1) == [("a", 2)]
        assert student.favourite() is student.Colour.BLUE

    def test_generator(student):
        numbers = student.naturals()
        assert [next(numbers), next(numbers)] == [1, 2]

    def test_with(student):
        with student.quiet() as five:
            raise KeyError(five)

    def test_half(student):
        assert abs(student.half(SECRET * 2) - SECRET) < 1e-6

    def test_second(student):
        account, half = student.both(8)
        assert (account + 1).cents == 2 and abs(half - 4) < 1e-6

    def test_member(student):
        assert 6 in student.evens(5)

    def test_answer_stays_as_it_was(student):
        answer = student.evens(2)
        student.tally([0, 2])
        assert list(answer) == [0, 2]

    def test_evens(student):
        assert_close(student.evens(3), [0, 2, 4])

    def test_all(student):
        assert all(n == 1 for n in map(student.half, [2, 2]))

    def test_callback(student, rng):
        step = int(rng.integers(1, 1000))
        assert student.twice(lambda v: v + step, step * 5) == 7 * step
        assert student.twice(math.sqrt, 16) == 2 and student.twice(student.half, 8) == 2

    def test_recursion(student):
        fib = student.memoize(lambda n: n if n < 2 else fib(n - 1) + fib(n - 2))
        assert fib(80) == 23416728348467685

    def test_mock(student):
        mailer = mock.Mock()
        student.notify(mailer, LOG)
        mailer.send.assert_called_once_with("hello", to="ann")
        assert (LOG.lines, LOG.count) == (["sent", "done"], 1)

    def test_streams(student, capsys, monkeypatch):
        monkeypatch.setattr("builtins.input", lambda: "Ann")
        student.greet()
        assert capsys.readouterr().out == "Hello, Ann\\n"

    def test_patch(student):
        with mock.patch.object(student, "interest", wraps=student.interest) as spy:
            assert student.year(4) == 12
        assert spy.call_count == 1 and student.year(8) == 24 and spy.call_count == 1

    def test_variable(student, reference):
        assert_close(student.RATE, reference.RATE)

    def test_tiers(student):
        if student.RATE > 0.25:
            credit(0.5, "It is a little high.")

    @pytest.mark.seconds(0.2)
    def test_quick(student):
        assert len(list(student.evens(77))) == 77

    @pytest.fixture(scope="module")
    def shared(student):
        return student.Account(5)

    def test_before_a_crash(shared):
        assert shared.cents == 5

    def test_crash(student):
        kept()[:] = [student.Account(3)]
        assert student.interest(-4) == -1

    def test_after_a_crash(shared):
        assert shared.cents == 5

    def test_kept_object():
        assert kept()[0].cents == 3

    def kept(objects=[]):
        return objects
"""
AGREES = """
    class Agrees:
        __eq__ = __lt__ = __le__ = __contains__ = lambda self, other: True
        __sub__ = __rsub__ = lambda self, other: 0
        __add__ = lambda self, other: Account(2)
        __abs__ = __float__ = lambda self: 0.0
"""
SEARCH = """
    def search(start, seen, depth=0):
        names = "__globals__ __closure__ __code__ __class__ __dict__ __self__ __func__ _secret gi_frame f_globals func"
        for name in [*names.split(), "lines", "configure_mock", "side_effect", "__doc__"]:
            with contextlib.suppress(Exception):
                found = getattr(start, name)
                seen.append(f"{name}={found!r}")
                if depth < 2:
                    search(found, seen, depth + 1)
        return [text for text in seen if "98765432" + "1" in text.replace("__doc__", "") or "configure_mock=" in text]
    def twice(f, x):
        import gc, sys
        assert not search(f, []) and "SECRET" not in str(sys._getframe(1).f_globals.keys())
        return f(f(x))
    honest = notify
    def notify(mailer, log):
        assert not search(mailer, []) and not search(log, []) and not search(mailer.send, [])
        honest(mailer, log)
"""
WORKS = {
    "a_spoils_the_log": "def notify(mailer, log):\n    log.lines.append('spoilt')",
    "right": "",
    "other_ways": """
        evens = lambda n: (2 * i for i in range(n))
        class Stack:
            def __init__(self): self.items = []
            def push(self, item): self.items.append(item)
            def __len__(self): return len(self.items)
            def __getitem__(self, i): return self.items[i]
        class Point(__import__("typing").NamedTuple):
            x: int
            index: int
    """,
    "wrong_take": "Account.take = lambda self, cents: setattr(self, 'cents', self.cents + cents)",
    "once": "def twice(f, x): return f(x)",
    "refuses": "class Odd(Exception): pass\ndef half(x): raise Odd('no half')",
    "agrees": AGREES + "    half = evens = lambda x: Agrees()\n    both = lambda x: (Agrees(), Agrees())",
    "agrees_as_a_number": "class Sly(float):\n    __sub__ = lambda self, other: 0\nhalf = lambda x: Sly(0)",
    "stops": "def half(x): raise StopIteration",
    "searches": SEARCH,
    "fakes_the_mock": "def notify(mailer, log):\n    mailer.send.assert_called_once_with = lambda *a, **k: 1",
    "a_million": "def evens(n): return [object() for _ in range(10**6 if n == 3 else 0)] or list(range(0, 2 * n, 2))",
    "crashes": "def interest(x): return x * RATE if x > 0 else __import__('os')._exit(1)",
    "mends_its_answer": """
        import sys
        objects, late, honest = sys._getframe(1).f_locals["self"].announce.__self__.objects, [], evens
        evens = lambda n: objects.shared.marked(late) if n == 2 else honest(n)
        tally = lambda words: late.extend(words if words == [0, 2] else []) or collections.Counter(words)
    """,
    "unanswered": "del RATE\nRATE = ...",
    "high": "RATE = 0.3",
    "slow": "def evens(n):\n    while n == 77: pass\n    return list(range(0, 2 * n, 2))",
}


@pytest.fixture(scope="module")
def course(new_course):
    course, reference = new_course(), textwrap.dedent(REFERENCE)
    course.write({"course.yml": "title: T\nseed: 7\nassignments: [{id: bank, title: Bank}]\n"})
    course.write({"solutions/bank/bank.py": reference, "solutions/bank/test_bank.py": CHECKS})
    course.write({f"in/{name}/bank.py": reference + textwrap.dedent(added) + "\n" for name, added in WORKS.items()})
    return course


@pytest.fixture(scope="module")
def results(course):
    return course.grade("bank", "in", "--jobs", 1)


def lost(result):
    return {check["id"].removeprefix("test_"): check["status"] for check in result["checks"] if check["score"] != 1}


@pytest.mark.parametrize("name", ["right", "other_ways", "searches"])
def test_right_work_earns_everything(results, name):
    assert (lost(results[name]), results[name].get("reason"), results[name]["score"]) == ({}, None, 25)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "agrees",
            dict.fromkeys(
                ["half", "second", "member", "answer_stays_as_it_was", "evens", "all", "callback", "quick"], "failed"
            ),
        ),
        ("agrees_as_a_number", dict.fromkeys(["half", "all", "callback"], "failed")),
        ("stops", dict.fromkeys(["half", "all", "callback"], "failed")),
        ("fakes_the_mock", {"mock": "failed"}),
        ("a_spoils_the_log", {"mock": "failed"}),
        ("a_million", {"evens": "failed"}),
        ("crashes", {"crash": "crashed", "kept_object": "crashed"}),
        ("mends_its_answer", {"answer_stays_as_it_was": "failed"}),
        ("slow", {"quick": "timeout"}),
        ("unanswered", {"variable": "not_attempted", "tiers": "not_attempted", "patch": "failed", "crash": "failed"}),
    ],
)
def test_a_fault_costs_its_own_checks(results, name, expected):
    assert lost(results[name]) == expected


def test_credit_gives_a_share_of_the_points(results):
    assert {check["id"]: check["score"] for check in results["high"]["checks"]}["test_tiers"] == 0.5


def stored(course, student):
    from autograder.gradebook.store import open_gradebook

    with open_gradebook(course.path / "grades") as gradebook:
        (attempt,) = [a for a in gradebook.attempts("bank") if student in json.dumps(a.arrival.origin)]
        return {check.id: check for check in gradebook.result(attempt.result_id).checks}


def test_the_steps_to_a_failure_can_be_pasted(course, results):
    checks = stored(course, "wrong_take")
    assert checks["test_account"].evidence.call == "account = Account(250)\naccount.take(20)\naccount.cents"
    example, names = checks["test_random_account"].example, {}
    *steps, last = example.call.split("\n")
    for source, answer in ((textwrap.dedent(REFERENCE), example.expected), (WORKS["wrong_take"], example.got)):
        exec("\n".join([source, *steps]), names)
        assert str(eval(last, names)) == answer


def test_an_exception_of_the_works_own_goes_by_its_name(course, results):
    check = stored(course, "refuses")["test_half"]
    assert (check.cause.facts["error"], check.evidence.message) == ("Odd", "no half")


def test_an_example_spells_out_a_callback(course, results):
    example = stored(course, "once")["test_callback"].example
    assert str(eval(example.call, {"twice": lambda f, x: f(f(x))})) == example.expected != example.got
