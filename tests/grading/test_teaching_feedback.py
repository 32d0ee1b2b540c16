"""Hints on the laptop, examples for hidden checks, and forbidden calls."""

import html
import json
import os
import re
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

SIMPLE_INTEREST = "def balance(deposit, rate, years):\n    return deposit * (1 + rate * years)\n"
FIXED_INPUT_CHECK = """

@pytest.mark.points(1)
def test_fixed(student):
    assert_close(student.balance(987654, 1.0, 2), 3950616.0)
"""


def page(course, student, assignment="interest"):
    text = course.read(f"grades/feedback/{assignment}/{student}.html")
    return html.unescape(text).partition("The file that was graded")[0]


def public_run(course, source, **variables):
    course.run("release")
    course.write({"assignments/interest/interest.py": source})
    folder = course / "assignments/interest"
    command = [sys.executable, "-m", "pytest"]
    return subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True).stdout


def test_a_laptop_gives_the_hint_without_holding_the_mistake(course):
    assert "hint:      Interest is also paid on earlier interest" in public_run(course, SIMPLE_INTEREST)
    assert "hint:" not in public_run(course, SIMPLE_INTEREST.replace("1 +", "2 +"))
    assert b"rate * years" not in (course / "assignments/interest.zip").read_bytes()


def test_a_laptop_gives_only_the_hint_that_explains_most(course):
    check = "\n@pytest.mark.public\n@pytest.mark.points(1)\ndef test_three(student):\n"
    check += "    assert_close(student.balance(1, 1, 3), 8)\n"
    lookalike = '\n@mistake("balance", hint="LOOKALIKE")\ndef constant(*args):\n    return 120.0\n'
    for name, more in (("test_interest.py", check), ("mistakes.py", lookalike)):
        course.write({f"solutions/interest/{name}": course.read(f"solutions/interest/{name}") + more})
    output = public_run(course, SIMPLE_INTEREST)
    assert (output.count("paid on earlier interest"), output.count("LOOKALIKE")) == (1, 0)
    assert "LOOKALIKE" in public_run(course, "def balance(*args):\n    return 120.0\n")


def test_a_notebook_gets_results_as_data_and_no_line_of_the_unseen_file(course):
    source = "def balance(*args):\n    return 121.0\ndef years_to_double(rate):\n    return 1 / 0\n"
    output = public_run(course, source, AUTOGRADER_NOTEBOOK="1", AUTOGRADER_RESULTS=str(course / "results.json"))
    assert [result["status"] for result in json.loads(course.read("results.json"))] == ["passed", "failed"]
    assert "return 1 / 0" in output
    assert "interest.py" not in output


def test_an_example_appears_when_published_and_is_no_graded_call(course):
    course.write({"in/s1/interest.py": SIMPLE_INTEREST})
    course.grade("interest", "in")
    assert "An example" not in page(course, "s1")
    course.run("publish", "interest")
    example = page(course, "s1").partition("An example")[2]
    call, got, right = re.findall("<pre>(.*?)</pre>", example)
    deposit, rate, years = map(float, call.removeprefix("balance(").removesuffix(")").split(","))
    assert float(got) == pytest.approx(deposit * (1 + rate * years), rel=1e-5)
    assert float(right) == pytest.approx(deposit * (1 + rate) ** years, rel=1e-5)
    assert call not in course.run("show", "interest", "s1").stdout
    course.run("publish", "interest", "--remove")
    assert "An example" not in page(course, "s1")


@pytest.mark.parametrize(("due", "shown"), [("2001-01-01", True), ("2101-01-01", False)])
def test_an_example_waits_for_the_due_date(course, due, shown):
    course.edit("course.yml", "# due: 2027-05-27", f"late: {{penalty: 10}}\n    due: {due}")
    course.write({"in/s1/interest.py": SIMPLE_INTEREST})
    course.grade("interest", "in")
    assert ("An example" in page(course, "s1")) == shown


def test_the_process_behind_an_example_never_sees_a_graded_call(course):
    checks = "solutions/interest/test_interest.py"
    course.write({checks: course.read(checks).replace("\n\n# Hidden,", FIXED_INPUT_CHECK + "\n\n# Hidden,")})
    course.write({"in/s1/interest.py": "seen = []\ndef balance(*args):\n    seen.append(args)\n    return str(seen)\n"})
    course.grade("interest", "in")
    course.run("publish", "interest")
    assert "An example" in page(course, "s1")
    assert "987654" not in page(course, "s1")


@pytest.mark.parametrize(("wrong", "shown"), [(["long", "short"], "short"), (["long"], "long")])
def test_an_example_that_is_cut_off_is_shown_only_if_there_is_no_other(course, wrong, shown):
    checks = "import pytest\n" + "".join(
        f"@pytest.mark.points(1)\ndef test_{name}(student, rng):\n"
        f"    x = rng.normal(size={size})\n    assert student.{name}(x) == x[0]\n"
        for name, size in (("long", 500), ("short", 2))
    )
    right = "def long(x): return x[0]\ndef short(x): return x[0]\n"
    (course / "solutions/interest/mistakes.py").unlink()
    course.write({"solutions/interest/test_interest.py": checks, "solutions/interest/interest.py": right})
    course.write({"in/s1/interest.py": right + "".join(f"def {name}(x): return x[1]\n" for name in wrong)})
    course.grade("interest", "in")
    course.run("publish", "interest")
    assert re.findall(r"<pre>(long|short)\(", page(course, "s1")) == [shown]


