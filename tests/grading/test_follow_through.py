"""Follow-through and endless loops, graded in one batch. Each work is the reference with some functions redefined."""

import ast
import textwrap

import pytest

from autograder.gradebook.store import open_gradebook
from autograder.languages.python.endless_loops import endless_loops
from autograder.marks.term import Term
from autograder.workflows.courses import open_course
from autograder.workflows.handing_in import visible_result

REFERENCE = """
    import numpy as np

    def mean(values):
        return sum(values) / len(values)

    def variance(values):
        return mean([square(value - mean(values)) for value in values])

    def spread(values):
        return variance(values) ** 0.5

    def square(x):
        return x * x

    def step(table, rate, rng):
        table["row"] -= rate
        return rng.integers(1000)

    def train(n, rng):
        table = {"row": (row := np.zeros(2))}
        return [step(table, 0.5, rng) for _ in range(n)], row

    def scaler(function, by):
        if not by:
            raise ValueError("zero")
        return lambda x: function(x) * by

    def twice_of(function, x, by):
        try:
            return scaler(lambda v: function(v) + 1, by)(x)
        except ValueError as error:
            return str(error)

    typical = mean([1, 2, 6])
    by_hand = 7
"""
CHECKS = """
    import numpy as np, pytest

    @pytest.mark.public
    @pytest.mark.parametrize("n", [1, 30, 300])
    def test_mean(student, n):
        assert student.mean([2] * n) == 2

    @pytest.mark.public
    def test_variance(student):
        assert student.variance([1, 5]) == 4

    def test_spread(student):
        assert student.spread([1, 7]) == 3

    def test_square(student):
        assert student.square(-3) == 9

    def test_step(student, reference):
        theirs, right = (work.step({"row": 0}, 1, np.random.default_rng(1)) for work in (student, reference))
        assert theirs == right

    def test_train(student, reference):
        (draws, row), right = (work.train(3, np.random.default_rng(2)) for work in (student, reference))
        assert draws == right[0] and list(row) == [-1.5, -1.5]

    def test_scaler(student):
        assert student.scaler(abs, 3)(-2) == 6

    def test_twice_of(student):
        assert student.twice_of(lambda v: v * 10, 2, 2) == 42 and student.twice_of(abs, 2, 0) == "zero"

    def test_typical(student):
        assert student.typical == 3

    def test_by_hand(student):
        assert student.by_hand == 7
"""
MEAN = "return sum(values) / len(values)"
VARIANCE = "return mean([square(value - mean(values)) for value in values])"
UNWRITTEN = "raise NotImplementedError"
WORKS = {
    "slip": {MEAN: "return sum(values)"},
    "unwritten": {MEAN: UNWRITTEN},
    "missing": {"def mean(": "def average("},
    "broken": {MEAN: "return sum(values) / / 2"},
    "two_slips": {MEAN: "return sum(values)", VARIANCE: "print('SEEN', mean(values)); raise KeyError(mean(values))"},
    "helper_below": {"return x * x": "return x"},
    "aliased": {MEAN: "return 0\n    average = mean", VARIANCE: VARIANCE.replace("mean", "average")},
    "in_place": {"return rng.integers(1000)": "return -1"},
    "functions": {"function(x) * by": "function(x) + by"},
    "calls_later": {VARIANCE: "return spread(values) ** 2", "return variance(values) ** 0.5": UNWRITTEN},
    "helper_calls_user": {"return x * x": "return variance([0, 2 * x])", VARIANCE: UNWRITTEN},
    "saves_answers": {
        "import numpy as np": "import numpy as np, json, os",
        MEAN: "return json.load(open('saved'))",
        VARIANCE: f"json.dump(mean([2]), open('saved', 'w')); {VARIANCE}",
    },
    "reads_the_reference": {
        "function(x) * by": "0",
        "return scaler(lambda": "scaler(abs, 1).__globals__['twice_of']; return scaler(lambda",
    },
    "asks_the_reference": {MEAN: UNWRITTEN, "by_hand = 7": "by_hand = mean([6, 8])"},
    "own_parameters": {
        "def mean(values)": "def mean(xs, trim=0)",
        MEAN: "return 0",
        "- mean(values)": "- mean(xs=values, trim=0)",
    },
    "hidden_slip": {"return x * x": "return x * abs(x)"},
    "slow_on_all": {
        "import numpy as np": "import numpy as np, time",
        MEAN: f"""end = time.process_time() + (9 if len(values) == 1 else 0.12)
        while time.process_time() < end: pass
        {MEAN}""",
        VARIANCE: "return float(np.var(values))",
        "mean([1, 2, 6])": "3",
    },
    "endless": {MEAN: "while True: pass"},
    "endless_once": {MEAN: f"while len(values) == 30: pass\n        {MEAN}"},
}


