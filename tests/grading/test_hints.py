"""Which hint a slip gets, in grading and on a laptop. Each work is the reference with one line changed."""

import dataclasses
import itertools
import subprocess
import sys
import textwrap

import pytest

from autograder.gradebook.store import open_gradebook
from autograder.kit.results import Location
from autograder.kit.slips.certain import CERTAIN, LAST_RESORT
from autograder.kit.slips.proposals import propose
from autograder.kit.slips.slip import Symptom
from autograder.kit.slips.tried import TRIED
from autograder.kit.work import Work
from autograder.marks.term import Term
from autograder.workflows.courses import open_course

REFERENCE = textwrap.dedent("""
    import numpy as np

    def step(w, rate):
        ### BEGIN SOLUTION
        return w - rate * w ** 3
        ### END SOLUTION

    def best_rate(w, rates):
        ### BEGIN SOLUTION
        ends = []
        for rate in rates:
            ends.append(abs(step(w, rate)))
        return rates[np.argmin(ends)]
        ### END SOLUTION

    def shares(table, weights):
        ### BEGIN SOLUTION
        scores = np.log(table) @ weights
        return scores / scores.sum(axis=1, keepdims=True)
        ### END SOLUTION

    def gaps(values):
        ### BEGIN SOLUTION
        rest = values.copy()
        rest -= values[len(values) // 2]
        return [rest[i] * values[i] for i in range(len(values))]
        ### END SOLUTION

    def spread(sizes, most):
        ### BEGIN SOLUTION
        if np.any(sizes > most):
            return np.inf
        low, high = sizes.min(), sizes.max()
        if (low < 0) | (high < 1):
            return 0
        return sum([low, high, most]) / np.linalg.norm(sizes)
        ### END SOLUTION

    def podium(votes, banned, places):
        ### BEGIN SOLUTION
        names = []
        for name in sorted(votes, key=votes.get)[::-1]:
            if name in banned:
                continue
            names.append((name, votes[name]))
        return names[:places], max(sorted(votes), key=votes.get)
        ### END SOLUTION

    def swap(left, right):
        return right, left

    def tilt(table, row, size1, size2):
        ### BEGIN SOLUTION
        out = table - table.max(axis=1, keepdims=True)
        out[row] -= 1
        size1, size2 = swap(size1, size2)
        bonus = np.zeros((2, 3))
        for k in range(2):
            bonus[k] = size1 if k == 0 else 3 * size2
        return np.concatenate([out, bonus])
        ### END SOLUTION

    def steps_up(levels):
        ### BEGIN SOLUTION
        climb = 0
        for place in range(len(levels)):
            climb += levels[place] * (place // 3 + place)
        return climb
        ### END SOLUTION

    def bill(prices, amounts, fees):
        '''`fees` holds "vat", "tip" and "post".'''
        ### BEGIN SOLUTION
        net = prices - prices.min()
        sold = amounts > 0
        costs = net[sold] * amounts[sold]
        total = costs.sum() * fees["vat"] / fees["tip"] + fees["post"]
        note = " ".join(["half", "sold"]) if sold.mean() > 0.45 else "few"
        return total, note, float(steps_up(prices))
        ### END SOLUTION

    class Till:
        def __init__(self):
            self.cents = 0

        def ring_up(self, price):
            ### BEGIN SOLUTION
            self.cents = price + self.cents
            ### END SOLUTION
""")
CHECKS = """
    import numpy as np, pytest
    from autograder import assert_close

    @pytest.mark.public
    def test_step(student):
        assert_close(student.step(2.0, 0.5), -2)

    @pytest.mark.public
    @pytest.mark.parametrize("rates", [[0.1, 0.25, 0.9], [0.1, 0.2, 0.8]])
    def test_best_rate(student, rates):
        assert student.best_rate(2.0, rates) == rates[1]

    @pytest.mark.parametrize("n", [2, 3])
    def test_shares(student, reference, rng, n):
        table, weights = rng.uniform(2, 9, (n, 3)), rng.uniform(1, 2, (3, 3))
        assert_close(student.shares(table, weights), reference.shares(table, weights))

    @pytest.mark.parametrize("n", [3, 5])
    def test_gaps(student, reference, rng, n):
        values = rng.normal(size=n)
        assert_close(student.gaps(values), reference.gaps(values))

    @pytest.mark.parametrize("sizes", [[2, 3], [1, 9], [-1, 4], [0, 0], [4, 1, 2]])
    def test_spread(student, reference, sizes):
        assert_close(student.spread(np.array(sizes), 5), reference.spread(np.array(sizes), 5))

    @pytest.mark.parametrize("places", [2, 3])
    def test_podium(student, reference, places):
        votes = {"cy": 5, "al": 1, "bo": 5, "ed": 2, "di": 4, "fy": 3}
        assert student.podium(votes, ["di"], places) == reference.podium(votes, ["di"], places)

    @pytest.mark.parametrize("row", [0, 2])
    def test_tilt(student, reference, rng, row):
        table = rng.normal(size=(4, 3))
        assert_close(student.tilt(table, row, 0.3, 0.7), reference.tilt(table, row, 0.3, 0.7))

    @pytest.mark.parametrize("n", [5, 8])
    def test_steps_up(student, reference, rng, n):
        levels = rng.normal(size=n)
        assert_close(student.steps_up(levels), reference.steps_up(levels))

    @pytest.mark.parametrize("amounts", [[2, 0, 3, 1], [0, 5, 0, 4], [0, 0, 0, 4]])
    def test_bill(student, reference, rng, amounts):
        given = rng.uniform(1, 9, 4), np.array(amounts), {"vat": 1.2, "tip": 0.9, "post": 3.5}
        (total, note, climb), expected = student.bill(*given), reference.bill(*given)
        assert_close([total, climb], expected[::2])
        assert note == expected[1]

    def test_till(student):
        till = student.Till()
        till.ring_up(3), till.ring_up(4)
        assert till.cents == 7
"""
MISTAKES = """
    from autograder import mistake

    @mistake("step", hint="UPHILL")
    def uphill(w, rate):
        return w + rate * w ** 3

    @mistake("shares", hint="RAISES")
    def raises(table, weights):
        raise TypeError("another message")
"""
# The old text, the new text, and words of the row that must name it.
SLIPS = {
    "caret": ("w ** 3", "w ^ 3", "not a power"),
    "return_in_loop": ("    return rates[", "        return rates[", "inside a loop"),
    "append": ("ends.append(", "ends = ends.append(", "work in place"),
    "star": (") @ weights", ") * weights", "The matrix product is"),
    "keepdims": ("sum(axis=1, keepdims=True", "sum(axis=1", "keepdims"),
    "axis": ("sum(axis=1", "sum(axis=0", "works along the wrong axis"),
    "float_index": ("// 2", "/ 2", "cannot be an index"),
    "from_one": ("range(len(values", "range(1, len(values", "counting starts at 1"),
    "no_copy": ("values.copy()", "values", "Make a copy"),
    "slice_end": ("values.copy()", "values[:-1].copy()", "leaves out the last item"),
    "arrow": ("scores = ", "scores <- ", "less than minus"),
    "true": ("sum(axis=1, keepdims=True", "sum(axis=1, keepdims=TRUE", "with one capital"),
    "null": ("ends = []", "ends = NULL", "word for nothing"),
    "no_return": ("return scores /", "scores /", "does not `return`"),
    "no_colon": ("in rates:", "in rates", "end with a colon"),
    "read_without_self": ("+ self.cents", "+ cents", "need `self.`"),
    "set_without_self": ("self.cents = price", "cents = price", "need `self.`"),
    "largest": ("argmin", "argmax", "The smallest is taken"),
    "any_then_compare": ("any(sizes > most)", "any(sizes) > most", "outside `any` or `all`"),
    "quoted_infinity": ("np.inf", "'Inf'", "A value in quotation marks"),
    "bar_first": ("(low < 0) | (high < 1)", "low < 0 | high < 1", "before a comparison"),
    "loose_items": ("sum([low, high, most])", "sum(low, high, most)", "as one list"),
    "loose_arrays": ("([out, bonus])", "(out, bonus)", "as one list"),
    "loose_shape": ("((2, 3))", "(2, 3)", "A shape is one argument"),
    "loose_pair": ("((name, votes[name]))", "(name, votes[name])", "passed one by one"),
    "len_for_norm": ("np.linalg.norm(sizes)", "len(sizes)", "length in geometry"),
    "last_for_reversed": ("[::-1]", "[-1]", "To reverse the order"),
    "next": ("continue", "next", "Python has `continue`"),
    "item_for_slice": ("[:places]", "[places]", "need a slice"),
    "largest_key": ("max(sorted(votes), key=votes.get)", "max(votes)", "compare a dict's keys"),
    "plain_max": ("table.max(axis=1, keepdims=True)", "max(table)", "a list of rows"),
    "whole_array": ("out[row] -= 1", "out = out - 1", "changes every item"),
    "lost_pair": ("size1, size2 = swap", "swap", "is then lost"),
    "first_round": ("k == 0", "k == 1", "counting starts at 1"),
    "twin_name": ("3 * size2", "3 * size1", "the wrong variable"),
    "short_range": ("range(len(levels))", "range(len(levels) - 1)", "A range is off by one"),
    "not_rounded_down": ("place // 3", "place / 3", "should round down"),
    "original": ("net[sold]", "prices[sold]", "an original value"),
    "no_mask": ("amounts[sold]", "amounts", "pick from it with an index"),
    "wrong_key": ('fees["tip"]', 'fees["vat"]', "wrong entry of a dict"),
    "unread_key": (' + fees["post"]', "", "leaves out an entry"),
    "separator": ('" ".join', '"".join', "wrong separator"),
    "percentage": ("0.45", "45", "a percentage"),
    "uncalled": ("steps_up(prices)", "steps_up", "One of your own functions"),
    "no_star": ("3 * size2", "3size2", "right before a name"),
}
OTHERS = {
    "uphill": ("w - rate", "w + rate"),
    "uphill_by_chance": ("w - rate * w ** 3", "w * 3.0"),
    "unwritten": ("scores / scores.sum(axis=1, keepdims=True)", "np.ones(7)"),
    "same_error": ("scores = np.log(table) @ weights", "raise TypeError('mine')"),
    "harmless_change": ("return scores / scores.sum(axis=1, keepdims=True)", "table[:] = 0; return scores[:1] % 7"),
    "library_raises": ("w - rate * w ** 3", "__import__('numbers').Complex.conjugate(w)"),
    "stub": ("return w - rate * w ** 3", "raise NotImplementedError"),
}


