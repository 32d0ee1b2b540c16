import json
from dataclasses import replace

import pytest

from autograder.course.settings import Question
from autograder.kit.work import Work
from autograder.languages.found import Wanted, Writing, is_blank, work_hash
from autograder.languages.python.runtime import PythonRuntime
from autograder.languages.r.runtime import RRuntime
from autograder.languages.r.syntax import parse
from autograder.languages.unusable import Unusable
from autograder.web.highlight import highlighted

R = RRuntime()
REFERENCE = """# Scores.
rescale <- function(x) x / 2

total <- function(x) {
  ### BEGIN SOLUTION
  sum(rescale(x))
  ### END SOLUTION
}

### BEGIN SOLUTION
question_1 <- 4
### END SOLUTION
"""
WHY = Question(id="why", title="Why", rubric={"Right": 1}, prompt="Say why.")
RELEASE = R.starter(Work({"lab.R": REFERENCE.encode()}, "lab.R"), {}, ["student.question_1"], [WHY], "lab")
STUB = RELEASE.starter["lab.R"].decode()
WANTED = Wanted("lab.R", [RELEASE], ("total", "question_1"), others=("other",))
DONE = STUB.replace(".NotYetImplemented()", "sum(x) / nchar('né')")
OWN = "total <- function(x) {\n  sum(x)\n}"
WRONG = "total <- function(x) 0"
BUNDLE = dict.fromkeys(["check.R", "handin.R", "checker.R", "checker.rds", "lab.Rproj"], WRONG)


def notebook(*cells, kernel="ir"):
    cells = [{"cell_type": "markdown" if text[0] == "*" else "code", "source": text} for text in cells]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"name": kernel}}})


def find(files, wanted=WANTED):
    files = {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}
    found = R.find_work(files, wanted)
    return found, R.find_writing(files, found, wanted)


def definitions(found):
    lines = {statement.name: statement.line for statement in parse(found.work.source)}
    return {name: line for name, line in lines.items() if name}


@pytest.mark.parametrize("name", ["lab.R", "lab.r", "Lab (1).R", "lab.R.txt", "lab.R.R", "my work.R", "a/b/lab.Rmd"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_work_is_found_under_any_name_and_encoding(name, encoding):
    found, _ = find({name: DONE.replace("\n", "\r\n").encode(encoding)})
    assert (found.file, found.work.entry, found.work.source, found.is_started) == (name, "lab.R", DONE, True)


def test_a_whole_project_is_the_same_work_as_its_one_document():
    document = f"---\ntitle: Lab\n---\n\nIt is small.\n\n```{{r one, echo=FALSE}}\n{OWN}\n```\n"
    made = {"lab.html": f"<pre>{OWN}</pre>", "lab_files/a.js": "x", "renv/activate.R": WRONG, "data/a.csv": "1"}
    files = {**BUNDLE, **made, "lab.R": STUB, "lab.Rmd": document}
    found, writing = find({f"lab/{name}": text for name, text in files.items()})
    assert (found.file, list(found.work.files), writing.prose) == ("lab/lab.Rmd", ["lab.R"], ("It is small.",))
    assert definitions(found) == {"total": 8, "rescale": 13}
    assert work_hash(found, writing) == work_hash(*find({"x.qmd": document}))


@pytest.mark.parametrize(
    "other",
    [
        f"```{{r, eval = FALSE}}\n{WRONG}\n```",
        f"```{{r}}\n#| eval: false\n{WRONG}\n```",
        f"```{{python}}\n{WRONG}\n```",
        f"```{{r, engine='bash'}}\n{WRONG}\n```",
        f"```r\n{WRONG}\n```",
        f"````\n```{{r}}\n{WRONG}\n```\n````",
        "```{r}\ntotal <- function(x) {\n  # YOUR CODE HERE\n  .NotYetImplemented()\n}\n```",
    ],
)
def test_only_the_chunks_that_count_are_loaded(other):
    found, _ = find({"lab.qmd": f"```{{r}}\n{OWN}\n```\n{other}\n1. Then\n\n   ```{{r}}\n   question_1 <- 4\n   ```"})
    lines = definitions(found)
    assert (lines["total"], lines["question_1"]) == (2, other.count("\n") + 10)


def test_an_answer_that_only_an_idle_chunk_has_is_graded():
    assert definitions(find({"lab.Rmd": f"```{{r eval=F}}\n{OWN}\n```"})[0])["total"] == 2


def test_a_notebook_keeps_its_cells():
    found, writing = find({"Untitled.ipynb": notebook("*Mine*", "library(stats)", OWN)})
    assert f"# Cell 3\n{OWN}" in found.work.source
    assert ("rescale" in definitions(found), writing.prose) == (True, ("*Mine*",))


@pytest.mark.parametrize(
    ("name", "text", "language"),
    [
        ("a.R", OWN, "r"),
        ("a.py", "x = 1", "python"),
        ("a.ipynb", notebook("x <- 1"), "r"),
        ("a.ipynb", notebook(OWN)[:-60], "r"),
        ("a.ipynb", notebook("def f(): pass", f"%%R\n{OWN}", kernel="python3"), "python"),
        ("a.qmd", "```{python}\nx = 1\n```", None),
        ("lab/check.R", OWN, None),
    ],
)
def test_a_file_has_at_most_one_language(name, text, language):
    claimed = [runtime.claims(name, text.encode()) for runtime in (R, PythonRuntime())]
    assert claimed == [language == "r", language == "python"]


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"lab.R": DONE, "lab (1).R": OWN}, "several_works"),
        ({"lab.R": DONE, "lab.Rmd": f"```{{r}}\n{OWN}\n```"}, "several_works"),
        ({"other.R": "mean2 <- function(x) 1", **BUNDLE}, "no_work"),
        ({"lab.html": f"<pre>{OWN}</pre>"}, "other_format"),
        ({"lab.R": "> total <- function(x) {\n+ 1 }"}, "not_r"),
        ({"lab.Rmd": f"```{{python}}\n{OWN}\n```"}, "not_r"),
        ({"lab.R": " \n"}, "empty_file"),
        ({"lab.ipynb": notebook(OWN)[:-9]}, "damaged_notebook"),
        ({"lab.R": DONE + "x\n" * 2**20}, "file_too_large"),
    ],
)
def test_an_upload_is_never_guessed_at(files, code):
    with pytest.raises(Unusable) as problem:
        find(files)
    assert problem.value.code == code