FORBIDDEN = {
    "attribute": "import torch; torch.softmax(torch.ones(2), 0)",
    "renamed": "from torch import softmax as s; import torch; s(torch.ones(2), 0)",
    "functional": "import torch, torch.nn.functional as F; F.softmax(torch.ones(2), 0)",
    "method": "import torch; torch.ones(2).softmax(0)",
    "class": "import torch; from torch.nn.modules.normalization import LayerNorm; LayerNorm(2)",
    "module": "from scipy import special as sp; sp.expit(1)",
    "by_string": "import importlib; getattr(importlib.import_module('sci' + 'py.special'), 'soft' + 'max')([1])",
    "ufunc_method": "import scipy.special; scipy.special.xlogy.outer([1], [1])",
    "builtin": "sorted([2, 1])",
}
ALLOWED = {
    "unused_import": "from scipy.special import softmax",
    "library_uses_it": "import scipy.stats, torch; scipy.stats.norm.cdf(0); torch.nn.Softmax(0)(torch.ones(2))",
    "own_function": "softmax = lambda x: x; softmax(1)",
}


@pytest.fixture(scope="module")
def forbidding(new_attention_course, attention_source):
    course = new_attention_course()
    course.edit("course.yml", "0.4}", "10}, forbid: [torch.softmax, torch.nn.LayerNorm, scipy.special, sorted]")
    sources = {name: attention_source(scores=code) for name, code in (FORBIDDEN | ALLOWED).items()}
    sources["star"] = attention_source(top="from scipy.special import *", scores="softmax([1])")
    course.write({f"in/{name}/attention.py": source for name, source in sources.items()})
    course.results = course.grade("attention", "in")
    return course


@pytest.mark.parametrize("name", [*FORBIDDEN, "star"])
def test_a_forbidden_call_costs_that_function(forbidding, name):
    assert forbidding.results[name]["score"] == 15
    assert "does not allow" in page(forbidding, name, "attention").partition("Hidden checks")[2]


@pytest.mark.parametrize("name", ALLOWED)
def test_what_only_looks_forbidden_is_free(forbidding, name):
    assert forbidding.results[name]["score"] == 20


def test_the_public_run_names_a_forbidden_call_that_it_does_not_reach(course):
    course.edit("course.yml", "    limits:", "    forbid: [math.pow]\n    limits:")
    source = (
        "from math import pow as p\ndef balance(d, r, y):\n    return d * (p(1 + r, y) if y > 5 else (1 + r) ** y)\n"
    )
    output = public_run(course, source)
    assert "interest.py, line 3" in output and "does not allow `math.pow`" in output
    assert "`math.pow`" in course.read("assignments/interest/README.md")


def test_a_misspelt_forbidden_name_is_refused(course):
    course.edit("course.yml", "    limits:", "    forbid: [math.pwo]\n    limits:")
    assert "math.pwo" in course.refusal("verify")


def test_mutation_finds_a_loose_tolerance(course):
    course.edit("course.yml", "seconds: 5", "seconds: 0.3")  # Some mutants loop for ever.
    before = course.run("verify", "--mutate").stdout
    assert "1 + rate  ->  1 - rate" not in before
    course.edit("solutions/interest/test_interest.py", "121.0)", "121.0, atol=1e9)")
    course.edit("solutions/interest/test_interest.py", "rate, years))", "rate, years), atol=1e9)")
    (course / "solutions/interest/mistakes.py").unlink()
    assert "line 4:  1 + rate  ->  1 - rate" in course.run("verify", "--mutate").stdout


def test_verify_skips_only_what_has_not_changed(course):
    assert "unchanged" not in course.run("verify").stdout
    assert "unchanged" in course.run("verify").stdout
    course.edit("course.yml", "seconds: 5", "seconds: 6")
    assert "unchanged" not in course.run("verify").stdout
    course.edit("solutions/interest/interest.py", "** years", "* years")
    assert "does not pass" in course.refusal("verify")


def test_the_site_has_the_handout_the_due_date_and_the_bundle(course):
    course.edit("course.yml", "# due:", "due:")
    course.edit("solutions/interest/README.md", "Write `", "$\\frac{a}{b}$ costs $5 or $6. <script>x</script> Write `")
    course.run("release")
    assert "27 May 2027" in course.read("site/index.html")
    handout = course.read("site/interest/index.html")
    assert "<mfrac>" in handout and "$5 or $6" in handout and "<script" not in handout
    assert (course / "site/interest/interest.zip").read_bytes() == (course / "assignments/interest.zip").read_bytes()


def test_a_whole_library_can_be_forbidden_and_still_be_imported(course):
    course.edit("course.yml", "    limits:", "    forbid: [torch]\n    limits:")
    right = course.read("solutions/interest/interest.py")
    course.write(
        {"in/imports/interest.py": "import torch\n" + right, "in/late/interest.py": "import os, torch\n" + right}
    )
    course.write({"in/calls/interest.py": "import torch\n" + right.replace("years = 1", "years = len(torch.ones(1))")})
    assert {s: r["score"] for s, r in course.grade("interest", "in").items()} == {"calls": 6, "imports": 10, "late": 10}
    assert "could not run" not in page(course, "late")
