"""A mark is its rubric lines: it follows the rubric, or is flagged."""

import base64
import csv
import json
from dataclasses import replace

import pytest

from autograder.gradebook.decisions import HAND_MARK, HandMark
from autograder.kit.errors import UserError
from autograder.kit.results import LineComment
from autograder.reports.feedback import feedback_path
from autograder.workflows import ownership
from autograder.workflows.answers import answers, comment_bank, earlier_mark, groups_of, progress
from autograder.workflows.marking import GivenMark, give_marks, line_numbers
from autograder.workflows.marking_sheet import marking_sheet, read_marking_sheet
from autograder.workflows.rubrics import RubricEditor
from autograder.workflows.turns import Turns
from autograder.workflows.undo import record, undo
from autograder.workflows.versions import Conflict

from ..simulated_term import EARLY, ON_TIME, PDF, RIGHT

WHY = "{id: why, title: Why, prompt: Explain., rubric: {Cause: 2, Example: 1}}"
STYLE = "{id: style, title: Style, rubric: {Clear: 2}}"


def work(answer, code=RIGHT):
    return f'{code}\nANSWER_WHY = r"""\n{answer}\n"""\n'


def change(term, old, new):
    path = term.path / "course.yml"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def give(term, student, points=None, comment=None, question="why", **more):
    return term.do(lambda staff, a: give_marks(staff, a, [GivenMark(student, question, points, comment, **more)]))


def by_student(term, question="why"):
    return term.do(lambda staff, a: {answer.student: answer for answer in answers(staff.term, a, question)})


def edit(term, action):
    return term.do(lambda staff, a: action(RubricEditor(staff, a, "why")))


@pytest.fixture
def term(new_term):
    term = new_term()
    change(term, "23:59}]", f"23:59, questions: [{WHY}]}}]")
    term.grade({"s1": work("It compounds."), "s2": work("It compounds."), "s3": work("Magic.")}, EARLY)
    return term


@pytest.fixture
def marked(term):
    give(term, "s1", lines=(1, 2))
    give(term, "s2", lines=(1,), adjustment=-0.5)
    give(term, "s3", lines=())
    assert term.scores() == {"s1": 13, "s2": 11.5, "s3": 10}
    return term


def test_marks_and_maximum_follow_a_lines_points_without_a_regrade(marked):
    change(marked, "Cause: 2", "Cause: 5")
    assert marked.scores() == {"s1": 16, "s2": 14.5, "s3": 10}
    assert {mark.max_score for mark in marked.marks().values()} == {16}
    assert (marked.holds(), marked.notices(), marked.finals()["s1"]) == ({}, [], "100.0")


def test_the_maximum_follows_for_missing_and_unusable_work_too(new_term):
    term = new_term(style=True)
    term.grade({"s1": RIGHT, "s2": PDF}, EARLY)
    change(term, "Clear: 2", "Clear: 4")
    assert [mark.max_score for mark in term.marks().values()] == [14, 14, 14]


def test_a_new_line_flags_each_mark_until_it_is_confirmed_or_settled(marked):
    change(marked, "Example: 1", "Example: 1, Short: 1")
    assert marked.holds() == dict.fromkeys(("s1", "s2", "s3"), "rubric_changed")
    assert set(marked.finals().values()) == {""}
    give(marked, "s1", lines=(1, 2, 3))
    assert give(marked, "s3", lines=()).changed == 1
    (shift,) = edit(marked, RubricEditor.shifts).elements()
    edit(marked, lambda editor: editor.settle(shift.kind, shift.key))
    assert (marked.holds(), marked.scores()) == ({}, {"s1": 14, "s2": 11.5, "s3": 10})
    edit(marked, RubricEditor.unsettle)
    assert marked.holds() == {"s2": "rubric_changed"}


