from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.gradebook.results import Result
from autograder.kit.results import STATUS_WORDS, CheckResult, Evidence
from autograder.reports.class_report import check_tallies, class_report, known_mistakes, same_answers, score_bands


def check(name, status="failed", **details):
    score = {"passed": 1, "awaiting_mark": None, "grader_error": None}.get(status, 0)
    return CheckResult(name, f"Title of {name}", False, status, score, 1, **details)


def graded(student, *checks):
    return Result(student, "graded", len(checks), checks)


def page(results, names=None):
    return class_report("Course", "Week 1", results, names or {}).decode()


def test_an_empty_class_gets_a_page_without_plots():
    assert "Nothing has been graded yet" in page([])
    assert "<svg" not in page([Result("a", "missing", 1)])


def test_missing_and_undecided_work_is_named_but_is_no_zero():
    results = [graded("a", check("x", "passed")), Result("b", "missing", 1), Result("c", "needs_attention", 1)]
    text = page(results, {"b": "Bo"})
    assert "The mean is 1 of 1" in text
    assert "1 graded, 1 missing, 1 for a person" in text
    assert "Bo (b)" in text


@pytest.mark.parametrize(
    ("score", "maximum", "band"), [(0, 3, 0), (0.3, 3, 1), (2.99, 3, 9), (3, 3, 10), (4, 3, 10), (0, 0, 10)]
)
def test_a_score_falls_in_the_band_that_it_has_reached(score, maximum, band):
    assert score_bands([Result("a", "graded", maximum, (replace(check("x"), score=score),))]).index(1) == band


def test_the_pass_rate_leaves_out_what_is_not_the_students_doing():
    statuses = ["passed", "timeout", "grader_error", "awaiting_mark"]
    results = [graded(status, check("easy", "passed"), check("hard", status)) for status in statuses]
    assert [(tally.check.id, tally.decided) for tally in check_tallies(results)] == [("hard", 2), ("easy", 4)]
    assert '"points">50%<' in page(results)
    assert "Still awaiting a mark: 1 submission," in page(results)


def test_a_mistake_counts_once_for_each_student():
    twice = graded("a", check("x", hints=("rare", "usual")), check("y", hints=("rare",)))
    assert known_mistakes([twice, graded("b", check("x", hints=("usual",)))]) == [
        ("usual", ["a", "b"]),
        ("rare", ["a"]),
    ]


def test_groups_of_the_same_students_are_merged_and_show_evidence_once():
    wrong = [check(name, answer_hash="1", evidence=Evidence(got="0.4242")) for name in "xy"]
    results = [graded("b", *wrong), graded("a", *wrong), graded("c", check("x", answer_hash="2"))]
    [group] = same_answers(results)
    assert (group.students, [found.id for found in group.checks]) == (("a", "b"), ["x", "y"])
    assert page(results).count("0.4242") == 1


@pytest.mark.parametrize(
    "shared", [check("x"), check("x", answer_hash="1", hints=("Known.",)), check("x", "timeout", answer_hash="1")]
)
def test_only_unexplained_wrong_answers_make_a_group(shared):
    assert same_answers([graded("a", shared), graded("b", shared)]) == []


def test_students_text_stays_text():
    markup = "<script>`<script>`"
    wrong = check("x", answer_hash="1", evidence=Evidence(markup, markup, markup, markup, markup))
    text = page([graded(markup, wrong), graded("b", wrong)], {"b": markup})
    assert "<script" not in text
    assert "&lt;script&gt;" in text


def test_a_huge_class_shows_only_its_largest_groups():
    text = page([graded(f"s{n}", check("x", answer_hash=str(max(n // 2, 9)))) for n in range(10_000)])
    assert "20 students" in text
    assert "4,971 more groups, of at most 2 students" in text
    assert len(text) < 50_000


@given(st.lists(st.lists(st.tuples(st.sampled_from(list(STATUS_WORDS)), st.sampled_from(["", "1", "2"])), max_size=3)))
def test_any_class_is_counted_whole(rows):
    results = [
        graded(f"s{n}", *(check(f"c{place}", status, answer_hash=answer) for place, (status, answer) in enumerate(row)))
        for n, row in enumerate(rows)
    ]
    assert sum(score_bands(results)) == len(rows)
    assert sum(tally.statuses.total() for tally in check_tallies(results)) == sum(map(len, rows))
    assert page(results) == page(results[::-1])


def test_a_question_that_a_person_marks_has_a_mean_and_neither_passes_nor_fails():
    half = replace(check("why", by_hand=True, answer_hash="1"), score=0.5)
    results = [graded("a", half), graded("b", half), graded("c", check("why", "awaiting_mark", by_hand=True))]
    assert check_tallies(results) == same_answers(results) == []
    assert "mean 0.5 / 1" in page(results) and "2 marked" in page(results)
