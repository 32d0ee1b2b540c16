"""Undoing decisions, refusing those that would change nothing, and points in a reply. All people are simulated."""

import random

import pytest

from autograder.gradebook import decisions as kinds
from autograder.kit.errors import UserError
from autograder.marks.term import Term
from autograder.reports.decision_wording import decision_summary, decision_words
from autograder.reports.feedback import feedback_page, feedback_path
from autograder.workflows import intake, ownership
from autograder.workflows.appeals import appeal, threads
from autograder.workflows.marking import GivenMark, give_marks
from autograder.workflows.staff_decisions import Unchanged
from autograder.workflows.undo import History, record, undo
from autograder.workflows.versions import Conflict, version

from .. import lms_samples as samples
from ..simulated_term import EARLY, HALF, LATE, ON_TIME, PDF, PENALTY, RIGHT

CHECK = "test_random_doubling"
STEPS = {
    "extend": lambda staff, a: staff.extend(a, "s1", "1", "ill"),
    "extend more": lambda staff, a: staff.extend(a, "s1", "2099-01-01", "still ill"),
    "withdraw extension": lambda staff, a: staff.extend(a, "s1", None, ""),
    "excuse": lambda staff, a: staff.excuse(a, "s3", True, "away"),
    "override": lambda staff, a: staff.override(a, "s2", 7, "oral exam"),
    "override again": lambda staff, a: staff.override(a, "s2", 8, "second look"),
    "override a check": lambda staff, a: staff.override(a, "s1", 0, "copied", CHECK),
    "time": lambda staff, a: staff.set_time(a, "s1", "2020-03-06 12:00"),
    "choose": lambda staff, a: staff.choose_attempt(a, "s2", 1, "asked"),
    "match": lambda staff, a: ownership.match(staff, "homework", "s3"),
    "match for good": lambda staff, a: ownership.match(staff, "homework", "s2", remember=True),
    "dismiss": lambda staff, a: ownership.dismiss(staff, a.id, "visitor", "not ours"),
    "mark": lambda staff, a: give_marks(staff, a, [GivenMark("s1", "style", 0.5, "Untidy.")]),
    "reply": lambda staff, a: staff.reply(a, "s1", CHECK, "No.", None),
    "reply with points": lambda staff, a: staff.reply(a, "s1", CHECK, "Partly.", 1),
    "reply with a mark": lambda staff, a: staff.reply(a, "s1", "style", "Fair.", 1.5),
    "withdraw results": lambda staff, a: staff.publish(a, False),
    "solutions": lambda staff, a: staff.publish_solutions(a),
}


def ask(term, student, *checks):
    with term.staff() as (staff, a):
        for check in checks:
            appeal(staff.term, a, student, check, "Look again.")


@pytest.fixture
def busy(new_term):
    term = new_term(style=True)
    term.grade({"s2": HALF, "visitor": HALF}, EARLY)
    term.grade({"s1": HALF, "s2": RIGHT, "homework": RIGHT}, LATE)
    term.do(lambda staff, a: staff.publish(a, True))
    term.do(lambda staff, a: give_marks(staff, a, [GivenMark("s1", "style", 1, "Fine.")]))
    ask(term, "s1", CHECK, "style")
    return term


def everything(term):
    """All that students and staff can see of the assignment."""
    with term.staff(write=False) as (staff, a):
        marks, book = staff.term.marks(a), staff.term.book(a)
        written = {path.stem: path.read_bytes() for path in feedback_path(staff.course, a, "x").parent.glob("*.html")}
        assert all(page == feedback_page(staff.term, a, marks[student]) for student, page in written.items())
        return (
            {student: (mark, staff.term.result(mark)) for student, mark in marks.items()},
            {thread.check: [(m.who, m.text) for m in thread.messages] for thread in threads(staff.term, a)},
            (book.timeline.is_published, book.solutions),
        )


def last(term):
    return term.do(lambda staff, _: record(staff.term)[-1].id)


def undone(term, number):
    term.do(lambda staff, _: undo(staff, number))
    return last(term)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))])