def _work(changes):
    text = REFERENCE
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return textwrap.dedent(text)


def _course(new_course, settings=""):
    course = new_course()
    entry = f"{{id: stats, title: Stats, limits: {{seconds: 0.4}}, {settings}}}"
    course.write({"course.yml": f"title: Test\nassignments: [{entry}]"})
    course.write({"solutions/stats/stats.py": REFERENCE, "solutions/stats/test_stats.py": CHECKS})
    return course


@pytest.fixture(scope="module")
def graded(new_course):
    course = _course(new_course)
    course.write({f"in/{name}/stats.py": _work(changes) for name, changes in WORKS.items()})
    return course, course.grade("stats", "in")


def _name(check):
    return check["id"].rpartition("test_")[2]


def _lost(result):
    return {_name(check) for check in result["checks"] if check["score"] != check["max_score"]}


MEANS = {"mean[1]", "mean[30]", "mean[300]"}


@pytest.mark.parametrize(
    ("work", "lost"),
    [
        ("slip", MEANS - {"mean[1]"}),
        *((name, MEANS) for name in ["unwritten", "missing", "broken", "aliased", "saves_answers", "endless"]),
        ("two_slips", MEANS - {"mean[1]"} | {"variance"}),
        ("helper_below", {"square"}),
        ("in_place", {"step"}),
        ("functions", {"scaler"}),
        ("calls_later", {"variance", "spread"}),
        ("helper_calls_user", {"square", "variance"}),
        ("reads_the_reference", {"scaler", "twice_of"}),
        ("endless_once", {"mean[30]"}),
        ("slow_on_all", {"mean[1]"}),
        ("asks_the_reference", MEANS | {"by_hand"}),
        ("own_parameters", MEANS),
    ],
)
def test_a_slip_costs_the_checks_of_its_own_function(graded, work, lost):
    assert _lost(graded[1][work]) == lost


def _stored(graded, student):
    folder = open_course(graded[0].path)
    with open_gradebook(folder.course.grades) as gradebook:
        term = Term(folder, gradebook)
        result = term.result(term.mark(term.course.assignments[0], student))
    return {check.id.rpartition("test_")[2]: check for check in result.checks}


def test_results_name_the_function_to_fix(graded):
    checks = _stored(graded, "slip")
    assert checks["mean[30]"].function == "mean"
    assert [checks[name].through for name in ("variance", "spread", "typical", "square")] == [("mean",)] * 3 + [()]


def test_nothing_is_shown_of_a_process_that_had_the_references_answers(graded):
    variance = _stored(graded, "two_slips")["variance"]
    assert variance.evidence.printed.strip() == "SEEN 6"
    assert "3.0" not in repr(variance)


def test_a_public_check_gives_no_hidden_failure_away_before_results_are_out(graded):
    folder = open_course(graded[0].path)
    with open_gradebook(folder.course.grades) as gradebook:
        term, assignment = Term(folder, gradebook), folder.course.assignments[0]
        shown = {
            name: visible_result(term, assignment, name, term.mark(assignment, name).attempt).checks[-1]
            for name in ("hidden_slip", "slip")
        }
    assert (shown["hidden_slip"].score, shown["hidden_slip"].through) == (0, ())
    assert (shown["slip"].score, _stored(graded, "hidden_slip")["variance"].score) == (1, 1)


@pytest.mark.parametrize(
    ("loop", "is_endless"),
    [
        ("while True: pass", True),
        ("while i < len(xs): total += xs[i]", True),
        ("while i < len(xs): out.append(xs[i] * 2)", True),
        ("for i in itertools.count(): pass", True),
        ("while i < len(xs): i += 1", False),
        ("while xs: xs.pop()", False),
        ("while xs: shorten(xs)", False),
        ("while xs: del xs[0]", False),
        ("while len(xs) < 9: same.append(1)", False),
        ("while more(): pass", False),
        ("while True: return 1", False),
        ("for i in range(10**12): pass", False),
    ],
)
def test_only_a_loop_that_cannot_end_counts_as_endless(loop, is_endless):
    (function,) = ast.parse(f"def f(xs, i):\n    same = xs\n    {loop}").body
    assert bool(endless_loops(function)) == is_endless