def test_a_reworded_line_keeps_its_points_and_is_settled_for_all_at_once(marked):
    for old, new in (("Cause", "Reason"), ("Reason", "Ground")):
        change(marked, old, new)
        assert len(marked.holds()) == 3 and marked.scores() == {"s1": 13, "s2": 11.5, "s3": 10}
        keys = {shift.kind: shift.key for shift in edit(marked, RubricEditor.shifts)}
        edit(marked, lambda editor, keys=keys: editor.settle("gone", keys["gone"], keys["new"]))
        assert (marked.holds(), marked.scores()) == ({}, {"s1": 13, "s2": 11.5, "s3": 10})


def test_a_removed_line_flags_only_those_who_earned_it(marked):
    change(marked, ", Example: 1", "")
    assert (marked.holds(), marked.scores()["s1"]) == ({"s1": "rubric_changed"}, 12)


def test_a_mark_of_the_first_release_keeps_its_points_and_is_flagged_if_the_maximum_moves(term):
    answer = by_student(term)["s1"]
    where = {"filed_under": answer.attempt.filed_under, "item": f"why {answer.check.answer_hash}"}
    term.do(lambda staff, a: staff.gradebook.decisions.add(HAND_MARK, HandMark(3, ""), "a", assignment=a.id, **where))
    change(term, "Cause", "Reason")
    assert (term.scores()["s1"], term.holds().get("s1")) == (13, None)
    change(term, "Reason: 2", "Reason: 3")
    assert (term.scores()["s1"], term.holds()["s1"]) == (13, "rubric_changed")


def test_a_new_question_can_be_marked_at_once_and_keeps_its_mark_through_a_regrade(marked):
    change(marked, WHY, f"{WHY}, {STYLE}")
    assert marked.do(lambda staff, a: progress(staff.term, a)) == {"why": ("Why", 0), "style": ("Style", 2)}
    give(marked, "s1", question="style", lines=(1,))
    marked.regrade()
    assert marked.scores() == {"s1": 15, "s2": None, "s3": None}


def test_a_line_added_on_the_site_deducts_and_can_be_changed(marked):
    edit(marked, lambda editor: editor.add("Rambles", -1, flags_marks=False))
    give(marked, "s1", lines=(1, 2, 3))
    give(marked, "s3", lines=(3,))
    assert (marked.holds(), marked.scores()) == ({}, {"s1": 12, "s2": 11.5, "s3": 10})
    key = edit(marked, RubricEditor.rubric).lines[2].key
    edit(marked, lambda editor: editor.change(key, "Too long", -0.25))
    assert (marked.holds(), marked.scores()["s1"]) == ({}, 12.75)
    pages = marked.do(lambda staff, a: [feedback_path(staff.course, a, s).read_text() for s in ("s1", "s2")])
    assert ["Too long" in page for page in pages] == [True, False]
    assert [page.count('<li class="missed">') for page in pages] == [0, 1]


def test_one_member_marked_alone_leaves_the_group(term):
    def groups():
        return term.do(lambda staff, a: sorted([m.student for m in g] for g in groups_of(staff.term, a, "why")))

    assert groups() == [["s1", "s2"], ["s3"]]
    seen = by_student(term)
    give(term, "s2", 1, "Copied.")
    assert groups() == [["s1"], ["s2"], ["s3"]]
    together = [GivenMark(student, "why", 3, "", seen[student].version) for student in ("s1", "s2")]
    with pytest.raises(Conflict):
        term.do(lambda staff, a: give_marks(staff, a, together))
    give(term, "s2", is_withdrawal=True)
    assert groups() == [["s1", "s2"], ["s3"]]


def test_a_mark_under_an_override_says_so_and_the_reason_is_not_offered(term):
    term.do(lambda staff, a: staff.override(a, "s1", 0, "private", "why"))
    term.do(lambda staff, a: staff.override(a, "s2", 0, "private"))
    assert [give(term, s, 2, "Good.").overridden for s in ("s1", "s2", "s3")] == [["s1"], ["s2"], []]
    assert comment_bank(by_student(term).values()) == ["Good."]