def test_any_decisions_can_be_undone_one_by_one_and_then_done_again(busy, seed):
    states, numbers = [everything(busy)], []
    for name in random.Random(seed).sample(list(STEPS), len(STEPS)) if seed else STEPS:
        try:
            busy.do(STEPS[name])
        except UserError:
            assert seed and everything(busy) == states[-1]
            continue
        states.append(everything(busy))
        numbers.append(last(busy))
    undos = []
    for number, state in zip(numbers[::-1], states[-2::-1]):
        undos.append(undone(busy, number))
        assert everything(busy) == state
        assert busy.do(lambda staff, a: staff.solutions_path(a).exists() == bool(staff.term.open_solutions(a)))
    for number, state in zip(undos[::-1], states[1:]):
        undone(busy, number)
        assert everything(busy) == state
    with busy.staff() as (staff, _):
        shown = record(staff.term)
        assert staff.gradebook.decisions.page(0, 1000) == (shown[::-1], len(shown))
        assert all(decision_words(d, staff.term) and decision_summary(d, staff.term) for d in shown)


def test_what_is_replaced_undone_or_no_decision_is_refused(busy):
    asked = last(busy)
    first, second = (busy.do(STEPS[name]) and last(busy) for name in ("override", "override again"))
    with pytest.raises(Conflict, match=f"decision {second} by"):
        undone(busy, first)
    undone(busy, second)
    states = busy.do(lambda staff, _: [History(staff.term).state(d) for d in record(staff.term, "s2")])
    assert (busy.scores()["s2"], states[-3:]) == (7 - 2.4, ["stands", "undone", "stands"])
    for number in (second, second + 1, asked, 0, 10**30):
        with pytest.raises(UserError):
            undone(busy, number)


def test_a_rename_and_a_dismissal_of_lost_work_are_undone_whole(term):
    term.grade({"s1": RIGHT, "s2": HALF}, ON_TIME)
    term.change_assignment_id("week1")
    for step in (
        lambda staff, a: ownership.dismiss(staff, "interest", "", "old"),
        lambda staff, a: ownership.rename(staff, "interest", a),
    ):
        term.do(step)
        assert "lost_work" not in term.notices()
        again = undone(term, last(term))
        assert term.do(lambda staff, _: sorted(staff.term.lost["interest"].attempts)) == ["s1", "s2"]
    undone(term, again)
    assert term.scores() == {"s1": 10, "s2": 5}


def test_a_download_is_undone_with_its_times_and_extensions_and_can_be_dropped_again(term):
    (term.path / "roster.csv").write_bytes(samples.plain_roster())
    hand_ins = [
        samples.HandIn(p, {"interest.py": RIGHT.encode()}, LATE.replace(tzinfo=None)) for p in samples.CLASS[:2]
    ]
    (first := term.path / "first.zip").write_bytes(samples.download("moodle", hand_ins[:1]))
    (both := term.path / "both.zip").write_bytes(samples.download("moodle", hand_ins))
    extended = b'"Submitted for grading - Extension granted until: Friday, 6 March 2020, 11:59 PM"'
    sheet = term.path / "sheet.csv"
    sheet.write_bytes(samples.worksheet(hand_ins).replace(b"Submitted for grading", extended, 1))
    term.grade(first)
    before, dropped = term.marks(), last(term)
    term.grade(both, worksheet=sheet)
    scores, again = term.scores(), last(term)
    assert list(scores.values()) == [10, 8]
    with pytest.raises(Conflict):
        undone(term, dropped)
    undone(term, again)
    assert term.marks() == before and not term.do(lambda staff, a: staff.term.book(a).worksheet)
    term.grade(both, worksheet=sheet)
    assert term.scores() == scores


