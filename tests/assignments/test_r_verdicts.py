"""The checker in R gives the verdict that Python gives, for the same check and the same answer from R."""

import copy
import random
import runpy
import subprocess
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from autograder import assert_close
from autograder.assignments.r.bundle import checker_code
from autograder.assignments.r.data import as_data, step_data
from autograder.assignments.r.steps import Ask, Let, Term, Untranslatable
from autograder.assignments.r.translate import Student, Translator
from autograder.kit.forms import Signature, learn
from autograder.kit.r import rds
from autograder.kit.r.from_r import answer_from_r
from autograder.kit.r.rds import NA_INTEGER, Vector, text
from autograder.kit.r.to_r import answer_to_r
from autograder.languages.r.dialect import RDialect

LATER = "on_handing_in"
DRIVER = """local(envir = new.env(parent = baseenv()), {
  sys.source("checker.R", environment())
  prepare_r()
  for (case in readRDS("cases.rds")) {
    f <- if (is.null(case$code)) function(...) case$answer else eval(parse(text = case$code), globalenv())
    assign("f", f, globalenv())
    check <- list(steps = case$steps, seed = 1)
    result <- run_check(check, list(signatures = list(f = case$signature)), list(entry = "work.R"), 60)
    cat(if (isTRUE(result$is_fault)) "fault" else result$status, "\n")
  }
})"""