@pytest.fixture(scope="module")
def course(new_course):
    course = new_course()
    course.write(
        {"course.yml": "title: T\nseed: 8041755501\nassignments: [{id: interest, title: I, limits: {seconds: 2}}]"}
    )
    files = {"interest.py": REFERENCE, "test_interest.py": CHECKS, "mistakes.py": MISTAKES, "README.md": "Write."}
    course.write({f"solutions/interest/{name}": text for name, text in files.items()})
    return course


@pytest.fixture(scope="module")
def lost(course):
    """Return the lost checks of each work."""
    works = {name: REFERENCE.replace(old, new) for name, (old, new, *_) in (SLIPS | OTHERS).items()}
    works["two"] = works["uphill"].replace(*SLIPS["return_in_loop"][:2])
    course.write({f"in/{name}/interest.py": text for name, text in works.items()})
    course.grade("interest", "in")
    folder = open_course(course.path)
    with open_gradebook(folder.course.grades) as gradebook:
        term = Term(folder, gradebook)
        marks = term.marks(folder.course.assignments[0])
        return {name: [c for c in term.result(marks[name]).checks if c.status != "passed"] for name in works}


def hint_with(words):
    (hint,) = {row.hint for row in [*CERTAIN, *TRIED, *LAST_RESORT] if words in row.hint}
    return hint


