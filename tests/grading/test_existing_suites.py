"""A suite that was written for plain pytest gives the verdicts that plain pytest gives."""

import html
import os
import subprocess
import sys
import textwrap
from xml.etree import ElementTree

import pytest

from autograder.kit.protocol import temp_files

REFERENCE = """
    import random, sys, time, warnings
    LOW, HIGH = 1, 2
    class Empty(Exception): ...
    class Money:
        def __init__(self, cents): self.cents = cents
        def __eq__(self, other): return self.cents == other.cents
        def double(self): return Money(2 * self.cents)
    def rank(x): return HIGH if x > 5 else LOW
    def sort(items):
        items.sort()
        return items
    def first(items):
        if not items:
            raise Empty("nothing", 3)
        return items[0]
    def stamp(): return time.time()
    def roll(): return random.randint(1, 1000)
    def read(name): return open(name).read()
    def leave(): sys.exit(3)
    def shout(text): print(text.upper())
    SEEN = []
    def see(x): SEEN.append(x)
    def grid(n): return [[0] * n for _ in range(n)]
    def old(): warnings.warn("old", DeprecationWarning)
    def fields(record): return vars(record)
    class Basket:
        def __init__(self, items): self.items = list(items)
    def copy_file(source, target):
        with open(target, "w") as file:
            file.write(open(source).read())
        return str(target)
    def doubled(f): return lambda x: 2 * f(x)
"""
PYTEST_FILE = """
    import random, types
    from unittest import mock
    import pytest
    import shop
    from shop import HIGH, LOW, SEEN, Empty, Money, doubled, first, rank, sort

    ROWS = [[2], [1]]

    @doubled
    def plus_one(x): return x + 1

    @pytest.mark.parametrize(("x", "level"), [(1, LOW), (9, HIGH)], ids=["low", "high"])
    def test_constants(x, level): assert rank(x) == level

    @pytest.mark.parametrize("money", [Money(2), Money(1).double()], ids=["made", "derived"])
    def test_objects_as_parameters(money): assert money == Money(2)

    def test_in_place():
        two, one = ROWS
        assert ROWS == [[2], [1]] and sort(ROWS) is ROWS and ROWS == [one, two] and first(ROWS) is one

    def test_own_exception():
        with pytest.raises(Empty) as caught:
            first([])
        assert caught.value.args == ("nothing", 3)

    def test_decorator(): assert plus_one(1) == 4

    @mock.patch("time.time", return_value=5.0)
    def test_patched_library(clock): assert shop.stamp() == 5.0 and clock.called

    def test_patched_through_the_module(monkeypatch):
        monkeypatch.setattr("shop.random.randint", lambda low, high: high)
        assert shop.roll() == 1000

    def test_patched_open():
        with mock.patch("builtins.open", mock.mock_open(read_data="abc")) as opened:
            assert shop.read("x") == "abc"
        opened.assert_called_once_with("x")

    def test_files(tmp_path, monkeypatch):
        (tmp_path / "a").write_text("abc")
        assert shop.copy_file(tmp_path / "a", str(tmp_path / "b")) == str(tmp_path / "b")
        monkeypatch.chdir(tmp_path)
        shop.copy_file("b", "c")
        assert (tmp_path / "c").read_text() == "abc"

    def test_rows_are_apart():
        rows = shop.grid(2)
        rows[0][0] = 1
        assert rows[1][0] == 0

    def test_keeps_its_own_copy():
        basket = shop.Basket(items := [1])
        items.append(2)
        assert basket.items == [1]

    def test_attribute_changed_in_place():
        basket = shop.Basket([])
        basket.items.append(1)
        assert basket.items == [1] and basket.items is basket.items

    def test_imported_list():
        shop.see(4)
        assert SEEN == [4]

    def test_warning():
        with pytest.warns(DeprecationWarning, match="old"):
            shop.old()

    def test_fields(): assert shop.fields(types.SimpleNamespace(a=1)) == {"a": 1}

    def test_seed():
        random.seed(3)
        assert shop.roll() == random.Random(3).randint(1, 1000)

    def test_exit():
        with pytest.raises(SystemExit) as caught:
            shop.leave()
        assert caught.value.code == 3

    @pytest.mark.smoke
    def test_printed(capsys):
        shop.shout("a")
        assert capsys.readouterr().out == "A\\n"

    @pytest.mark.skip
    def test_skipped(): assert False

    class TestState:
        def test_fresh(self):
            assert not hasattr(self, "seen") and rank(1) == LOW
            self.seen = True
"""
UNITTEST_FILE = """
    import contextlib, io, tempfile, unittest
    from shop import *

    class Shop(unittest.TestCase):
        @classmethod
        def setUpClass(cls): cls.money = Money(1)
        def test_double(self): self.assertEqual(self.money.double(), Money(2))
        def test_type(self):
            with self.assertRaisesRegex(Exception, "nothing") as caught:
                first([])
            self.assertIs(type(caught.exception), Empty)
        def test_temporary(self):
            with tempfile.NamedTemporaryFile("w") as file:
                print("x", file=file, flush=True)
                self.assertEqual(read(file.name), "x\\n")
        def test_parts(self):
            for x, level in [(6, HIGH), (5, LOW)]:
                with self.subTest(x=x):
                    self.assertEqual(rank(x), level)
        def test_printed(self):
            with contextlib.redirect_stdout(io.StringIO()) as out:
                shout("b")
            self.assertEqual(out.getvalue(), "B\\n")
        @unittest.skip("extra")
        def test_skipped(self): self.fail()
"""
WORKS = {
    "right": "",
    "other_constants": "LOW, HIGH = 'low', 'high'",
    "wrong": """
        sort, Money.double, shout, roll, stamp = sorted, lambda self: self, print, lambda: 4, lambda: 5.0
        def rank(x): return HIGH if x > 6 else LOW
        def first(items): return items[0]
        def leave(): sys.exit()
        grid, old = lambda n: [[0] * n] * n, lambda: None
        Basket.__init__ = lambda self, items: setattr(self, "items", items)
    """,
    "again": "",
}


