"""What a student is told of an upload is what then happens. All people and their work are simulated."""

import json
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from autograder.gradebook.attempts import Submission
from autograder.gradebook.decisions import DISMISSAL, REPLY, TurnedBack
from autograder.kit.errors import UserError
from autograder.kit.files import zip_bytes
from autograder.marks.final import Finals
from autograder.marks.standing import Cost, Standings, slip_days_spent
from autograder.marks.term import Term
from autograder.reports.changes import changes
from autograder.reports.class_report import as_counted
from autograder.submissions.arrival import Arrival
from autograder.workflows import handing_in, ownership
from autograder.workflows.appeals import appeal, note_seen, threads
from autograder.workflows.screening import Screened, Screener, screen

from ..simulated_term import EARLY, HALF, LATE, ON_TIME, PDF, PENALTY, RIGHT, TOO_LATE
from .test_undo import CHECK


def ask(term, question, now=None):
    """Call `question(term, assignment, student)` as the server would for the first student."""
    with term.staff() as (staff, assignment):
        own = Term(staff.folder, staff.gradebook, "s1")
        own.now = now or own.now
        return question(own, assignment, "s1")


def send(term, work, at, name="interest.py"):
    def hand_in(own, assignment, student):
        key = term.do(lambda staff, _: staff.folder.answer_key(assignment))
        file = (name, work.encode() if isinstance(work, str) else work)
        return handing_in.hand_in(own, assignment, student, file, at, partial(screen, key, releases=[key.release()]))

    if isinstance(stored := ask(term, hand_in), int):
        term.regrade()
    return stored


def confirm(term, upload, after=timedelta(minutes=1)):
    stored = ask(term, partial(handing_in.confirm, blob=upload.blob), upload.arrived + after)
    term.regrade()
    return stored


def forecast(term, at):
    return ask(term, lambda *about: Standings(*about).of_upload(at))


def standings(term):
    return ask(term, lambda *about: [Standings(*about).of(attempt) for attempt in Standings(*about).attempts])


@pytest.mark.parametrize("rule", ["latest", "first"])
def test_a_wrong_file_is_kept_and_changes_no_mark(new_term, rule):
    term = new_term(f"{PENALTY}attempts: {rule}\n")
    wrong = {
        "no_work": ("report.pdf", b"%PDF-1.4"),
        "untouched": ("interest.py", term.release()["interest.py"]),
        "corrupt_zip": ("work.zip", zip_bytes({"interest.py": RIGHT.encode()})[:100]),
        "foreign": ("interest.py", b"def tip(bill):\n    return bill / 10\n"),
    }
    for at, expected in ((EARLY, {}), (ON_TIME, {"s1": 10})):
        for code, (name, content) in wrong.items():
            upload = send(term, content, at, name)
            assert upload.problem.code == code and ask(term, handing_in.last_turned_back) == upload
            assert term.do(lambda staff, _, upload=upload: staff.gradebook.blob(upload.blob)) == content
        assert term.scores() == expected and term.holds() == {}
        send(term, RIGHT, at + timedelta(minutes=1))
        assert ask(term, handing_in.last_turned_back) is None


def test_a_confirmed_document_never_replaces_work(term):
    send(term, RIGHT, EARLY)
    assert confirm(term, send(term, b"%PDF-1.4", ON_TIME, "answers.pdf"))
    assert [(s.outcome, s.other) for s in standings(term)] == [("counts", None), ("no_work", 1)]
    assert term.scores() == {"s1": 10}


def test_lateness_that_lowers_the_mark_asks_first_and_the_answer_keeps_the_time(term):
    send(term, HALF, ON_TIME)
    assert isinstance(send(term, f"{HALF}\n\n", LATE, "interest (1).py"), int)
    assert (standings(term)[1].same_as, standings(term)[1].cost) == (1, Cost())
    last_minute = datetime(2020, 3, 4, 23, 59, tzinfo=UTC)
    upload = send(term, RIGHT, last_minute)
    assert isinstance(upload, TurnedBack) and not upload.problem and term.scores() == {"s1": 5}
    assert confirm(term, upload, timedelta(minutes=16)) is None
    assert ask(term, partial(handing_in.confirm, blob="0" * 64), last_minute) is None
    assert confirm(term, upload, timedelta(minutes=14)) and term.scores() == {"s1": 8}
    assert confirm(term, upload) is None and len(standings(term)) == 3