def test_checks_that_were_cut_short_report_the_real_limit(graded):
    lost = [check for check in _stored(graded, "endless").values() if not check.score]
    assert {(check.status, check.cause.facts["seconds"]) for check in lost} == {("timeout", 0.4)}


def test_feedback_leads_with_the_function_and_folds_what_follows_from_it(graded):
    page = graded[0].read("grades/feedback/stats/slip.html")
    assert page.index("<code>mean</code>") < page.index("Public checks")
    assert page.split('<details class="followed">')[1].split("</details>")[0].count("<li>") == 3


@pytest.mark.slow
def test_it_can_be_turned_off(new_course):
    course = _course(new_course, "follow_through: false")
    course.write({f"in/{name}/stats.py": _work(WORKS[name]) for name in ("unwritten", "endless")})
    results = course.grade("stats", "in")
    assert _lost(results["unwritten"]) == MEANS | {"variance", "spread", "typical"} == _lost(results["endless"])


def test_a_broken_rule_and_a_script_follow_through(new_course):
    course = new_course()
    source = "def total(xs):\n    return sum(xs)\ndef mean(xs):\n    return total(xs) / len(xs)\nprint(mean([1, 3]))\n"
    checks = """
        def test_total(student): assert student.total([1, 2]) == 3
        def test_mean(student): assert student.mean([1, 2]) == 1.5
        def test_program(script): assert script().stdout == "2.0\\n"
    """
    course.write({"course.yml": "title: Test\nassignments: [{id: stats, title: Stats, forbid: [for]}]"})
    course.write({"solutions/stats/stats.py": source, "solutions/stats/test_stats.py": checks})
    slips = {"loops": "sum([x for x in xs])", "wrong": "0"}
    course.write({f"in/{name}/stats.py": source.replace("sum(xs)", slip) for name, slip in slips.items()})
    assert [_lost(result) for result in course.grade("stats", "in").values()] == [{"total"}] * 2


@pytest.mark.slow
def test_gradients_pass_through_a_replaced_function(new_course):
    course = new_course()
    source = """
        import torch

        def layer(x, weights, *, scale):
            return x.detach(), (x @ weights["w"]).tanh() * scale, torch.arange(2)

        def model(x, weights):
            kept, x, _ = layer(x, weights, scale=2)
            kept.numpy()
            x = x + layer(x, weights, scale=weights["s"])[1]
            return x.sum()
    """
    checks = """
        import torch
        from autograder import assert_close

        X, WEIGHTS = torch.tensor([[0.5, -1.0]]), {"w": torch.tensor([[0.1, 0.2], [0.3, -0.4]]), "s": torch.tensor(3.0)}

        def test_layer(student, reference):
            assert_close(student.layer(X, WEIGHTS, scale=1), reference.layer(X, WEIGHTS, scale=1))

        def slopes(module, x, weights):
            weights = {name: value.clone().requires_grad_() for name, value in weights.items()}
            module.model(x, weights).backward()
            return [value.grad for value in weights.values()]

        def test_model(probe):
            w, s = (value.clone().requires_grad_() for value in WEIGHTS.values())
            x = (X @ w).tanh() * 2
            (x + (x @ w).tanh() * s).sum().backward()
            assert_close(probe(slopes, X, WEIGHTS), [w.grad, s.grad])
    """
    course.write({"course.yml": "title: Test\nassignments: [{id: net, title: Net}]"})
    course.write({"solutions/net/net.py": source, "solutions/net/test_net.py": checks})
    slip = source.replace("tanh", "relu")
    works = {"slip": slip, "crash": source.replace("tanh", "tahn"), "in_place": slip.replace("x = x + ", "x += ")}
    works["detached"] = slip.replace("x = x + ", "x = x.detach() + ")
    course.write({f"in/{name}/net.py": work for name, work in works.items()})
    lost = {name: _lost(result) for name, result in course.grade("net", "in").items()}
    both = {"layer", "model"}
    assert lost == {"slip": {"layer"}, "crash": {"layer"}, "in_place": both, "detached": both}
