import keyword
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.languages.runtime import runtime_for
from autograder.reports import similarity
from autograder.reports.similarity import compare_by_language
from autograder.reports.similarity_report import similarity_report

GIVEN = "def load(path):\n    rows = [line.split(',') for line in open(path) if line.strip()]\n    return rows[1:]\n"
STARTER = GIVEN + "def solve(v0):\n    raise NotImplementedError\n"


def compare(sources, starter, **options):
    return similarity.compare(sources, starter, runtime_for("a.py"), **options)


def function(seed, length=6):
    rng = random.Random(seed)
    lines = [
        f"    v{n + 1} = max(v{rng.randint(0, n)}, {rng.randrange(999)}) {rng.choice('+-*/')} {rng.randrange(999)}\n"
        for n in range(length)
    ]
    return f"def solve(v0):\n{''.join(lines)}    return v{length}\n"


def honest(size):
    return {f"s{n}": GIVEN + function(n) for n in range(size)}


def groups(sources):
    return [set(match.students) for match in compare(sources, STARTER).matches]


def page(sources, names=None):
    listings = {student: {"work.py": text} if isinstance(text, str) else text for student, text in sources.items()}
    return similarity_report("Course", "Week 1", listings, [("a.py", STARTER)], names or {}).decode()


NAMES = st.from_regex(r"[a-zé_]{1,6}", fullmatch=True).filter(lambda name: not keyword.iskeyword(name))


@settings(max_examples=30)
@given(st.lists(NAMES, min_size=7, max_size=7, unique=True), st.permutations(range(3)), st.text("ab'\"(# "))
def test_names_comments_docstrings_layout_and_order_change_nothing(names, order, comment):
    original = "".join(function(f"part {n}") for n in range(3))
    copy = re.sub(r"v(\d)", lambda found: names[int(found[1])], "".join(function(f"part {n}") for n in order))
    copy = copy.replace("\n", f" #{comment}\r\n").replace("):", '):\n    """My own\n    work."""').replace(", ", ",\n")
    plain, disguised = (compare(honest(4) | {"a": original, "b": source}, STARTER) for source in (original, copy))
    assert disguised.identical == [["a", "b"]]
    assert [match.score for match in disguised.matches] == [plain.matches[0].score]


def test_which_variable_goes_where_still_counts():
    sources = {"a": "y = x * x + x * x - x / x + x", "b": "y = a * b + c * d - e / f + g"}
    assert compare(sources, "").identical == []


def test_uploads_that_differ_in_a_short_function_are_not_the_same_code():
    short = {"a": "d * (1 + r) ** n", "b": "x * (1 + y) ** z", "c": "d * (1 + r * n)"}
    sources = {name: f"{function(1)}def balance(d, r, n):\n    return {text}\n" for name, text in short.items()}
    comparison = compare(sources, "")
    assert comparison.identical == [["a", "b"]]
    assert [set(match.students) for match in comparison.matches] == [{"a", "b", "c"}]


def test_the_starter_code_is_no_match_even_in_a_class_of_two():
    comparison = compare({"a": STARTER, "b": STARTER.replace("rows", "table")}, STARTER)
    assert (comparison.matches, comparison.identical, comparison.too_short) == ([], [], ["a", "b"])
    assert compare({"a": STARTER, "b": STARTER}, "").matches


def test_only_the_shared_lines_are_marked():
    copied = function("copied")
    [match] = compare({"a": GIVEN + copied + function(1), "b": '"""Two\nlines."""\n' + copied}, STARTER).matches
    assert (match.left_lines, match.right_lines) == (set(range(5, 12)), set(range(4, 11)))


def test_what_most_of_the_class_wrote_does_not_count():
    sources = {student: source + function("lecture", 40) for student, source in honest(12).items()}
    assert groups(sources) == []
    assert groups(sources | {"copy": sources["s3"]}) == [{"s3", "copy"}]


def test_rare_code_ranks_above_code_that_many_share():
    sources = honest(30)
    sources |= {f"many{n}": function("usual", 20) + function(f"own {n}", 3) for n in range(8)}
    sources |= {f"two{n}": function("rare", 20) + function(f"mine {n}", 3) for n in range(2)}
    assert groups(sources) == [{"two0", "two1"}, {f"many{n}" for n in range(8)}]


@pytest.mark.parametrize("own_lines", [0, 2])
def test_a_ring_is_one_entry_and_leaves_room_for_a_pair(own_lines):
    ring = {f"r{n}": function("ring", 30) + function(f"own {n}", own_lines) for n in range(60)}
    found = groups(honest(80) | ring | {"copy": function(7)})
    assert sorted(found, key=len) == [{"s7", "copy"}, set(ring)]