def test_nobody_chooses_between_uploads_after_seeing_results(term):
    send(term, HALF, ON_TIME)
    upload = send(term, RIGHT, datetime.now(UTC), "work.zip")
    assert ask(term, partial(handing_in.can_confirm, upload=upload))
    upload = TurnedBack(upload.name, upload.blob, upload.arrived - timedelta(minutes=1), upload.problem)
    term.do(lambda staff, assignment: staff.publish(assignment, True))
    assert not ask(term, partial(handing_in.can_confirm, upload=upload))


def test_wrong_files_use_up_no_allowance_but_their_own(new_term):
    term = new_term("uploads: {per_hour: 1}\n")
    send(term, b"%PDF", ON_TIME, "a.pdf")
    with pytest.raises(handing_in.TooOften):
        send(term, b"%PDF", ON_TIME, "b.pdf")
    assert isinstance(send(term, RIGHT, ON_TIME), int)


@pytest.mark.parametrize("rule", ["latest", "first"])
@pytest.mark.parametrize("slip_days", [0, 2])
def test_the_forecast_comes_true(new_term, rule, slip_days):
    term, rng = new_term(f"{PENALTY}attempts: {rule}\nslip_days: {slip_days}\n"), random.Random(rule * slip_days)
    term.grade({"s2": RIGHT})
    times = sorted(ON_TIME + timedelta(minutes=rng.randrange(7 * 1440)) for _ in range(3))
    for number, at in enumerate([*times, TOO_LATE], 1):
        told, before = forecast(term, at), term.marks()["s1"]
        ask(term, partial(handing_in.accept, name="interest.py", content=f"{RIGHT}x = {number}".encode(), arrived=at))
        term.regrade()
        mark = term.marks()["s1"]
        assert standings(term)[-1] == told and told.number == number
        assert (told.outcome == "counts") == (mark.attempt.arrival.submitted_at == at)
        assert told.outcome != "counts" or (told.cost.points, told.cost.slip_days) == (mark.penalty, mark.slip_days)
        assert told.lowers == (number > 1 and (mark.penalty, mark.slip_days) > (before.penalty, before.slip_days))
        assert sum(ask(term, lambda own, _, student: dict(slip_days_spent(own, student))).values()) == mark.slip_days
    assert told.outcome == "past_cutoff"


def test_under_the_rule_best_nothing_tells_which_attempt_scored_more(new_term):
    term, seen = new_term(f"{PENALTY}attempts: best\nslip_days: 3\n"), []
    for student, works in (("s1", (RIGHT, HALF)), ("s2", (HALF, RIGHT))):
        for work, at in zip(works, (ON_TIME, LATE)):
            term.grade({student: work}, at)
        with term.staff() as (staff, assignment):
            own = Standings(staff.term, assignment, student)
            seen.append([*map(own.of, own.attempts), own.of_upload(LATE), *slip_days_spent(staff.term, student)])
    assert seen[0] == seen[1] and [s.outcome for s in seen[0][:3]] == ["if_best"] * 3
    term.do(lambda staff, assignment: staff.publish(assignment, True))
    assert [standing.outcome for standing in standings(term)] == ["counts", "passed_over"]


def test_a_slip_day_that_a_later_assignment_has_used_is_pointed_out(new_term):
    term = new_term(f"{PENALTY}slip_days: 2\n")
    term.grade({"s1": RIGHT}, LATE)
    settings = term.path / "course.yml"
    settings.write_text(settings.read_text().replace("[{id", "[{id: before, title: B, due: 2020-03-01 23:59}, {id"))
    assert [forecast(term, at).losses_elsewhere for at in (EARLY, ON_TIME, LATE)] == [
        (), (("interest", 1),), (("interest", 2),)
    ]  # fmt: skip


