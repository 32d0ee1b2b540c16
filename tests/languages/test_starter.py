import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.kit.errors import UserError
from autograder.languages.markers import BEGIN, END
from autograder.languages.python.asked import Asked
from autograder.languages.python.starter import make_stub


def region(code, indent="    "):
    return "".join(f"{indent}{line}\n" for line in [BEGIN, *code.splitlines(), END])


def load(source):
    names = {}
    exec(make_stub(source, "work.py"), names)
    return names


def test_a_stub_keeps_everything_outside_the_markers():
    before, after = 'import math\n\n\ndef area(r):\n    """Of a circle."""\n', "\n\nUNIT = 1  # metres\n"
    stub = make_stub(before + region("square = r * r\nreturn math.pi * square") + after, "work.py")
    assert stub == f"{before}    # YOUR CODE HERE\n    raise NotImplementedError\n{after}"


def test_a_helper_between_markers_is_left_out():
    assert make_stub("A = 1\n" + region("def helper():\n    return 1", ""), "work.py") == (
        "A = 1\n# YOUR CODE HERE, if you need any\n"
    )


def test_a_whole_definition_that_the_checks_want_is_asked_for_by_name():
    reference = region("def helper():\n    pass\nclass Firm:\n    pass\ndef profit():\n    pass", "")
    stub = make_stub(reference, "work.py", Asked(frozenset({"profit", "Firm"})))
    assert stub == "# YOUR CODE HERE: write `Firm`, `profit`\n"


def test_a_class_still_loads_with_a_region_straight_after_a_method():
    shape = load("class Shape:\n    def name(self):\n        return 'shape'\n" + region("SIDES = 3"))["Shape"]
    assert shape().name() == "shape"
    assert not hasattr(shape, "SIDES")


@pytest.mark.parametrize(
    "body",
    [
        '    """Docstring."""\n\n\n' + region(""),
        "    for _ in range(2):\n" + region("print(1)", " " * 8),
        f"{BEGIN}\n    return 1\n{END}\n",
        region("return 1", "\t"),
    ],
    ids=["empty", "in a loop", "markers at the margin", "tabs"],
)
def test_any_region_in_a_function_reads_as_not_started(body):
    with pytest.raises(NotImplementedError):
        load(f"def f():\n{body}")["f"]()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def f():\n    return 1\n", "students would get the whole solution"),
        (f"def f():\n    {BEGIN}\n    return 1\n", "line 2: .* is never closed"),
        (f"def f():\n    return 1\n    {END}\n", "line 3: .* has no"),
        (f"{BEGIN}\n{BEGIN}\n{END}\n", "line 1: .* not closed before the next, on line 2"),
        (f"def f():\n    {BEGIN}\n    return 1\ndef g():\n    return 2\n    {END}\n", "line 2: .* runs on into `g`"),
        ("def f():\n    return [\n" + region("1,") + "    ]\n", "line 3: .* Mark whole statements"),
    ],
)
def test_markers_that_do_not_pair_up_around_statements_are_refused(source, message):
    with pytest.raises(UserError, match=message):
        make_stub(source, "work.py")


@pytest.mark.parametrize(
    "marker",
    [
        "# BEGIN SOLUTION",
        "###BEGIN SOLUTION",
        "### BEGIN SOLUTON",
        "### BEGN SOLUTION",
        "### EDN SOLUTION",
        "### START SOLUTION",
        "### SOLUTION END",
        "### begin solution ###",
        "### Begin Solution: part a",
        "### BEGIN ANSWER",
        "### BEGIN HIDDEN TESTS",
        "### END",
        "# end of the solution",
        "# begin_solution",
        "x = 1  ### BEGIN SOLUTION",
    ],
)
def test_a_misspelt_marker_is_refused_even_beside_good_ones(marker):
    with pytest.raises(UserError, match="line 5: misspelt marker"):
        make_stub("def f():\n" + region("return 1") + marker + "\n", "work.py")


@pytest.mark.parametrize(
    "comment",
    ["# begin simulation", "# end selection", "# start evolution", "# send solution", "# Start the solution at zero"],
)
def test_an_ordinary_comment_is_kept(comment):
    assert comment in make_stub(f"{comment}\ndef f():\n" + region("return 1"), "work.py")


@given(st.lists(st.lists(st.tuples(st.booleans(), st.integers(0, 3)), min_size=1, max_size=4), max_size=4))
def test_exactly_the_marked_lines_go(functions):
    source, kept = "def first():\n" + region("secret = 0"), []
    for number, blocks in enumerate(functions):
        kept.append(f"def f{number}():")
        kept.append("    shown = 1")
        source += f"def f{number}():\n    shown = 1\n"
        for marked, size in blocks:
            given_lines = [] if marked else [f"    given = {len(kept) + n}" for n in range(size + 1)]
            source += region("secret = 1\n" * size) if marked else "\n".join(given_lines) + "\n"
            kept += given_lines or ["    # YOUR CODE HERE", "    raise NotImplementedError"]
    assert make_stub(source, "work.py").splitlines()[3:] == kept