def test_an_edit_to_an_answer_shows_the_earlier_one_and_leaves_the_style_mark_and_its_comments(new_term):
    term = new_term()
    change(term, "23:59}]", f"23:59, questions: [{WHY}, {STYLE}]}}]")
    term.grade({"s1": work("First.")}, EARLY)
    give(term, "s1", lines=(1,))
    comment = LineComment("interest.py", 7, "raise ValueError", "Say <why>.")
    give(term, "s1", question="style", lines=(1,), line_comments=(comment,))
    term.grade({"s1": work("Second.\nLonger.", f"\n\n{RIGHT}")}, ON_TIME)
    earlier = term.do(lambda staff, a: earlier_mark(staff.term, a, next(answers(staff.term, a, "why"))))
    assert (earlier.check.answer, earlier.check.score) == ("First.", 2)
    assert by_student(term, "style")["s1"].check.score == 2
    page = term.do(lambda staff, a: feedback_path(staff.course, a, "s1").read_text())
    assert 'raise ValueError</span><em class="line-comment">Say &lt;why&gt;.' in page


def test_a_mark_from_before_a_regrade_stays_with_the_same_code_in_a_new_upload(marked):
    change(marked, WHY, f"{WHY}, {STYLE}")
    give(marked, "s1", question="style", lines=(1,))
    marked.grade({"s1": work("Reworded.")}, ON_TIME)
    assert [by_student(marked, question)["s1"].check.score for question in ("why", "style")] == [None, 2]


def test_the_same_words_with_different_pictures_are_different_answers(term):
    def notebook(width):
        gif = base64.b64encode(b"GIF89a" + bytes([width, 0, 1, 0])).decode()
        sketch = {"cell_type": "markdown", "source": "![](attachment:a)", "attachments": {"a": {"image/gif": gif}}}
        cells = [{"cell_type": "code", "source": work("See below.")}, sketch]
        return {"interest.ipynb": json.dumps({"cells": cells}).encode()}

    term.grade({"s1": notebook(1), "s2": notebook(2), "s3": notebook(1)}, ON_TIME)
    groups = term.do(lambda staff, a: groups_of(staff.term, a, "why"))
    assert sorted([answer.student for answer in group] for group in groups) == [["s1", "s3"], ["s2"]]
    (picture,) = groups[0][0].check.pictures
    assert term.do(lambda staff, _: staff.gradebook.blob(picture)).startswith(b"GIF")


def plotted(width, words="See the plot below."):
    gif = base64.b64encode(b"GIF89a" + bytes([width, 0, 1, 0])).decode()
    plot = {"cell_type": "code", "source": "print(1)", "outputs": [{"data": {"image/gif": gif}}] * bool(width)}
    return {"interest.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": work(words)}, plot]}).encode()}


def test_answers_with_different_saved_plots_are_marked_apart_also_for_style(term):
    change(term, WHY, f"{WHY}, {STYLE}")
    term.grade({"s1": plotted(1), "s2": plotted(2), "s3": plotted(1)}, ON_TIME)
    for question in ("why", "style"):
        groups = term.do(lambda staff, a, question=question: groups_of(staff.term, a, question))
        assert sorted([answer.student for answer in group] for group in groups) == [["s1", "s3"], ["s2"]]
        (plot,) = by_student(term, question)["s2"].check.plots
        assert term.do(lambda staff, _, plot=plot: staff.gradebook.blob(plot))[6] == 2


def test_a_plot_beside_a_blank_answer_goes_to_the_marker(term):
    term.grade({"s1": plotted(1, ""), "s2": plotted(0, "")}, ON_TIME)
    assert [by_student(term)[student].check.score for student in ("s1", "s2")] == [None, 0]


def test_a_mark_given_before_the_plots_were_read_keeps_its_points(term):
    term.grade({"s1": plotted(1), "s2": plotted(0)}, ON_TIME)
    attempts = {student: answer.attempt for student, answer in by_student(term).items()}
    with term.staff() as (staff, _):
        with_plot, without = (staff.gradebook.result(attempts[student].result_id) for student in ("s1", "s2"))
        staff.gradebook.record(attempts["s1"].id, replace(with_plot, checks=without.checks, figures=()), {})
    give(term, "s1", 2)
    before = by_student(term)["s1"].check
    term.do(lambda staff, _: staff.gradebook.record(attempts["s1"].id, with_plot, {}))
    after = by_student(term)["s1"].check
    assert after.answer_hash != before.answer_hash and (after.score, len(after.plots)) == (2, 1)