def with_loans(term):
    """Add an assignment that is due a day later, for which the first student has spent both slip days."""
    term.grade({"s2": RIGHT}, EARLY)
    settings = term.path / "course.yml"
    settings.write_text(settings.read_text().replace("}]", "}, {id: loans, title: Loans, due: 2020-03-03 23:59}]"))
    with term.staff() as (staff, assignment):
        result, loans = staff.term.result(staff.term.mark(assignment, "s2")), staff.course.assignments[1]
        number = handing_in.accept(staff.term, loans, "s1", "loans.py", b"1", LATE + timedelta(days=1))
        staff.gradebook.record(number, replace(result, checks_hash=""), {})
    return lambda: ask(term, lambda own, _, student: own.mark(loans, student))


def test_an_upload_that_takes_another_assignments_slip_days_asks_first(new_term):
    term = new_term(f"{PENALTY}slip_days: 2\n")
    loans = with_loans(term)
    upload = send(term, HALF, LATE)
    assert isinstance(upload, TurnedBack) and loans().score == 10
    assert confirm(term, upload) and loans().score == 8
    assert standings(term)[0].losses_elsewhere == (("loans", 2),)
    assert isinstance(send(term, RIGHT, LATE + timedelta(hours=1)), int) and not standings(term)[1].losses_elsewhere


def test_an_unusable_upload_spends_no_slip_day_twice(new_term):
    term = new_term(f"{PENALTY}slip_days: 2\n")
    with_loans(term)
    confirm(term, send(term, b"PK\x03\x04", LATE, "work.zip"))
    assert ask(term, lambda own, _, student: dict(slip_days_spent(own, student))) == {"interest": 2, "loans": 0}
    assert standings(term)[0].cost.slip_days == 2


def test_what_lateness_costs_tells_no_hidden_score(new_term):
    term = new_term("late: {penalty: 40}\n")
    send(term, HALF, LATE)
    assert term.marks()["s1"].penalty == 5 and standings(term)[0].cost.points == 8


@pytest.mark.parametrize("first", [None, (PDF, ON_TIME), (HALF, TOO_LATE)])
def test_an_upload_that_does_not_count_leaves_an_override(term, first):
    term.grade({"s2": RIGHT}, ON_TIME)
    if first:
        term.grade({"s1": first[0]}, first[1])
    term.do(lambda staff, a: (staff.override(a, "s1", 7, "Oral exam"), staff.publish(a, True)))
    assert not forecast(term, TOO_LATE).ends_override
    send(term, RIGHT, TOO_LATE + timedelta(hours=1))
    assert term.scores()["s1"] == 7 and standings(term)[-1].outcome in ("past_cutoff", "hindsight")
    term.grade({"s1": {"other.pdf": b"%PDF-1.5"}}, LATE)
    assert term.scores()["s1"] == 7 and term.holds() == {}
    assert not any(standing.ends_override for standing in standings(term))
    term.do(lambda staff, a: staff.publish(a, False))
    assert forecast(term, LATE).ends_override
    term.grade({"s1": f"{RIGHT}x = 1"}, LATE + timedelta(hours=1))
    assert term.scores()["s1"] is None and [s.outcome for s in standings(term) if s.ends_override] == ["counts"]