@pytest.mark.parametrize("is_undone_first", [True, False])
def test_an_undone_download_has_no_place_among_the_attempts(term, is_undone_first):
    def numbers():
        with term.staff() as (staff, a):
            own, whole = Term(staff.folder, staff.gradebook, "s1").book(a), staff.term.book(a)
            assert own.attempts["s1"] == whole.attempts["s1"]
            return [attempt.number for attempt in whole.attempts["s1"]]

    term.grade({"s1": HALF}, EARLY)
    term.grade({"s1": PDF, "s2": PDF}, ON_TIME)
    wrong = last(term)
    again = is_undone_first and undone(term, wrong)
    term.grade({"s1": RIGHT}, LATE)
    again = again or undone(term, wrong)
    assert numbers() == [1, 2] and term.marks()["s1"].steps[0].facts == {"number": 2, "of": 2}
    undone(term, again)
    assert numbers() == [1, 2, 3]


@pytest.mark.parametrize("at", [None, ON_TIME])
def test_corrections_and_choices_stand_when_an_undone_download_is_graded_again(term, at):
    batch = term.batch({"s1": HALF, "s2": RIGHT})
    term.grade(batch, at)
    download = last(term)
    term.grade({"s1": RIGHT})
    term.grade({"s2": HALF}, LATE)
    term.do(lambda staff, a: staff.choose_attempt(a, "s2", 1, ""))
    for _ in range(2):
        assert term.scores() == {"s1": 10, "s2": 10}
        undone(term, download)
        term.grade(batch, at)
        download = last(term)
    assert term.scores() == {"s1": 10, "s2": 10}


def test_a_given_time_stands_when_an_undone_download_is_graded_again_until_it_is_withdrawn(term):
    term.grade(batch := term.batch({"s1": RIGHT, "s2": RIGHT}))
    download = last(term)
    term.do(lambda staff, a: staff.set_time(a, "s1", "2020-03-04 12:00"))
    undone(term, download)
    term.grade(batch)
    assert term.scores() == {"s1": 8, "s2": 10}
    term.do(lambda staff, a: staff.set_time(a, "s1", None))
    assert term.scores() == {"s1": 10, "s2": 10}


def test_a_correction_follows_the_time_with_which_its_undone_download_is_graded_again(term):
    term.grade(batch := term.batch({"s1": HALF, "s2": HALF}), LATE)
    download = last(term)
    term.grade({"s1": RIGHT})
    undone(term, download)
    term.grade(batch, ON_TIME)
    assert term.scores() == {"s1": 10, "s2": 5}


def test_an_undone_upload_that_was_brought_back_is_not_stored_twice(term):
    term.grade(batch := term.batch({"s1": RIGHT, "visitor": HALF}), ON_TIME)
    undone(term, last(term))
    term.do(lambda staff, a: ownership.dismiss(staff, a.id, "visitor", "", remove=True))
    term.grade(batch, ON_TIME)
    assert term.do(lambda staff, a: len(staff.term.book(a).attempts["visitor"])) == 1


def put_in(term, student, work, when=""):
    term.do(lambda staff, a: intake.put_in(staff, a, student, [("C:\\mail\\interest.py", work.encode())], when))
    number = last(term)
    term.regrade()
    return number


def test_a_file_that_staff_put_in_has_its_time_or_corrects_an_attempt(term):
    term.grade({"s1": {"work.zip": b"PK\x03\x04"}, "homework": PDF}, LATE)
    for student, when in (("s2", ""), ("s2", "2999-01-01"), ("s2", "2019-03-02 10:00")):
        with pytest.raises(UserError):
            put_in(term, student, RIGHT, when)
    put_in(term, "s2", RIGHT, "2020-03-03 10:00")
    put_in(term, "homework", HALF)
    correction = put_in(term, "s1", RIGHT)
    assert term.scores() == {"s1": 8, "s2": 9, "homework": 3}
    with pytest.raises(Unchanged):
        put_in(term, "s1", RIGHT)
    words = term.do(lambda staff, _: decision_words(staff.gradebook.decisions.by_id(correction), staff.term))
    assert words == "upload interest s1 attempt 2: interest.py, as a correction"
    undone(term, correction)
    assert term.holds()["s1"] == "corrupt_zip"
    put_in(term, "s1", RIGHT)
    assert term.scores()["s1"] == 8


