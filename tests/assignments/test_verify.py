"""Each fault is an assignment of one course, which is verified once."""

import re
from pathlib import Path

import pytest

from autograder.languages.python.packages import why_idle

pytestmark = pytest.mark.slow

REFERENCE, CHECKS, MISTAKES = "{id}.py", "test_{id}.py", "mistakes.py"
PUBLIC = "@pytest.mark.public\n@pytest.mark.points(1)\n"
HIDDEN = "@pytest.mark.points(1)\n"

# The file, the text to replace in it (None adds to its end), the new text, and what the author must be told.
FAULTS = {
    "unclosed_marker": (REFERENCE, "years\n    ### END SOLUTION\n\n", "years\n\n", "line 3: this `### BEGIN"),
    "misspelt_marker": (REFERENCE, "BEGIN SOLUTION", "BEGIN SOLUTON", "line 3: misspelt marker"),
    "syntax_error": (REFERENCE, "rate <= 0:", "rate <= 0", "syntax_error.py, line 11"),
    "wrong_reference": (REFERENCE, "(1 + rate) ** years\n", "rate\n", "reference does not pass `test_two_years`"),
    "one_name_twice": (
        CHECKS,
        "def test_random_doubling",
        "def test_random_deposits",
        "two checks called `test_random_deposits`, on lines 22 and 30",
    ),
    "no_points": (CHECKS, "@pytest.mark.points(4)\n", "", "`test_random_deposits` has no points"),
    "zero_points": (CHECKS, "points(4)", "points(0)", "`test_random_deposits` has no points"),
    "misspelt_mark": (CHECKS, "mark.public", "mark.pubilc", "Did you mean `public`?"),
    "check_never_collected": (CHECKS, "def test_random_doubling", "def tset_random_doubling", "pytest never runs it"),
    "public_reference": (CHECKS, "@pytest.mark.points(4)\n", PUBLIC, "`test_random_deposits` uses the reference"),
    "public_reference_by_fixture": (
        CHECKS,
        None,
        f"@pytest.fixture\ndef answer(reference): return 1\n{PUBLIC}def test_new(student, answer): pass",
        "`test_new` uses the reference",
    ),
    "broken_checks": (CHECKS, None, "TABLE = missing", "test_broken_checks.py, line 42: NameError"),
    "lucky_seed": (
        CHECKS,
        None,
        f"{HIDDEN}def test_new(student, rng, drawn=set()):\n    drawn.add(rng.random())\n    assert len(drawn) < 3",
        "does not pass `test_new` on another seed",
    ),
    "reads_a_variable": (
        CHECKS,
        None,
        f"{HIDDEN}def test_new(student): assert student.RATE == 1",
        "`RATE` has no value",
    ),
    "free_points": (CHECKS, None, f"{HIDDEN}def test_new(): pass", "the untouched stub passes `test_new`"),
    "uncaught_mistake": (MISTAKES, "(1 + rate * years)", "(1 + rate) ** years", "`simple_interest` keeps full marks"),
    "misaimed_mistake": (MISTAKES, '"balance"', '"ballance"', "Did you mean `balance`?"),
    "broken_mistake": (MISTAKES, "rate * years", "rate * yaers", "`simple_interest` does not run"),
    "solution_in_handout": ("README.md", None, "`return deposit*(1+rate)**years`", "README.md holds the solution"),
    "hidden_check_called": (
        CHECKS,
        None,
        f"{PUBLIC}def test_new(student): test_money_that_never_doubles(student, 0)",
        "holds the hidden check `test_money_that_never_doubles`",
    ),
    "file_not_handed_out": (
        CHECKS,
        None,
        f"{PUBLIC}def test_new(student): assert student.balance(1, 1, 1) and open('mistakes.py').read()",
        "Do they need a file outside data/?",
    ),
    "cases_lost_in_bundle": (
        CHECKS,
        None,
        "CASES = [1]\ndef add(case): CASES.append(case)\nadd(2)\n"
        f"{PUBLIC}@pytest.mark.parametrize('n', CASES)\ndef test_new(student, n): assert student.balance(n, 1, 1)",
        "does not run the same 4 public checks",
    ),
    "broken_handout": ("README.md", None, "{{ reference.balanse(1) }}", "README.md, line 7: UndefinedError"),
    "broken_explore": ("explore.py", None, "print(", "explore.py, line 1"),
    "unsendable_argument": (
        CHECKS,
        None,
        f"{HIDDEN}def test_new(student):\n    with pytest.raises(TypeError):\n"
        "        student.balance([0] * 2_000_000, 1, 1)",
        "does not pass `test_new`",
    ),
    "drifting_inputs": (
        CHECKS,
        None,
        f"{HIDDEN}def test_new(student, n=iter(range(1, 99))): assert student.balance(next(n), 1, 1)",
        "`test_new` gives other inputs each time",
    ),
    "region_in_data": ("data/lib.py", None, "### BEGIN SOLUTION\nx = 1\n### END SOLUTION", "data/lib.py, line 1"),
    "skipped_test_case": (
        CHECKS,
        None,
        f"import unittest\n{HIDDEN}class TestOld(unittest.TestCase):\n    def test_it(self): self.fail()",
        "does not pass `TestOld::test_it`",
    ),
    "tokenize": ("README.md", None, "", "hides Python's own module"),
}