def test_one_save_for_a_group_is_one_undo(term):
    def save(*students, points):
        term.do(lambda staff, a: give_marks(staff, a, [GivenMark(s, "why", points, None) for s in students]))
        return term.do(lambda staff, _: staff.gradebook.decisions.log()[-1].id)

    def scores():
        return [answer.check.score for answer in by_student(term).values()]

    save("s1", "s2", points=1)
    second = save("s1", "s2", points=2)
    alone = save("s3", points=2)
    term.do(lambda staff, _: undo(staff, second - 1))
    assert scores() == [1, 1, 2]
    term.do(lambda staff, _: undo(staff, staff.gradebook.decisions.log()[-1].id))
    term.do(lambda staff, _: undo(staff, alone))
    assert scores() == [2, 2, None]


def test_a_student_reads_their_answer_as_the_marker_does(term):
    term.grade({"s1": work("**So** $x^2$ <img src=a>")}, ON_TIME)
    page = term.do(lambda staff, a: feedback_path(staff.course, a, "s1")).read_text()
    assert "<strong>So</strong>" in page and "<msup>" in page and "<img src=a" not in page


@pytest.mark.parametrize("student", ["s1", "s2"])
def test_lines_in_a_sheet_replace_the_bare_points_that_it_came_with(term, student):
    term.grade({"s2": work("")}, ON_TIME)
    give(term, "s1", 2)
    store_sheet(term, {student: sheet_of(term)[student] | {"lines": "2"}})
    answer = by_student(term)[student]
    assert (answer.check.score, answer.marking.adjustment) == (1, 0)


def test_a_sheet_carries_lines(marked):
    header, *rows = marked.do(marking_sheet)
    rows = [dict(zip(header, row)) for row in rows]
    assert [(row["points"], row["lines"]) for row in rows] == [(3, "1 2"), (1.5, "1"), (0, "none")]

    def store():
        with open(path := marked.path / "sheet.csv", "w", newline="") as file:
            csv.writer(file).writerows([header, *(row.values() for row in rows)])
        return marked.do(lambda staff, a: give_marks(staff, a, read_marking_sheet(staff, a, path))).changed

    assert store() == 0
    rows[0]["points"], rows[1]["lines"], rows[2]["lines"], rows[2]["points"] = 2.5, "1 2", "2", ""
    assert store() == 3
    assert [(a.check.score, a.marking.adjustment) for a in by_student(marked).values()] == [(2.5, -0.5)] * 2 + [(1, 0)]
    assert store() == 0
    change(marked, "Cause: 2, Example: 1", "Example: 1, Cause: 2")
    with pytest.raises(Conflict):
        store()


def sheet_of(term):
    header, *rows = term.do(marking_sheet)
    return {row[0]: dict(zip(header, row)) for row in rows}


def store_sheet(term, rows, without=""):
    with open(path := term.path / "sheet.csv", "w", newline="") as file:
        header = [name for name in next(iter(rows.values())) if name != without]
        csv.writer(file).writerows([header, *([row[name] for name in header] for row in rows.values())])
    return term.do(lambda staff, a: give_marks(staff, a, read_marking_sheet(staff, a, path))).changed


@pytest.mark.parametrize("typed", [{"points": 3}, {"points": 3, "lines": "1"}])
def test_points_typed_in_a_sheet_count_though_the_mark_had_them_under_an_earlier_rubric(marked, typed):
    change(marked, "Cause: 2", "Cause: 4")
    rows = sheet_of(marked)
    assert rows["s1"]["points"] == 5
    rows["s1"] |= typed
    assert store_sheet(marked, rows) == 1
    assert marked.scores() == {"s1": 13, "s2": 13.5, "s3": 10}