@pytest.fixture(scope="module")
def course(new_course):
    course, reference = new_course(), textwrap.dedent(REFERENCE)
    course.write({"course.yml": "title: T\nseed: 7\nassignments: [{id: shop, title: Shop}]\n"})
    checks = {"test_plain.py": PYTEST_FILE, "shop_test.py": UNITTEST_FILE}
    course.write({f"solutions/shop/{name}": text for name, text in {**checks, "shop.py": reference}.items()})
    for name, added in WORKS.items():
        course.write({f"{folder}/{name}/shop.py": reference + textwrap.dedent(added) for folder in ("in", "plain")})
        course.write({f"plain/{name}/{file}": text for file, text in checks.items()})
    course.write(dict.fromkeys(["solutions/shop/starter/shop.py", "in/untouched/shop.py"], "# Write here.\n"))
    course.write({"in/lacks_a_name/shop.py": reference.replace("def sort", "def order")})
    return course


@pytest.fixture(scope="module")
def verdicts(course):
    results = course.grade("shop", "in", "--jobs", 1)
    return {name: {check["id"]: check["score"] for check in result["checks"]} for name, result in results.items()}


@pytest.mark.parametrize(("name", "passes"), [("right", 26), ("wrong", 11)])
def test_each_verdict_is_plain_pytests(course, verdicts, name, passes):
    command, folder = [sys.executable, "-m", "pytest", "--junitxml=report.xml"], course / "plain" / name
    subprocess.run(command, cwd=folder, env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, check=False)
    plain = {}
    for case in ElementTree.parse(folder / "report.xml").iter("testcase"):
        if case.find("skipped") is None:
            owner = case.get("classname").rpartition(".")[2]
            check = f"{owner}::{case.get('name')}" if owner[0].isupper() else case.get("name")
            plain[check] = min(plain.get(check, 1), int(not len(case)))
    assert verdicts[name] == plain and sum(plain.values()) == passes


def test_constants_are_the_students_own_and_no_work_affects_the_next(verdicts):
    assert verdicts["other_constants"] == verdicts["again"] == verdicts["right"]


def test_an_untouched_starter_of_one_comment_is_graded(verdicts):
    assert verdicts["untouched"] == dict.fromkeys(verdicts["right"], 0)


def test_a_missing_name_costs_only_the_checks_that_use_it(verdicts):
    assert [check for check, score in verdicts["lacks_a_name"].items() if not score] == ["test_in_place"]


@pytest.mark.parametrize(
    ("line", "words"),
    [("class Euro(Money): ...", "cannot be derived from `Money`"), ("for x in HIGH: pass", "differs by student")],
)
def test_what_cannot_cross_is_refused_with_its_cause(course, new_course, line, words):
    other = new_course()
    other.write({"course.yml": course.read("course.yml"), "solutions/shop/shop.py": REFERENCE})
    other.write({"solutions/shop/test_shop.py": f"from shop import *\n{line}\ndef test_it(): assert rank(1) == LOW"})
    assert words in other.refusal("verify")


@pytest.mark.parametrize(
    "entry", [{(0, "../x"): b""}, {(0, "link/x"): b""}, {(1, "x"): b""}, {(0, "x"): 1}, [], {0: b""}]
)
def test_files_that_come_back_stay_in_the_temporary_folder(tmp_path, entry):
    (root := tmp_path / "root").mkdir()
    (root / "link").symlink_to(tmp_path)
    with pytest.raises(ValueError):
        temp_files.write([str(root)], {}, entry)
    assert not (tmp_path / "x").exists()


def test_a_long_wrong_answer_fails_like_any_other(new_course):
    course, source = new_course(), "def pairs(n):\n    return [('item', i) for i in range(n)]\n"
    checks = """
        import difflib, pytest, unittest
        from lists import pairs

        @pytest.mark.public
        class PairsTest(unittest.TestCase):
            def test_many(self):
                self.assertEqual(pairs(3000), [("item", i) for i in range(3000)])

        def test_text(tmp_path):
            assert "\\n".join(map(str, pairs(3000))) == "\\n".join(f"('item', {i})" for i in range(3000))

        def test_own_diff():
            assert len(list(difflib.ndiff("a" * 50, "a" * 50))) == len(pairs(50))
    """
    course.write({"course.yml": "title: T\nassignments: [{id: lists, title: Lists}]\n"})
    course.write({"solutions/lists/lists.py": source, "solutions/lists/test_lists.py": checks})
    course.write({"in/ada/lists.py": source.replace("'item'", "'items'")})
    assert [check["status"] for check in course.grade("lists", "in")["ada"]["checks"]] == ["failed", "failed", "passed"]
    page = html.unescape(course.read("grades/feedback/lists/ada.html"))
    assert "- [('items', 0)," in page and "+ [('item', 0)," in page
