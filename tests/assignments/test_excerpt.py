import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.assignments.excerpt import excerpt

# In each, the public check reaches 7, and whatever is called secret must stay behind.
FILES = {
    "a table and a helper": '''
        """The secret docstring."""
        import math, secrets
        # A secret comment.
        SEVEN, OTHER = 7, "secret"
        def helper(): return math.floor(SEVEN)
        def secret_helper(): return OTHER
        def test_public(): return helper()
    ''',
    "a local name that is also a table": """
        cases = "secret"
        def test_public():
            cases = 7
            return cases
    """,
    "a table that is filled later": """
        TABLE, OTHER = {}, []
        TABLE["a"] = []
        TABLE["a"].append(7)
        OTHER.append("secret")
        def test_public(): return TABLE["a"][0]
    """,
    "one name for three tables": """
        CASES = ["secret before"]
        CASES = [3]
        CASES = CASES + [3]
        CASES += [1]
        def test_public(*, _cases=tuple(CASES)): return sum(_cases)
        CASES = ["secret after"]
    """,
    "a helper that is called before its table is replaced": """
        TABLE = 3
        def helper(): return TABLE
        EARLY = helper()
        TABLE = 4
        def test_public(): return EARLY + helper()
    """,
    "two loops with one variable": """
        PUBLIC, OTHER = [], []
        for case in ["secret"]:
            OTHER.append(case)
        for case in [7]:
            PUBLIC.append(case)
        def test_public(): return PUBLIC[0]
    """,
    "comprehensions with one variable": """
        OTHER = [x for x in ["secret"]]
        STEP = 1
        PUBLIC = {x: x + STEP for x in [6]}
        def test_public(): return [x for x in PUBLIC.values()][0]
    """,
    "a helper that is defined further down": """
        def test_public(): return Helper().value()
        class Helper:
            def value(self): return SEVEN
        SEVEN = 7; OTHER = "secret"
    """,
}


@pytest.mark.parametrize("case", FILES)
def test_the_public_check_gets_what_it_needs_and_no_more(case):
    text = excerpt(textwrap.dedent(FILES[case]) + "\ndef test_secret(): pass\n", {"test_public"}, {"test_secret"})
    names = {}
    exec(text, names)
    assert names["test_public"]() == 7
    assert "secret" not in text


def test_fixtures_are_followed_however_they_are_asked_for():
    source = """
        import pytest
        @pytest.fixture
        def inner(): pass
        @pytest.fixture(name="alias")
        def aliased(inner): pass
        @pytest.fixture
        def marked(): pass
        @pytest.fixture(autouse=True)
        def always(): pass
        @pytest.fixture
        def size(): return "secret"
        @pytest.mark.usefixtures("marked")
        @pytest.mark.parametrize("size", [1])
        def test_public(alias, size): pass
    """
    text = excerpt(textwrap.dedent(source), {"test_public"})
    functions = [line[4:].partition("(")[0] for line in text.splitlines() if line.startswith("def ")]
    assert functions == ["inner", "aliased", "marked", "always", "test_public"]


def test_a_class_loses_its_hidden_methods_and_their_tables():
    source = """
        OTHER = "secret"
        class TestAll:
            SEVEN = 7
            TABLE = OTHER
            def helper(self): return self.SEVEN
            def test_public(self): return self.helper()
            def test_secret(self): return self.TABLE
    """
    text = excerpt(textwrap.dedent(source), {"TestAll::test_public"}, {"TestAll::test_secret"})
    names = {}
    exec(text, names)
    assert names["TestAll"]().test_public() == 7
    assert "secret" not in text


@given(st.lists(st.tuples(st.booleans(), st.sets(st.integers(0, 9), max_size=3)), min_size=1, max_size=10))
def test_exactly_the_reachable_definitions_are_kept(definitions):
    source, reaches, reads = "", [], []
    for number, (is_function, others) in enumerate(definitions):
        others = [other for other in others if other < number]
        value = " | ".join([f"{{{number}}}", *(reads[other] for other in others)])
        source += f"def n{number}():\n    return {value}\n" if is_function else f"n{number} = {value}\n"
        reads.append(f"n{number}()" if is_function else f"n{number}")
        reaches.append({number}.union(*(reaches[other] for other in others)))
    names = {}
    exec(excerpt(f"{source}def test_public():\n    return {reads[-1]}\n", {"test_public"}), names)
    assert names["test_public"]() == reaches[-1]
    assert {int(name[1:]) for name in names if name.startswith("n")} == reaches[-1]