@pytest.mark.parametrize("rubric", ["Cause: 5, Example: 1", "Example: 1, Cause: 5"])
def test_rows_that_were_left_alone_are_no_edits_whatever_became_of_the_rubric(marked, rubric):
    change(marked, "Cause: 2", "Cause: 4")
    rows = sheet_of(marked)
    change(marked, "Cause: 4, Example: 1", rubric)
    rows["s3"] |= {"points": 2, "lines": ""}
    assert store_sheet(marked, rows) == 1
    assert marked.scores() == {"s1": 16, "s2": 14.5, "s3": 12}


def test_a_new_comment_in_a_sheet_does_not_bring_back_the_points_of_an_earlier_rubric(marked):
    rows = sheet_of(marked)
    change(marked, "Cause: 2", "Cause: 4")
    rows["s1"]["comment"] = "Good."
    with pytest.raises(Conflict, match="the rubric has changed"):
        store_sheet(marked, rows, without="lines")
    assert marked.scores()["s1"] == 15


@pytest.mark.parametrize("without", ["", "lines"])
def test_a_new_comment_in_a_sheet_takes_out_a_line_that_is_gone_as_the_site_does(marked, without):
    change(marked, "Cause: 2", "Reason: 2")
    give(marked, "s2", lines=(1, 2), adjustment=-0.5)
    change(marked, "Example: 1", "Short: 1")
    rows = sheet_of(marked)
    rows["s2"]["comment"] = "Good."
    assert store_sheet(marked, rows, without) == 1
    answer = by_student(marked)["s2"]
    assert (answer.check.score, answer.marking.adjustment, answer.state) == (1.5, -0.5, "marked")
    assert give(marked, "s2", comment="Good.", lines=(1,), adjustment=-0.5).changed == 0  # What the site's form holds.
    assert ["“Example”" in row["rubric"] for row in rows.values()] == [True, True, False]


@pytest.mark.parametrize(("is_renamed", "score"), [(True, 3), (False, 1)])
def test_a_new_comment_in_a_sheet_follows_what_was_settled_since(marked, is_renamed, score):
    change(marked, "Cause", "Reason")
    rows = sheet_of(marked)
    keys = {shift.kind: shift.key for shift in edit(marked, RubricEditor.shifts)}
    edit(marked, lambda editor: editor.settle("gone", keys["gone"], keys["new"] * is_renamed))
    rows["s1"]["comment"] = "Good."
    assert store_sheet(marked, rows) == 1
    answer = by_student(marked)["s1"]
    assert (answer.check.score, answer.marking.adjustment) == (score, 0)


@pytest.mark.parametrize(
    ("typed", "mark"),
    [
        ({"lines": "1 2"}, (2.5, -0.5)),
        ({"comment": "Good."}, (1.5, -0.5)),
        ({"lines": "1 2", "points": 2}, (2, -1)),
        ({"points": 2.5}, (2.5, 0.5)),
    ],
)
def test_a_row_means_the_same_with_its_version_cleared(marked, typed, mark):
    rows = sheet_of(marked)
    give(marked, "s1", 0.5)
    give(marked, "s2", lines=(2,))
    rows["s2"] |= typed
    with pytest.raises(Conflict, match="clear the row's `version`"):
        store_sheet(marked, rows)
    assert store_sheet(marked, {student: row | {"version": ""} for student, row in rows.items()}) == 1
    now = by_student(marked)
    assert ((now["s2"].check.score, now["s2"].marking.adjustment), now["s1"].check.score) == (mark, 0.5)


def test_a_row_without_its_version_keeps_its_lines_through_a_change_of_the_rubric(marked):
    rows = sheet_of(marked)
    change(marked, "Cause: 2, Example: 1", "Example: 1, Cause: 4")
    rows["s2"] |= {"comment": "Good.", "version": ""}
    assert store_sheet(marked, rows) == 1
    assert marked.scores() == {"s1": 15, "s2": 13.5, "s3": 10}


def test_lines_replace_the_zero_of_a_blank_answer_that_was_marked_since(term):
    term.grade({"s2": work("")}, ON_TIME)
    rows = sheet_of(term)
    give(term, "s2", 1)
    rows["s2"] |= {"lines": "1", "version": ""}
    assert (store_sheet(term, rows), term.scores()["s2"]) == (1, 12)