def statuses_in_r(folder, cases):
    """Each case is the steps, the signature of `f`, and its answer or its code."""
    data = [
        {
            "steps": [step_data(step, RDialect({"f": signature})) for step in steps],
            "signature": vars(signature) | {"positions": tuple(signature.positions)},
            "code" if isinstance(answer, str) else "answer": answer,
        }
        for steps, signature, answer in cases
    ]
    (folder / "cases.rds").write_bytes(rds.dumps(as_data(data)))
    (folder / "checker.R").write_bytes(checker_code())
    (folder / "driver.R").write_text(DRIVER)
    done = subprocess.run(["Rscript", "--vanilla", "driver.R"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def status_in_python(check, signature, answer):
    try:
        with np.errstate(all="ignore"):
            check(SimpleNamespace(f=lambda *args: answer_from_r(signature, answer)))
    except Exception:
        return "failed"
    return "passed"


def signature_of(*values, positions=()):
    signature = Signature(positions=list(positions))
    for value in values:
        learn(signature.answer, value, {"a"})
    return signature


def any_value(draw, depth=0):
    scalar = draw.choice(
        [
            lambda: draw.randint(0, 3),
            lambda: draw.choice([0.0, 1.0, 2.5, 1000.0, -3.25, float("nan"), float("inf")]),
            lambda: draw.choice(["a", "b", "é", ""]),
            lambda: draw.random() < 0.5,
        ]
    )
    size, kind = draw.choice([0, 1, 1, 2, 3]), draw.randrange(10 if depth < 2 else 2)
    state = draw.random()
    item = scalar if draw.random() < 0.6 else lambda: any_value(random.Random(state), depth + 1)
    if kind < 2:
        return None if draw.random() < 0.1 else scalar()
    if kind < 5:
        shape = [draw.choice([1, 2, 3]) for _ in range(draw.choice([1, 1, 2, 2, 3]))] if size else [0]
        cells = np.array([draw.randint(0, 4) for _ in range(int(np.prod(shape)))]).reshape(shape)
        return (cells * draw.choice([1, 0.7])).astype(draw.choice([int, float, float, bool, np.float32]))
    if kind < 8:
        return (tuple if kind == 7 else list)(item() for _ in range(size))
    keys = draw.choice([["a", "b", "c d"], [1, 2, 30], [("a", "b"), ("a", "c"), ("b", "")], [(1, "a"), (2, "a")]])
    return set(keys[:size]) if kind == 8 and depth else {key: item() for key in keys[:size]}


def rewritten(draw, value):
    """Return the R value as another student might give it, rightly or wrongly."""
    if value is None:
        return draw.choice([None, Vector("list", []), Vector("logical", np.array([NA_INTEGER]))])
    value, way = copy.deepcopy(value), draw.randrange(14)
    size, is_double = len(value.values), value.kind == "double"
    if value.kind == "list" and size and way < 5:
        place = draw.randrange(size)
        value.values[place] = rewritten(draw, value.values[place])
    elif way == 0 and is_double and size:
        value.values = value.values * draw.choice([1, 1 + 5e-6, 1 + 2e-5]) + draw.choice([0, 5e-7, 2e-6, 1e-3])
    elif way == 1 and is_double and np.isfinite(value.values).all():
        value.kind, value.values = "integer", np.asarray(value.values, "i4")
    elif way == 2 and size and value.kind in ("double", "logical"):
        value.values[0] = np.nan if is_double else NA_INTEGER
    elif way == 3 and value.kind == "character" and size:
        levels = sorted(set(value.values) - {None})
        codes = np.array([levels.index(word) + 1 if word is not None else NA_INTEGER for word in value.values])
        value = Vector("integer", codes, {"levels": text(*levels), "class": text("factor")})
    elif way == 5 and "class" not in value.attributes:
        value.attributes = {"dim": Vector("integer", np.array(draw.choice([[size, 1], [1, size]])))}
    elif way == 6:
        value.attributes.pop("dim", None), value.attributes.pop("names", None)
    elif way == 7:
        value.attributes["names"] = text(*(draw.choice(["a", "b", "1", "x y", ""]) for _ in range(size)))
    elif way == 8 and value.kind != "list" and "class" not in value.attributes:
        value.kind, value.values = "list", [Vector(value.kind, value.values[at : at + 1]) for at in range(size)]
    elif way == 9 and size and value.kind == "list" and len({item and item.kind for item in value.values}) == 1:
        if (first := value.values[0]) and first.kind != "list" and len({len(v.values) for v in value.values}) == 1:
            cells = [item.values[at] for at in range(len(first.values)) for item in value.values]
            value.kind, value.values = first.kind, cells if first.kind == "character" else np.array(cells)
            if len(first.values) != 1:
                value.attributes = {"dim": Vector("integer", np.array([size, len(first.values)]))}
    elif way == 10:
        value.values = value.values[::-1]
        if "names" in value.attributes:
            value.attributes["names"].values.reverse()
    elif way == 11 and "names" in value.attributes and size and value.kind != "list":
        shape, labels = Vector("integer", np.array([size])), Vector("list", [value.attributes["names"]])
        value.attributes = {"dim": shape, "dimnames": labels, "class": text("table")}
    elif way == 12 and not size:
        return None
    return value


def require_agreement(ours, theirs, cases, most_undecided):
    assert len(ours) == len(theirs)
    assert [(case, a, b) for a, b, case in zip(ours, theirs, cases) if a not in (b, LATER)][:3] == []
    counts = Counter(ours)
    assert counts[LATER] <= most_undecided * len(ours), counts
    assert min(counts["passed"], counts["failed"]) > len(ours) / 10, counts


@pytest.mark.needs_r
@pytest.mark.parametrize(("seed", "size"), [(0, 300), pytest.param(1, 2000, marks=pytest.mark.slow)])
def test_an_answer_is_read_and_compared_as_in_grading(tmp_path, seed, size):
    draw, cases, theirs, shown = random.Random(seed), [], [], []
    for _ in range(size):
        expected = any_value(draw)
        seen = draw.choice([[expected]] * 6 + [[], [expected, None], [expected, any_value(draw)]])
        signature = signature_of(*seen, positions=["return"] * (draw.random() < 0.1))
        answer = answer_to_r(signature, expected if draw.random() < 0.9 else any_value(draw))
        for _ in range(draw.choice([0, 1, 1, 2, 3])):
            answer = rewritten(draw, answer)
        options = draw.choice([{}, {}, {"rtol": 1e-6}, {"atol": 1e-2}]) | {"any_order": draw.random() < 0.2}
        operands = Term("slot", (1,)), expected, options.get("rtol"), options.get("atol"), options["any_order"]
        cases.append(([Ask(1, "f", (), {}), Let(2, Term("assert_close", operands))], signature, answer))
        theirs.append(status_in_python(lambda s: assert_close(s.f(), expected, **options), signature, answer))  # noqa: B023
        shown.append((answer, signature.answer, expected, options))
    require_agreement(statuses_in_r(tmp_path, cases), theirs, shown, 0.03)


def checks_of(folder, bodies):
    """Return each body as a function, and a translator that knows its file."""
    source = "import numpy as np\nimport pytest\nfrom autograder import assert_close, read_choice, read_number\n"
    source += "def first(student):\n    return student.f()[0]\n"
    for number, body in enumerate(bodies):
        source += f"def check_{number}(student):\n" + "".join(f"    {line}\n" for line in body.split("\n"))
    (path := folder / "test_it.py").write_text(source)
    names = runpy.run_path(str(path))
    return [names[f"check_{n}"] for n in range(len(bodies))], Translator({str(path): source}, "it", {"f": True})


CLAIMS = [
    "assert student.f() == 2",
    "assert student.f() != [1, 2]",
    "assert student.f() == (1, 2)",
    "assert student.f() == {'b': 2, 'a': 1}",
    "assert student.f() == pytest.approx(2.0000001)",
    "assert pytest.approx([1, 2.01], abs=0.02) == student.f()",
    "assert student.f() is not None",
    "assert not student.f()",
    "assert 1 < student.f() <= 2",
    "assert 'b' in student.f()",
    "assert 2 not in student.f()",
    "assert len(student.f()) == 2",
    "assert np.shape(student.f()) == (2, 2)",
    "assert student.f().shape[0] == 2",
    "assert (student.f() > 0).all()",
    "assert student.f()[-1] == 2",
    "assert student.f()['a'] == 1",
    "assert student.f()[1, 0] == 3",
    "assert first(student) == 1",
    "student.f()[5]",
    "x = student.f()\nassert x is None or len(x) > 1 and x[0] == 1",
    "a, b = student.f()\nassert_close(b - a, 1)",
    "assert_close(np.sum(student.f()), 3)",
    "assert_close(np.mean([x == 2 for x in student.f()]), 0.5)",
    "assert_close(np.array(student.f()) @ np.array([1.0, 2.0]), [5, 11])",
    "assert_close(np.array(student.f()) * [[1], [10]], [[1, 2], [30, 40]])",
    "assert abs(student.f() - 2) < 1e-9",
    "assert np.max(student.f()) == 2",
    "assert read_number(student.f()) > 0",
    "assert read_choice(student.f(), 'abc') == 'b'",
    "for wanted in [2, 2.0]:\n    assert_close([student.f() for _ in range(2)], [wanted] * 2)",
]
ANSWERS = [
    None,
    0,
    2,
    2.0,
    2.5,
    float("nan"),
    True,
    "b",
    " (B). ",
    "e",
    "",
    [],
    [1, 2],
    [1.0, 2.0, 3.0],
    (1, 2),
    ["a", "b"],
]
ANSWERS += [{"a": 1, "b": 2}, {1, 2}, np.array([1.0, 2.0]), np.array([2.0]), np.array([[1.0, 2.0], [3.0, 4.0]])]


@pytest.mark.needs_r
@pytest.mark.filterwarnings("ignore:Mean of empty slice")
def test_what_a_check_does_with_an_answer_ends_as_in_python(tmp_path):
    checks, translator = checks_of(tmp_path, CLAIMS)
    cases, theirs, shown = [], [], []
    for claim, check in zip(CLAIMS, checks):
        steps = translator.translate(check, {"student": Student()})
        for value in ANSWERS:
            answer = answer_to_r(signature := signature_of(value), value)
            cases.append((steps, signature, answer))
            theirs.append(status_in_python(check, signature, answer))
            shown.append((claim, value))
    ours = statuses_in_r(tmp_path, cases)
    require_agreement(ours, theirs, shown, 0.3)
    assert {claim for (claim, _), status in zip(shown, ours) if status == "passed"} == set(CLAIMS)


@pytest.mark.needs_r
def test_errors_and_lent_functions(tmp_path):
    raises = "with pytest.raises(ValueError, match='too low'):\n    student.f()"
    lends = "shift = np.array([1.0, 2.0])\nassert_close(student.f(lambda w: w[0] * np.sum((w - shift) ** 2)), 15)"
    cases = [
        (raises, 'function() stop("it is too low")', "passed"),
        (raises, 'function() stop("no")', "failed"),
        (raises, "function() `too low`", "failed"),
        (raises, "function() 1", "failed"),
        (raises, "function() .NotYetImplemented()", "not_attempted"),
        (lends, "function(g) g(c(3, 3))", "passed"),
        (lends, "function(g) g(cbind(c(3, 3)))", "passed"),
        (lends, "function(g) g(c(3, 4))", "failed"),
        (lends, "function(g) g(c(3, 3, 1))", "failed"),
    ]
    checks, translator = checks_of(tmp_path, [body for body, _, _ in cases])
    signature = Signature(callback={"0": {"array": {"1": {}}}})
    steps = [translator.translate(check, {"student": Student()}) for check in checks]
    statuses = statuses_in_r(tmp_path, [(own, signature, code) for own, (_, code, _) in zip(steps, cases)])
    assert statuses == [status for _, _, status in cases]


@pytest.mark.parametrize(
    "body",
    [
        "assert 1 + 1 == 2",
        "assert type(student.f()) is int",
        "assert isinstance(student.f(), list)",
        "assert student.f() is True",
        "if student.f():\n    assert False",
        "try:\n    student.f()\nexcept Exception:\n    pass",
        "student.f(student.f())",
        "seen = []\nseen.append(student.f())",
        "assert list(map(student.f, [1])) == [1]",
        "assert student.f() or student.f()",
        "calls = []\nstudent.f(lambda x: calls.append(1))\nassert calls == []",
        "rng = np.random.default_rng(0)\nstudent.f(lambda x: x + rng.normal())",
        "def ask():\n    return student.f()\nassert sorted([1], key=lambda _: ask())",
        "with pytest.raises(ValueError):\n    student.f()[3]",
        "with pytest.raises(ValueError, match=r'\\Z'):\n    student.f()",
        "with pytest.raises(ValueError) as error:\n    student.f()",
        "assert student.f() == 2**70",
    ],
)
def test_a_check_that_r_cannot_repeat_is_left_for_grading(tmp_path, body):
    (check,), translator = checks_of(tmp_path, [body])
    with pytest.raises(Untranslatable):
        [step_data(step, RDialect({})) for step in translator.translate(check, {"student": Student()})]


def test_an_argument_is_kept_as_it_was_at_the_call(tmp_path):
    (check,), translator = checks_of(tmp_path, ["x = [1]\nstudent.f(x)\nx.append(2)\nstudent.f(x)"])
    assert [step.args for step in translator.translate(check, {"student": Student()})] == [([1],), ([1, 2],)]