@pytest.fixture(scope="module")
def verified(new_course):
    course = new_course()
    example = {path.name: path.read_text("utf-8") for path in Path(course / "solutions/interest").glob("*.*")}
    for name, (file, old, new, _) in FAULTS.items():
        files = {original.replace("interest", "{id}"): text for original, text in example.items()}
        assert old is None or old in files[file]
        files[file] = files[file].replace(old, new) if old else files.get(file, "") + new + "\n"
        course.write({f"solutions/{name}/{file.format(id=name)}": text for file, text in files.items()})
    listed = "".join(f"  - {{id: {name}, title: Faulty}}\n" for name in FAULTS)
    course.write({"course.yml": course.read("course.yml") + listed})
    return course.run("verify", succeeds=False)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_refused_with_its_cause(verified, fault):
    parts = re.split(r"^(\w+): not sound\n", verified.stderr, flags=re.MULTILINE)
    assert FAULTS[fault][-1] in dict(zip(parts[1::2], parts[2::2]))[fault]


def test_the_sound_assignment_among_them_is_proven(verified):
    assert verified.stdout == (
        "interest: sound. 6 checks; the reference earns 10 of 10 on 5 seeds, the stub 0; 2 mistakes caught.\n"
        "  costs 5 of 10, in balance: simple_interest (half or more)\n"
        "  costs 4 of 10, in years_to_double: rule_of_72\n"
    )
    assert verified.stderr.endswith(f"Error: {len(FAULTS)} of {len(FAULTS) + 1} not sound.\n")


def test_random_inputs_need_a_seed(course):
    course.edit("course.yml", "seed:", "# seed:")
    assert "has no `seed`" in course.refusal("verify")


@pytest.mark.parametrize(
    "name", ["softmax", "F.relu", "sortd", "nunpy.sum", "numpy.summ", "numpy.pi", "numpy.ndarray.sum", "str.split"]
)
def test_an_entry_that_forbids_nothing_is_noticed(name):
    assert why_idle(name)


@pytest.mark.parametrize(
    "name", ["sum", "list", "builtins.pow", "statistics", "numpy.linalg.inv", "jax.nn", "random.Random.seed"]
)
def test_an_entry_that_forbids_something_is_accepted(name):
    assert why_idle(name) is None


def test_a_rule_may_name_a_library_or_a_given_module_and_is_refused_if_misspelt(course):
    rules = "given: [tools.py]\n    forbid: [numpy.power, tools.cheat, numpy.powr, tools.chaet]"
    course.edit("course.yml", "title: Compound interest", f"title: Compound interest\n    {rules}")
    course.write({"solutions/interest/tools.py": "def cheat():\n    pass\n"})
    assert re.findall(r"forbids `(.*?)`", course.refusal("verify")) == ["numpy.powr", "tools.chaet"]
