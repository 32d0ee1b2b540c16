"""A student with only R checks, packs and sends their work."""

import gzip
import hashlib
import os
import random
import shutil
import subprocess
import zipfile

import pytest

from autograder.assignments.folder import CourseFolder
from autograder.assignments.r.bundle import checker_code
from autograder.assignments.scaffold import start_course
from autograder.course.loading import load_course
from autograder.kit.files import read_tree
from autograder.languages.r.markdown import blocks
from tests.conftest import Folder
from tests.serving import Server

pytestmark = pytest.mark.needs_r

RATES = "growth_rates <- function(levels) diff(levels) / head(levels, -1)\n"
BEST = "best_year <- function(levels) {\n  stopifnot(length(levels) > 1)\n  which.max(growth_rates(levels))\n}\n"
LATER = '''

@pytest.mark.public
@pytest.mark.points(1)
def test_kind(student):
    """The answer is a whole number."""
    assert isinstance(student.best_year([1.0, 2.0]), int)
'''


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Folder(tmp_path_factory.mktemp("course"))
    start_course(course.path, "r")
    course.write({"roster.csv": "id,name,email\nada,Ada,ada@example.org\n"})
    course.edit("course.yml", "# roster:", "roster:")
    course.edit(
        "course.yml", "Growth rates", "Growth rates\n    limits: {seconds: 0.3}\n    forbid: [for in best_year, embed]"
    )
    course.write({"solutions/growth/test_growth.py": course.read("solutions/growth/test_growth.py") + LATER})
    course.released = course.run("release")
    return course


@pytest.fixture
def laptop(course, tmp_path):
    return Folder(shutil.copytree(course / "assignments/growth", tmp_path / "my work (1)"))


def rscript(laptop, *args, typed="", env=None):
    environment = os.environ | {"no_proxy": "*"} | (env or {})
    return subprocess.run(
        ["Rscript", *args], cwd=laptop.path, input=typed, env=environment, capture_output=True, text=True
    )


def check(laptop, before="", after=""):
    """Return the statuses and the output."""
    done = rscript(laptop, "-e", f'{before}\ncat("\\n", source("check.R")$value)\n{after}')
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()[-1].split(), done.stdout


def packed(laptop):
    with zipfile.ZipFile(laptop / "growth-handin.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_bundle_has_no_python_and_no_secret(course):
    bundle = read_tree(course / "assignments/growth")
    assert set(bundle) == {"README.md", "growth.R", "growth.Rproj", "check.R", "handin.R", "checker.R", "checker.rds"}
    assert b"python" not in bundle["README.md"].lower()
    settings = gzip.decompress(bundle["checker.rds"])
    assert b"test_up_and_down" in settings
    assert not [secret for secret in (b"test_any_levels", b"which.max", b"diff(levels)") if secret in settings]
    assert "`test_kind`" in course.released.stdout + course.released.stderr


def test_the_static_site_offers_no_notebook(course):
    page = course.read("site/growth/index.html")
    assert "growth.zip" in page and "ipynb" not in page


def test_right_work_passes_and_leaves_the_session_as_it_was(laptop):
    top = "setwd('C:/me')\noptions(digits = 3)\nleak <<- 1\nwriteLines('x', 'litter.txt')\nquit()\n"
    top += "source('my helper.R')\n"
    laptop.write({"growth.R": top + BEST, "my helper.R": RATES, "notes.txt": "private"})
    state = "options(), getwd(), Sys.getenv(), search(), compiler::enableJIT(-1)"
    state = f"list({state}, mget(setdiff(ls(all.names = TRUE), 's'), globalenv()))"
    statuses, _ = check(laptop, f"set.seed(1); mine <- 2; s <- {state}", f"stopifnot(identical(s, {state}))")
    assert statuses == ["passed", "passed", "on_handing_in"]
    assert packed(laptop) == {name: (laptop / name).read_bytes() for name in ("growth.R", "my helper.R")}
    assert not (laptop / "litter.txt").exists()


@pytest.mark.slow
def test_right_answers_from_code_that_breaks_a_rule_are_not_shown_as_passed(laptop):
    laptop.write({"growth.R": RATES + BEST.replace("  which.max", "  for (i in 1) NULL\n  which.max")})
    assert check(laptop)[0][:2] == ["passed", "on_handing_in"]
    laptop.write({"growth.R": "growth_rates <- function(x) embed(x, 2)[, 1] / head(x, -1) - 1"})
    statuses, output = check(laptop)
    assert statuses[0] == "on_handing_in" and "`embed`" in output


@pytest.mark.slow
def test_a_function_that_only_the_session_has_does_not_count(laptop):
    laptop.write({"growth.R": BEST})
    assert check(laptop, RATES)[0][:2] == ["not_attempted", "failed"]


def test_a_failure_shows_a_call_to_paste_and_the_hint_of_its_mistake(laptop):
    laptop.write({"growth.R": "\n" + RATES.replace("head(levels, -1)", "levels[-1]") + BEST})
    statuses, output = check(laptop)
    assert statuses[:2] == ["failed", "passed"]
    for part in (
        "`growth_rates`",
        "growth_rates(c(100, 110, 99))",
        "c(0.1, -0.1)",
        "growth.R, line 2",
        "earlier level",
    ):
        assert part in output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("repeat {}", "timeout"),
        ("repeat try(repeat {})", "timeout"),
        ("quit()", "crashed"),
        ("base::quit()", "crashed"),
        ("growth_rates(levels)", "failed"),
        ("1 +* 2", "failed"),
        ("readline()", "failed"),
        (".NotYetImplemented()", "not_attempted"),
    ],
)
def test_one_bad_function_costs_only_its_own_check(laptop, body, status):
    best = BEST.replace("growth_rates(levels)", "diff(log(levels))")
    laptop.write({"growth.R": f"growth_rates <- function(levels) {{\n  {body}\n}}\n{best}"})
    assert check(laptop)[0][:2] == [status, "passed"]