def hints(checks):
    return {hint for check in checks for hint in check.hints}


@pytest.mark.parametrize("name", SLIPS)
def test_a_general_slip_is_named_with_its_line_and_still_costs_its_checks(lost, name):
    old, _, words = SLIPS[name]
    line = REFERENCE[: REFERENCE.index(old)].count("\n") + 1
    assert {(check.hints, check.where.line, check.score) for check in lost[name]} == {((hint_with(words),), line, 0)}


def test_a_variable_with_nearly_the_right_name_is_tried_early_in_a_long_function():
    lines = [f"    {name} = size1 * size2 + start" for name in "abcdefghijklmnop"]
    source = "\n".join(["def total(start, size1, size2):", *lines, "    return p / size1", ""])
    symptom = Symptom(frozenset({"total"}), frozenset(), "wrong_values")
    slips = itertools.islice(propose(Work.of("long", source), symptom), 250)
    assert any("return p / (size2)" in slip.edit.new for slip in slips)


def test_only_the_edits_with_the_wanted_hints_are_proposed():
    work = Work.of("short", "def total(prices, count):\n    return sum(prices) // (count - 1)\n")
    symptom = Symptom(frozenset({"total"}), frozenset(), "wrong_values")
    first, *others = propose(work, symptom)
    wanted = list(propose(work, dataclasses.replace(symptom, hints=frozenset({first.hint}))))
    assert {slip.hint for slip in wanted} == {first.hint} != {slip.hint for slip in others}
    assert wanted[0].edit.new == first.edit.new


def first_edits(lines):
    source = "\n    ".join(["def total(prices, start, count):", *lines]) + "\n"
    symptom = Symptom(frozenset({"total"}), frozenset(), "wrong_values")
    return [slip.edit.new for slip in itertools.islice(propose(Work.of("long", source), symptom), 250)]