def test_an_untouched_starter_and_another_assignments_file_are_blank():
    found, writing = find({"lab.R": STUB.replace("  ", "\t"), **BUNDLE})
    assert (is_blank(found, writing), writing.answers) == (True, {"WHY": ""})
    assert find({"lab.R": "mean2 <- function(x) 1"})[0].is_foreign
    assert not is_blank(find({"lab.R": STUB.replace("<- NA", "<- 3")})[0], Writing())
    assert find({"lab.R": STUB.replace(".NotYetImplemented()", "sum(x")})[0].is_started


def test_sourced_given_and_collected_files_come_along():
    wanted = replace(WANTED, given={"tools.R": b"k <- 1"}, collect=("out.csv",))
    files = {"lab.R": f"{STUB}\nsource('R/mine.r')", "R/mine.r": OWN, "tools.R": "k <- 2", "out.csv": "1"}
    found, _ = find(files, wanted)
    assert (found.file, found.is_started, list(found.work.listing)) == ("lab.R", True, ["lab.R", "R/mine.r"])
    assert (found.work.files["tools.R"], found.work.collected) == (b"k <- 1", {"out.csv": b"1"})


def test_written_answers_and_remarks_are_found():
    answer = 'It\'s "(small)" and \\n # not big.'
    _, writing = find({"lab.R": DONE.replace("YOUR ANSWER HERE", answer) + "# I was unsure.\n"})
    assert (writing.answers, writing.remarks) == ({"WHY": answer}, ("# I was unsure.",))
    assert answer not in writing.code


def test_each_file_is_coloured_in_its_own_language_and_keeps_its_lines():
    text = "\n\nif (a %in% b) '<b>'\nTRUE"
    lines = highlighted({"a.R": text, "b.r": text, "a.py": text})
    assert lines["a.R"] == lines["b.r"] != lines["a.py"]
    assert (len(lines["a.R"]), ">%in%<" in lines["a.R"][2], "<b>" in lines["a.R"][2]) == (4, True, False)