def test_a_decision_that_would_change_nothing_is_not_stored(busy):
    def refused(step, kind=UserError):
        before = last(busy)
        with pytest.raises(kind):
            busy.do(step)
        assert last(busy) == before

    refused(STEPS["withdraw extension"], Unchanged)
    for name in ("extend", "excuse", "choose", "override", "time", "match"):
        busy.do(STEPS[name])
        refused(STEPS[name], Unchanged)
    refused(lambda staff, a: staff.publish(a, True), Unchanged)
    busy.do(lambda staff, a: staff.extend(a, "s1", "2", ""))
    refused(STEPS["extend"])
    refused(lambda staff, a: staff.override(a, "s3", 1, "while excused"))
    refused(lambda staff, a: staff.override(a, "s2", 1, "under the whole", CHECK))
    refused(lambda staff, a: staff.reply(a, "s1", "style", "As it is.", 1))
    busy.do(lambda staff, a: staff.override(a, "s1", 3, "copied"))
    refused(STEPS["reply with points"])


def test_work_flagged_late_cannot_get_a_time_before_the_due_date(term):
    (term.path / "roster.csv").write_bytes(samples.plain_roster())
    late = samples.HandIn(samples.ADA, {"interest.py": RIGHT.encode()}, late=True)
    (term.path / "in.zip").write_bytes(samples.download("canvas", [late]))
    term.grade(term.path / "in.zip")
    with pytest.raises(UserError):
        term.do(lambda staff, a: staff.set_time(a, samples.ADA.number, "2020-02-03 10:00"))
    assert term.holds() == {samples.ADA.number: "flagged_late"}
    assert term.do(lambda staff, a: staff.set_time(a, samples.ADA.number, "2020-03-03 10:00")).score == 9


@pytest.mark.parametrize(("rule", "later", "score"), [("latest", RIGHT, 10), ("best", HALF + "x = 1\n", 5.5)])
def test_points_in_a_reply_stay_with_the_work_that_they_were_given_for(new_term, rule, later, score):
    term = new_term(f"{PENALTY}attempts: {rule}\nshow_results: at_once\n")
    term.grade({"s1": HALF}, EARLY)
    ask(term, "s1", CHECK)
    term.do(lambda staff, a: staff.reply(a, "s1", CHECK, "Partly.", 0.5))
    term.grade({"s1": later}, ON_TIME)
    assert (term.scores(), term.holds()) == ({"s1": score}, {})
    assert term.do(lambda staff, a: staff.choose_attempt(a, "s1", 1, "")).score == 5.5


def test_a_later_mark_replaces_the_points_of_a_reply(busy):
    for name, earned in (("reply with a mark", 6.5), ("mark", 5.5)):
        busy.do(STEPS[name])
        assert busy.marks()["s1"].earned == earned


def test_checks_without_a_score_need_none_under_an_override_of_the_whole(busy):
    busy.do(STEPS["override"])
    checks = busy.do(lambda staff, a: staff.term.result(staff.term.mark(a, "s2")).checks)
    assert [check.id for check in checks if check.is_waived] == ["style"]


def test_a_version_changes_with_anything_about_the_student_and_with_nothing_else(busy):
    seen = [busy.do(lambda staff, a: version(staff.term, a, "s1"))]

    def is_new():
        seen.append(busy.do(lambda staff, a: version(staff.term, a, "s1")))
        return seen[-1] not in seen[:-1]

    busy.do(STEPS["override"])
    busy.do(
        lambda staff, a: staff.gradebook.decisions.add(kinds.REPLY_SEEN, 1, "s1", assignment=a.id, filed_under="s1")
    )
    assert not is_new()
    for change in (
        lambda: busy.do(STEPS["reply"]),
        lambda: busy.grade({"s1": RIGHT}, ON_TIME),
        lambda: busy.do(lambda staff, a: ownership.match(staff, "homework", "s1")),
        lambda: busy.edit("test_", "points(3)", "points(13)"),
        busy.regrade,
    ):
        change()
        assert is_new()


def test_the_log_names_a_dismissed_folder_once(busy):
    busy.do(STEPS["dismiss"])
    words = busy.do(lambda staff, _: decision_words(staff.term.log()[-1], staff.term))
    assert words == "dismissal interest visitor"