def test_an_attempt_keeps_its_number(term):
    def numbers():
        return [(a.number, a.arrival.submitted_at) for a in ask(term, lambda own, a, s: own.book(a).attempts[s])]

    term.grade({"stranger": f"{HALF}x = 1"}, ON_TIME)
    send(term, RIGHT, LATE)
    term.grade({"s1": HALF}, EARLY)
    term.do(lambda staff, _: ownership.match(staff, "stranger", "s1"))
    assert numbers() == [(2, EARLY), (3, ON_TIME), (1, LATE)] and [s.number for s in standings(term)] == [2, 3, 1]
    assert term.do(lambda staff, a: staff.choose_attempt(a, "s1", 2, "")).attempt.arrival.submitted_at == EARLY
    with term.staff() as (staff, a):
        item = str(staff.term.book(a).by_number("s1")[0].id)
        staff.gradebook.decisions.add(
            DISMISSAL, True, "a TA", assignment=a.id, filed_under=staff.term.key_of("s1"), item=item
        )
    assert numbers() == [(2, EARLY), (3, ON_TIME)]


def test_nothing_is_settled_while_staff_must_say_which_attempt_counts(new_term):
    term = new_term(f"{PENALTY}slip_days: 1\n")
    send(term, RIGHT, LATE)
    with term.staff() as (staff, _):
        files, arrival = {"interest.py": HALF.encode()}, Arrival(lms="canvas")
        staff.gradebook.add(Submission("interest", staff.term.key_of("s1"), files, arrival))
    term.regrade()
    mark = term.marks()["s1"]
    assert (mark.hold.code, mark.penalty, mark.slip_days, mark.steps) == ("unknown_last", 0, 0, ())
    assert [(s.number, s.needs_choice) for s in standings(term)] == [(2, True), (1, True)]
    assert forecast(term, TOO_LATE).other is None


def test_an_upload_that_lacks_a_file_asks_first(term):
    settings = term.path / "course.yml"
    settings.write_text(settings.read_text().replace("}]", ", collect: [rates.csv]}]"))
    (term.path / "solutions/interest/rates.csv").write_text("1")
    whole = zip_bytes({"interest.py": RIGHT.encode(), "rates.csv": b"1"})
    assert isinstance(send(term, whole, EARLY, "work.zip"), int)
    assert send(term, b"1", ON_TIME, "rates.csv").missing == ("interest.py",)
    assert confirm(term, send(term, HALF, ON_TIME + timedelta(minutes=1)))
    attempts = ask(term, Standings).attempts
    assert [ask(term, partial(handing_in.missing_from, attempt=a)) for a in attempts] == [(), ("rates.csv",)]


def test_a_running_grade_drops_marks_only_in_step_with_the_term(new_term):
    term = new_term("final: {categories: {homework: {weight: 1, drop_lowest: 2}}}\n")
    term.grade({"s1": RIGHT})
    others = "".join(f", {{id: w{n}, title: W, due: 2020-03-03 23:59}}" for n in range(5))
    settings = term.path / "course.yml"
    settings.write_text(settings.read_text().replace("}]", f"}}{others}]"))
    with term.staff() as (staff, assignment):
        result = staff.term.result(staff.term.mark(assignment, "s1"))
        for other in staff.course.assignments[1:]:
            staff.gradebook.record(handing_in.accept(staff.term, other, "s2", "a.py", b"1", EARLY), result, {})
        staff.refresh()
        names = [a.id for a in staff.course.assignments]
        assert [len(Finals(staff.term, names[:n]).of("s1").dropped) for n in range(1, 7)] == [0, 0, 1, 1, 1, 2]
        assert Finals(staff.term, names[:2]).of("s1").share == 0.5
        assert Finals(staff.term, names).of("s1").share == Finals(staff.term).of("s1").share