def test_a_ring_that_is_most_of_the_class_is_still_shown():
    sources = honest(3) | {f"r{n}": function("ring") for n in range(20)}
    assert "<h3>20 students</h3>" in page(sources)


def test_pairs_beyond_the_limit_are_counted():
    comparison = compare(honest(5) | {f"copy{n}": function(n) for n in range(5)}, STARTER, limit=2)
    assert (len(comparison.matches), comparison.unlisted) == (2, 6)


@pytest.mark.parametrize("damage", ["x = (1,\n", "if True print('oops\n", "\0 ))) \ud800\n", "\t  def\n"])
def test_a_syntax_error_hides_no_copy(damage):
    assert groups(honest(5) | {"copy": damage + function(2)}) == [{"s2", "copy"}]


@pytest.mark.parametrize("padding", ["# nothing to see\n", "x = 'some text' + y\n", "(", '\\"""', "a"])
def test_a_megabyte_of_padding_hides_no_copy_and_makes_no_huge_page(padding):
    text = page(honest(3) | {"copy": function(2) + padding * (1_000_000 // len(padding))})
    assert text.count("7 shared lines marked") == 2
    assert len(text) < 30_000


def test_a_copy_in_a_helper_is_shown_under_its_name_with_its_own_line_numbers():
    text = page({"a": function(1), "b": {"work.py": "\n" * 50 + "from tools import *\n", "tools.py": function(1)}})
    left, _, helper = text.partition("tools.py")
    marked = re.compile(r'data-line="(\d+)" class="marked')
    assert marked.findall(helper) == marked.findall(left) != []


def test_a_long_match_says_how_much_is_not_shown():
    assert "more not shown" in page({"a": function(1, 400), "b": function(1, 400)})


def test_students_text_stays_text():
    source = function(1) + "# </pre><script>\x1b"
    text = page({"<script>": source, "b": source}, {"b": "<script>"})
    assert "<script" not in text
    assert "&lt;/pre&gt;&lt;script&gt;\\x1b" in text


def test_even_an_empty_page_says_how_to_read_it():
    assert all(words in page({}) for words in ["changes no mark", "often coincide", "No pair reaches"])


PIECES = st.sampled_from([*"()[],:;.'\"\\#\n\r =", '"""', "def ", "x", function(1), function(2)]) | st.text(max_size=3)


@given(st.lists(st.lists(PIECES, max_size=20).map("".join), max_size=5))
def test_any_text_gives_ranked_matches_whatever_the_order(texts):
    sources = {f"s{n}": text for n, text in enumerate(texts)}
    matches = compare(sources, STARTER).matches
    assert matches == compare(dict(reversed(sources.items())), STARTER).matches
    assert [match.score for match in matches] == sorted((match.score for match in matches), reverse=True)
    assert all(0 < m.score < 1 and m.left != m.right and m.left_lines and m.right_lines for m in matches)
    assert page(sources).count('class="check match"') == len(matches)


def test_students_are_links_only_on_the_site():
    listings = {student: {"a.py": "x = 1"} for student in ("a&b", "c")}
    served, written = (similarity_report("C", "W", listings, "", {}, site).decode() for site in ("/here", ""))
    assert '<a href="/here/student?id=a%26b">' in served and '<a href="/here">' in served and "<a " not in written


R_STARTER = "given <- function(x, y) {\n  sqrt(sum((x - y)^2)) / max(length(x), length(y), 1)\n}\n"
R_WORK = """
weights <- function(queries, keys) {
  scores <- queries %*% t(keys) / sqrt(ncol(keys))
  for (i in seq_len(nrow(scores))) {
    scores[i, ] <- exp(scores[i, ] - max(scores[i, ], na.rm = TRUE))
  }
  return(scores / rowSums(scores))
}
"""
R_DISGUISED = """
weights = \\(q, k.all)
{
  s = q %*% t(k.all) /   # Scale.
    sqrt(ncol(k.all))
  for (row in seq_len(nrow(s))) {
    s[row,] = exp(s[row,] - max(s[row,], na.rm=T)) }
  s / rowSums(s)
}
"""


def test_a_disguised_copy_in_r_is_found_and_only_compared_with_r():
    listings = {name: {"a.R": R_STARTER + text} for name, text in {"a": R_WORK, "b": R_DISGUISED, "c": ""}.items()}
    listings |= {"d": {"a.py": R_WORK}, "e": {"a.R": R_WORK.replace("exp", "log").replace("rowSums", "sum")}}
    comparison = compare_by_language(listings, [("a.R", R_STARTER), ("a.py", STARTER)])
    assert (comparison.identical, comparison.too_short) == ([["a", "b"]], ["c"])
    assert "d" not in comparison.matches[0].students
    assert comparison.matches[0].left_lines == {6, 7, 8, 10}
