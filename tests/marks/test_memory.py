"""A server's remembered marks equal those worked out from nothing, whatever is stored in between."""

import contextlib
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from autograder.gradebook import decisions as kinds
from autograder.gradebook.attempts import Submission
from autograder.gradebook.results import Hold, Result
from autograder.gradebook.store import open_gradebook
from autograder.marks.scoring import mark_of
from autograder.marks.term import Term
from autograder.reports.wording import mark_words
from autograder.submissions.arrival import Arrival
from autograder.workflows.courses import open_course
from autograder.workflows.group_uploads import for_group
from autograder.workflows.groups import store_list
from autograder.workflows.staff_decisions import StaffDecisions
from autograder.workflows.undo import reach_of_undo, undo
from autograder.workflows.versions import Conflict

COURSE = """
title: Test
roster: roster.csv
slip_days: 2
show_results: after_deadline
late: {penalty: 10, cutoff_days: 5}
assignments:
- {id: a, title: A, due: 2020-03-02}
- {id: b, title: B, due: 2020-03-03}
- {id: c, title: C, due: 2020-03-04}
"""
STUDENTS, LABELS = ["s1", "s2", "s3"], ["homework", "Ann Lee"]


def take_a_step(gradebook, rng):
    name, whose = rng.choice(["a", "b", "c"] * 6 + ["old"]), rng.choice(STUDENTS * 4 + LABELS)
    moment = datetime(2020, 3, 1, tzinfo=UTC) + timedelta(hours=rng.randrange(240))
    attempts, step = gradebook.attempts(name), rng.randrange(11)

    def decide(kind, value, **where):
        where = {"assignment": name, "filed_under": whose} | where
        gradebook.decisions.add(kind, value if rng.random() < 0.7 else None, "ta", **where)

    if step < 3 or not attempts:
        gradebook.add(
            Submission(name, whose, {"a.py": rng.randbytes(1)}, Arrival(submitted_at=moment, by_student=True))
        )
    elif step < 6:
        version = "new" if rng.random() < 0.05 else "old"
        status, hold = ("graded", None) if rng.random() < 0.8 else ("needs_attention", Hold("fault", {"detail": ""}))
        result = Result("", status, 10, hold=hold, checks_hash=version, overridden_score=rng.randrange(11))
        gradebook.record(rng.choice(attempts[-4:]).id, result, {})
    elif step == 6:
        decide(*rng.choice([(kinds.EXTENSION, moment), (kinds.EXCUSAL, True)]))
    elif step == 7:
        decide(
            kinds.MATCH,
            rng.choice(STUDENTS),
            assignment=rng.choice(["", name]),
            filed_under="",
            item=rng.choice(LABELS),
        )
    elif step == 8:
        attempt = rng.choice(attempts)
        kind, value = rng.choice([(kinds.TIME, moment), (kinds.DISMISSAL, True)])
        decide(kind, value, filed_under=attempt.filed_under, item=str(attempt.id))
    elif step == 9:
        decide(kinds.PUBLICATION, True, filed_under="")
    elif rng.random() < 0.3:
        gradebook.move(rows := gradebook.rows_of("old"), "old", "a")
        gradebook.decisions.add(kinds.RENAME, rows, "ta", assignment="a", item="old")


def state_of(term, assignment, mark):
    return mark.state, mark.score


def everything(term):
    return [(term.marks(a), term.each(a, state_of), term.book(a).unclaimed) for a in term.course.assignments]