@pytest.mark.slow
def test_work_in_r_markdown_is_checked_and_packed(laptop):
    laptop.write({"growth.Rmd": f"# Mine\n\n```{{r}}\n{RATES}```\n\n```{{r, eval=FALSE}}\n{BEST}```\n"})
    assert check(laptop)[0][:2] == ["passed", "not_attempted"]
    assert list(packed(laptop)) == ["growth.Rmd"]


@pytest.mark.slow
def test_the_chunks_are_those_that_grading_runs(tmp_path):
    lines = ["```", "```", "````", "```{r}", "```{R a, echo=FALSE}", "```{r eval=F}", "```{python}", "```r", "  ```{r}"]
    lines += ["> ```{r}", "> x", "  y", "z", "z", "#| eval: false", "", "```{r engine='bash'}", "````{r}"]
    draw = random.Random(0)
    texts = ["\n".join(draw.choices(lines, k=12)) + "\nend" for _ in range(150)]
    Folder(tmp_path).write({f"{n}.Rmd": text.encode() for n, text in enumerate(texts)} | {"checker.R": checker_code()})
    script = 'source("checker.R"); for (n in 0:149) writeLines(code_in(paste0(n, ".Rmd")), paste0(n, ".out"))'
    assert rscript(Folder(tmp_path), "-e", script).returncode == 0
    for number, text in enumerate(texts):
        code = {b.start + at: line for b in blocks(text) if b.kind == "code" for at, line in enumerate(b.lines) if line}
        assert {
            at: line for at, line in enumerate((tmp_path / f"{number}.out").read_text().split("\n")) if line
        } == code


@pytest.mark.slow
def test_verify_refuses_a_bundle_that_gives_another_verdict(tmp_path):
    start_course(tmp_path, "r")
    course = Folder(tmp_path)
    # This tells the process that check.R starts from that of grading.
    course.edit(
        "solutions/growth/growth.R",
        "  diff(levels)",
        '  stopifnot(!any(grepl("job.R", commandArgs())))\n  diff(levels)',
    )
    assert "test_up_and_down" in course.refusal("verify")


INTEREST = """
balance <- function(deposit, rate, years) {
  ### BEGIN SOLUTION
  deposit * (1 + rate)^years
  ### END SOLUTION
}
years_to_double <- function(rate) {
  ### BEGIN SOLUTION
  stopifnot(rate > 0)
  years <- 1
  while ((1 + rate)^years < 2) years <- years + 1
  years
  ### END SOLUTION
}
"""


@pytest.mark.slow
def test_a_bundle_in_both_languages_is_the_same_without_r_and_keeps_both_secrets(new_course):
    course = new_course()
    course.write({"solutions/interest/interest.R": INTEREST})
    course.run("release")
    bundle = read_tree(course / "assignments/interest")
    assert {"interest.py", "checker.pyz", "interest.R", "check.R"} <= bundle.keys()
    assert b"check.R" in bundle["README.md"] and b"check.R" not in bundle["interest.ipynb"]
    assert b"a power, not a product" in gzip.decompress(bundle["checker.rds"])
    course.run("release", env={"PATH": "/nowhere"})
    assert read_tree(course / "assignments/interest") == bundle

    folder = CourseFolder(load_course(course.path))
    model = folder.model_solutions(folder.course.assignment("interest"))["interest.R"]
    assert b"stopifnot" in model and b"SOLUTION" not in model
    course.write({"solutions/interest/README.md": INTEREST.split("SOLUTION")[3].replace("### END", "")})
    assert "of interest.R" in course.refusal("verify")


@pytest.mark.slow
def test_work_is_sent_with_the_personal_link(course, laptop):
    with Server(course) as server:
        link = server.links()["ada"]
        for wrong in (link + "x", link.partition("#")[0], ""):
            done = rscript(laptop, "handin.R", typed=f"{wrong}\n")
            assert done.returncode and "NOT handed in" in done.stdout
        # The site turns the untouched starter back.
        assert rscript(laptop, "handin.R", typed=f"{link}\nn\n").returncode
        assert "attempt 1" in rscript(laptop, "handin.R", typed=f"{link}\ny\n").stdout
        laptop.write({"growth.R": RATES + BEST})
        receipt = rscript(laptop, "handin.R", env={"AUTOGRADER_LINK": link}).stdout.partition("Handed in on")[2]
        assert hashlib.sha256((laptop / "growth-handin.zip").read_bytes()).hexdigest() in receipt
        assert "attempt 2" in receipt and "3 of 3" in receipt
        page = server.client(link).get("/assignments/growth/").text
        assert "handin.R" in page and "handin.py" not in page