def test_an_appeal_keeps_every_message_and_a_reply_is_new_until_it_is_seen(term):
    def reply(text):
        term.do(lambda staff, assignment: staff.reply(assignment, "s1", ask(term, threads)[0].check, text, None))

    def state():
        (thread,) = ask(term, threads)
        return [m.text for m in thread.messages], thread.waits_for_staff, [m.text for m in thread.unseen_replies]

    term.grade({"s1": HALF})
    with pytest.raises(UserError):
        ask(term, partial(appeal, check_id=CHECK, text="Too soon"))
    term.do(lambda staff, assignment: staff.publish(assignment, True))
    ask(term, partial(appeal, check_id=CHECK, text="Why?"))
    reply("Because.")
    assert state() == (["Why?", "Because."], False, ["Because."])
    ask(term, lambda own, *about: note_seen(own, threads(own, *about)[0]))
    ask(term, partial(appeal, check_id=CHECK, text="Still?"))
    assert state() == (["Why?", "Because.", "Still?"], True, [])
    reply("Yes.")
    assert state()[1:] == (False, ["Yes."])
    with term.staff() as (staff, assignment):
        where = {"assignment": "interest", "filed_under": staff.term.key_of("s1"), "item": ask(term, threads)[0].check}
        staff.gradebook.decisions.add(REPLY, None, "a TA", **where)
        assert threads(staff.term, assignment, "s2") == []
    assert state() == (["Why?", "Because.", "Still?"], True, [])


def test_a_student_is_told_what_new_work_does_to_points_from_staff(term):
    def told():
        standing = forecast(term, ON_TIME)
        return standing.leaves_reply_points, standing.ends_override

    term.grade({"s1": HALF}, EARLY)
    term.do(lambda staff, assignment: staff.publish(assignment, True))
    ask(term, partial(appeal, check_id=CHECK, text="Half of it?"))
    assert told() == (False, False)
    term.do(lambda staff, assignment: staff.reply(assignment, "s1", ask(term, threads)[0].check, "Yes.", 0.5))
    assert told() == (True, False)
    send(term, RIGHT, ON_TIME)
    assert term.scores() == {"s1": 10} and told() == (False, False)
    term.do(lambda staff, assignment: staff.override(assignment, "s1", 9, "Copied in part"))
    assert told() == (False, True)
    term.do(lambda staff, assignment: staff.publish(assignment, False))
    assert told() == (False, True)


def test_changes_hold_every_line_that_differs():
    rng = random.Random(0)
    for size in [*range(1, 60), 1400]:
        old = [str(number) for number in range(size)]
        new = [rng.choice([line] * 9 + [f"new {line}"]) for line in old if rng.random() < 0.9]
        lines = changes({"a": "\n".join(old)}, {"a": "\n".join(new)})[0].get("a", [])
        removed, added = ({line.text for line in lines if line.kind == kind} for kind in ("removed", "added"))
        assert (set(old) - removed) | added == set(new) and (size > 1000 or not removed & added)
    assert changes({}, {"a": "x\n" * 3500, "b": "y"})[1] == 501


@pytest.mark.slow
def test_an_upload_that_is_slow_to_read_is_left_to_grading_and_stalls_no_other(term, monkeypatch):
    # Only the limit on CPU time is left, so that it does not matter how slowly a busy machine starts the process.
    monkeypatch.setattr("autograder.workflows.screening._PATIENCE_SECONDS", 120)
    key, screener = term.do(lambda staff, assignment: staff.folder.answer_key(assignment)), Screener()
    cells = [
        {"cell_type": "code", "source": f"def balance(a):\n    return {n}\n" * 8, "metadata": {}} for n in range(900)
    ]
    slow = {f"{n}.ipynb": json.dumps({"cells": cells, "nbformat": 4}).encode() for n in range(120)}
    try:
        assert screener.screen(key, {"work.zip": zip_bytes(slow)}, [key.release()]) == Screened()
        assert screener.screen(key, {"a.pdf": b"%PDF"}, [key.release()]).problem.code == "no_work"
    finally:
        screener.close()


def test_the_class_report_counts_only_marks_that_stand(term):
    term.grade({"s1": RIGHT, "s3": HALF}, ON_TIME)
    term.grade({"s2": RIGHT}, TOO_LATE)
    term.do(lambda staff, assignment: staff.override(assignment, "s3", 6, "A slip of ours"))
    term.grade({"s3": RIGHT, "stranger": RIGHT}, LATE)
    counted = term.do(lambda staff, assignment: staff.term.each(assignment, as_counted))
    assert [result.status for result in counted.values()] == ["graded", "missing", *["needs_attention"] * 2]