@pytest.mark.parametrize("seed", [0, 1, 21])
def test_remembered_marks_are_those_of_a_fresh_reading(course, seed):
    course.write({"course.yml": COURSE, "roster.csv": "id,name\ns1,Ann Lee\ns2,Ann Lee\ns3,Bo Reed\n"})
    served, rng = open_course(course.path), random.Random(seed)
    with open_gradebook(course / "grades", create=True) as gradebook:
        gradebook.db.execute("PRAGMA synchronous = OFF")
        everything(Term(served, gradebook))
        for _ in range(60):
            with contextlib.suppress(InterruptedError), gradebook.transaction():
                for _ in range(rng.randrange(1, 4)):
                    take_a_step(gradebook, rng)
                if rng.random() < 0.2:
                    everything(Term(served, gradebook))
                    raise InterruptedError
            if rng.random() < 0.1:
                old, new = rng.choice([("03-02", "03-06"), ("slip_days: 2", "slip_days: 1"), ("", "")])
                course.write({"course.yml": COURSE.replace(old, new)})
                earlier, served = served, open_course(course.path)
                served.take_over(earlier)
            Term(served, gradebook).book(rng.choice(served.course.assignments))
            if rng.random() < 0.7:
                fresh = Term(open_course(course.path), gradebook)
                assert everything(Term(served, gradebook)) == everything(fresh)
                alone = Term(served, gradebook, only=(student := rng.choice(STUDENTS)))
                for assignment in served.course.assignments:
                    assert alone.mark(assignment, student) == fresh.mark(assignment, student)


def test_a_decision_works_out_only_that_students_marks_again(course):
    course.write({"course.yml": COURSE, "roster.csv": "id\ns1\ns2\n"})
    served = open_course(course.path)
    with open_gradebook(course / "grades", create=True) as gradebook:
        before = Term(served, gradebook).marks(assignment := served.course.assignments[0])
        gradebook.decisions.add(kinds.EXCUSAL, True, "ta", assignment="a", filed_under="s1")
        after = Term(served, gradebook).marks(assignment)
    assert (after["s1"].state, after["s2"] is before["s2"]) == ("excused", True)