def test_a_row_that_does_not_say_what_it_held_is_refused_if_its_points_may_be_old(marked):
    give(marked, "s3", is_withdrawal=True)
    rows = {student: row | {"version": ""} for student, row in sheet_of(marked).items()}
    rows["s1"]["lines"], rows["s2"]["comment"] = "1", "Good."
    rows["s3"] |= {"lines": "1", "points": 2.5}
    with pytest.raises(UserError, match="row 2: its `lines` come to 2, not 3"):
        store_sheet(marked, rows, without="original")
    rows["s1"]["points"] = ""
    assert store_sheet(marked, rows, without="original") == 3
    assert marked.scores() == {"s1": 12, "s2": 11.5, "s3": 12.5}


def test_a_mark_that_was_cleared_in_a_sheet_is_not_kept_in_silence(marked):
    rows = sheet_of(marked)
    rows["s2"] |= {"points": "", "lines": ""}
    with pytest.raises(UserError, match=r"row 3: its mark was cleared.* mark interest s2 why --remove"):
        store_sheet(marked, rows)
    give(marked, "s2", is_withdrawal=True)
    assert store_sheet(marked, rows) == 0


def test_a_row_whose_original_was_typed_over_is_told_which_cell_to_mend(marked):
    rows = sheet_of(marked)
    rows["s1"] |= {"original": "2", "version": ""}
    with pytest.raises(UserError, match="`2` is not what `original` held"):
        store_sheet(marked, rows)


def test_a_sheet_outlasts_a_match_and_a_dismissal(term):
    term.grade({"homework": work("Interest on interest."), "visitor": work("Luck.")}, ON_TIME)
    give(term, "visitor", 1)
    rows = sheet_of(term)
    term.do(lambda staff, a: ownership.match(staff, "homework", "s3"))
    term.do(lambda staff, a: ownership.dismiss(staff, a.id, "visitor", ""))
    rows["homework"]["lines"], rows["s1"]["lines"] = "1 2", "2"
    assert store_sheet(term, rows) == 2
    assert term.scores() == {"s1": 11, "s2": None, "s3": 13}


@pytest.mark.parametrize("is_graded_anew", [False, True])
def test_a_sheet_that_lost_its_ids_zeros_is_read_for_any_member_and_after_an_undo(new_term, is_graded_anew):
    term = new_term(style=True)
    term.ids, term.teams = {"ada": "001", "bo": "002", "cy": "003"}, {"ada": "Red", "bo": "Red"}
    term.write_settings()
    term.grade(batch := term.batch({"001": RIGHT, "003": RIGHT}), EARLY)
    download = term.do(lambda staff, _: record(staff.term)[-1].id)
    term.do(lambda staff, a: staff.excuse(a, "001", True, ""))
    rows = {student: row | {"student": int(student), "lines": 1} for student, row in sheet_of(term).items()}
    if is_graded_anew:
        term.do(lambda staff, _: undo(staff, download))
        term.grade(batch, EARLY)
    assert store_sheet(term, rows) == 2
    assert term.scores() == {"001": None, "002": 12, "003": 12}


def test_a_sheet_whose_versions_do_not_say_what_it_showed_is_still_read(marked):
    rows = sheet_of(marked)
    rows["s2"]["lines"] = "1 2"
    assert store_sheet(marked, rows, without="original") == 1
    assert marked.scores() == {"s1": 13, "s2": 12.5, "s3": 10}


@pytest.mark.parametrize("text", ["1.2", "a", "-1", "", "1 0"])
def test_lines_that_are_not_numbers_are_refused(text):
    with pytest.raises(UserError):
        line_numbers(text)


def test_two_markers_get_different_answers_until_one_walks_away():
    now = [0]
    turns = Turns(lambda: now[0])
    assert [turns.take(who, "ab") for who in ("Tess", "Uma", "Tess", "Vic")] == [(0, ""), (1, ""), (0, ""), (0, "Tess")]
    now[0] = 3600
    assert turns.take("Uma", "ab") == (0, "")