def test_the_last_line_of_a_long_function_gets_its_share_of_the_trials():
    names = ["start", *"abcdefghijkl"]
    lines = [f"{new} = max({old}, count, prices[0])" for old, new in itertools.pairwise(names)]
    edits = first_edits([*lines, "print(l)", "return k + 1"])
    assert any("return (l) + 1" in edit for edit in edits)


def test_no_trial_is_spent_on_a_variable_that_cannot_stand_in_a_place():
    edits = first_edits(["head = prices[start:count]", "return head"])
    assert any("prices[(count):count]" in edit for edit in edits)
    assert not any(text in edit for edit in edits for text in ("(count)[start", "[(prices):", "= (head)["))


def test_a_known_mistake_is_named_only_if_it_holds_on_a_second_input(lost):
    assert hints(lost["uphill"]) == {"UPHILL"}
    assert lost["uphill_by_chance"] and "UPHILL" not in hints(lost["uphill_by_chance"])


def test_each_of_two_faulty_functions_gets_its_own_hint(lost):
    named = {check.function: check.hints for check in lost["two"]}
    assert named == {"step": ("UPHILL",), "best_rate": (hint_with("inside a loop"),)}


@pytest.mark.parametrize("name", ["unwritten", "same_error", "harmless_change"])
def test_what_no_edit_mends_gets_no_hint(lost, name):
    assert lost[name] and not hints(lost[name])
    assert not any("changes_argument" in check.cause.facts for check in lost[name])


def test_only_the_works_own_raise_is_not_started(lost):
    assert (lost["stub"][0].status, lost["library_raises"][0].status) == ("not_attempted", "failed")


def on_a_laptop(course, old, new):
    course.run("release")
    course.write({"assignments/interest/interest.py": REFERENCE.replace(old, new)})
    folder = course / "assignments/interest"
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=folder, capture_output=True, text=True)
    (folder / "interest.py").unlink()
    assert done.returncode == 1 and not done.stderr
    return done.stdout


def test_a_laptop_names_a_slip_and_blames_no_function_that_is_right(course):
    output = on_a_laptop(course, *SLIPS["return_in_loop"][:2])
    assert output.count(hint_with("inside a loop")) == 1 and "UPHILL" not in output


@pytest.mark.slow
@pytest.mark.parametrize("new", ["w ^ 3", "w ** ** 3"])
def test_a_laptop_shows_an_error_once_and_folds_the_checks_that_it_fails(course, new):
    output = on_a_laptop(course, "w ** 3", new)
    assert (output.count(new), output.count("Error"), output.count("best rate")) == (1, 1, 2)
    assert output.index("`step`") < output.index("failed") < output.index("through `step`") < output.index("best rate")


@pytest.mark.slow
def test_a_laptop_waits_one_time_limit_for_an_endless_function(course):
    output = on_a_laptop(course, "for rate in rates:", "while True: pass\n    for rate in rates:")
    assert (output.count("still running after 2 s"), output.count("stopped early")) == (1, 1)


@pytest.mark.parametrize(
    ("line", "error", "words"),
    [
        (
            "def f(n: int = 1):  # years",
            "TypeError: f() got an unexpected keyword argument 'years'",
            "parameters' names",
        ),
        ("def f(n): return g(years=n)", "TypeError: g() got an unexpected keyword argument 'years'", "unknown name"),
        ("def f(a): a.savefig('figures/a.png')", "FileNotFoundError: [Errno 2] No such file", "your own folders"),
    ],
)
def test_a_renamed_parameter_and_a_missing_folder_are_named(line, error, words):
    symptom = Symptom(frozenset({"f"}), frozenset(), "raised", error=error, where=Location("w.py", 1))
    slips = [slip for slip in propose(Work.of("w", line), symptom) if not slip.edit]
    assert slips[0].hint == hint_with(words)


def test_a_class_that_refuses_its_arguments_is_shown_with_its_constructor(new_course):
    course, right = new_course(), "class Account:\n    def __init__(self, cents):\n        self.x = cents\n"
    checks = "from interest import Account\ndef test_new(): assert Account(cents=1).x == 1\n"
    course.write({"solutions/interest/interest.py": right, "solutions/interest/test_interest.py": checks})
    (course / "solutions/interest/mistakes.py").unlink()
    course.write({"in/ada/interest.py": right.replace("cents", "n")})
    course.grade("interest", "in")
    shown = course.run("show", "interest", "ada").stdout
    assert "line 2" in shown and hint_with("parameters' names") in shown