def test_pages_that_want_the_same_marks_at_once_work_them_out_once(course, monkeypatch):
    course.write({"course.yml": COURSE, "roster.csv": "id\ns1\n"})
    served, worked, both_have_read = open_course(course.path), [], threading.Barrier(2)

    def slowly(book, student, *more):
        worked.append(student)
        time.sleep(0.05)
        return mark_of(book, student, *more)

    def page(_):
        with open_gradebook(course / "grades") as gradebook:
            (term := Term(served, gradebook)).book(assignment)
            both_have_read.wait(10)
            return term.marks(assignment)

    with open_gradebook(course / "grades", create=True) as gradebook:
        Term(served, gradebook).book(assignment := served.course.assignments[0])
    monkeypatch.setattr("autograder.marks.term.mark_of", slowly)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(page, range(2))
    assert first == second and worked == ["s1"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("settings", ["", "title: A, groups: Team"])
def test_an_undo_changes_no_mark_beyond_its_reach(course, seed, settings):
    def words(assignments, students):
        return {place: mark_words(mark) for place, mark in staff.marks_of(assignments, students).items()}

    roster = "id,name,Team\ns1,Ann Lee,Red\ns2,Ann Lee,\ns3,Bo Reed,Red\ns4,Cy Vale,\n"
    course.write({"course.yml": COURSE.replace("title: A", settings or "title: A"), "roster.csv": roster})
    rng, narrow = random.Random(seed), 0
    with open_gradebook(course / "grades", create=True) as gradebook:
        gradebook.db.execute("PRAGMA synchronous = OFF")
        for _ in range(60):
            take_a_step_in_groups(Term(open_course(course.path), gradebook), rng)
        for decision in gradebook.decisions.log()[::-1]:
            staff, revision = StaffDecisions(open_course(course.path), gradebook, "ta"), gradebook.revision()
            with contextlib.suppress(Conflict):
                reach = reach_of_undo(staff, decision.id)
                assert gradebook.revision() == revision
                before, within = words(staff.course.assignments, None), words(*reach)
                undo(staff, decision.id)
                after = words(staff.course.assignments, None)
                assert {place for place in before if after.get(place, before[place]) != before[place]} <= set(within)
                assert within.items() <= before.items() and words(*reach).items() <= after.items()
                narrow += reach[1] is not None
    assert narrow


def test_the_undo_of_an_extension_reaches_only_those_whose_late_work_then_came_after_the_results(course):
    settings = COURSE.replace("slip_days: 2", "slip_days: 0").replace(", cutoff_days: 5", "")
    course.write({"course.yml": settings, "roster.csv": "id\ns1\ns2\ns3\n"})
    with open_gradebook(course / "grades", create=True) as gradebook:
        for student, day in (("s2", 1), ("s2", 5), ("s3", 1), ("s3", 9)):
            arrival = Arrival(submitted_at=datetime(2020, 3, day, tzinfo=UTC), by_student=True)
            number = gradebook.add(Submission("a", student, {"a.py": bytes(day)}, arrival))
            gradebook.record(number, Result("", "graded", 10, checks_hash="old", overridden_score=day), {})
        where = {"assignment": "a", "filed_under": "s1", "at": "2020-03-01T00:00:00+00:00"}
        number = gradebook.decisions.add(kinds.EXTENSION, datetime(2020, 3, 7, tzinfo=UTC), "ta", **where)
        assignments, students = reach_of_undo(StaffDecisions(open_course(course.path), gradebook, "ta"), number)
    assert ([assignment.id for assignment in assignments], students) == (["a"], ["s1", "s2"])


def take_a_step_in_groups(term, rng):
    gradebook, assignment = term.gradebook, rng.choice(term.course.assignments[:2])
    student, name, step = rng.choice(list(term.roster)), rng.choice(["Red", "Blue", "Green"]), rng.randrange(12)
    book, where = term.book(assignment), {"assignment": assignment.id, "filed_under": student}
    if step < 4:
        arrival = Arrival(submitted_at=datetime(2020, 3, 1, tzinfo=UTC) + timedelta(hours=rng.randrange(120)))
        submission = Submission(assignment.id, student, {"a.py": rng.randbytes(1)}, arrival)
        number = gradebook.add(for_group(submission, term, assignment, student, name * (step == 0)))
        gradebook.record(number, Result("", "graded", 10, checks_hash="old", overridden_score=rng.randrange(11)), {})
    elif step == 4:
        sent = {a.id: a.filed_under for a in book.stored.attempts if a.arrival.sender == student and rng.random() < 0.5}
        placing = rng.choice([kinds.Placing(f"group:{name}", sent), kinds.Placing("", sent), None])
        gradebook.decisions.add(kinds.GROUP, placing, "ta", **where)
    elif step == 5:
        gradebook.decisions.add(kinds.EXTENSION, datetime(2020, 3, rng.randrange(4, 9), tzinfo=UTC), "ta", **where)
    elif step == 6:
        store_list(term, assignment, "list.csv", {student: name}, "ta")
    else:
        take_a_step(gradebook, rng)


@pytest.mark.parametrize("seed", [0, 1])
def test_remembered_and_single_marks_are_those_of_a_fresh_reading_in_groups(course, seed):
    rows = [
        f"s{n},{'Ann Lee' if n < 3 else ''},{team}\n" for n, team in enumerate(["Red"] * 3 + ["Blue"] * 3 + [""], 1)
    ]
    settings = COURSE.replace("title: A", "title: A, groups: Team").replace("title: B", "title: B, groups: Team")
    course.write({"course.yml": settings, "roster.csv": "".join(["id,name,Team\n", *rows])})
    served, rng = open_course(course.path), random.Random(seed)
    with open_gradebook(course / "grades", create=True) as gradebook:
        gradebook.db.execute("PRAGMA synchronous = OFF")
        for _ in range(40):
            take_a_step_in_groups(Term(served, gradebook), rng)
            fresh = Term(open_course(course.path), gradebook)
            assert everything(Term(served, gradebook)) == everything(fresh)
            for assignment in fresh.course.assignments[:2]:
                for student, mark in fresh.marks(assignment).items():
                    assert Term(served, gradebook, student).mark(assignment, student) == mark
