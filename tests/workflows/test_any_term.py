"""A state machine over a whole term: whatever staff and students do, in whatever order, some things must hold."""

import contextlib
import copy
import csv
import io
import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from autograder.gradebook.access import Access
from autograder.kit.errors import UserError
from autograder.kit.results import format_points
from autograder.marks.term import Term
from autograder.reports.feedback import feedback_page, feedback_path
from autograder.workflows import groups, links, ownership
from autograder.workflows.courses import open_course
from autograder.workflows.exports import export
from autograder.workflows.marking import GivenMark, give_marks
from autograder.workflows.undo import record, undo

from ..simulated_term import EARLY, HALF, LATE, NAMES, ON_TIME, PDF, PENALTY, RIGHT, TOO_LATE, SimulatedTerm

people = st.sampled_from(list(NAMES))
labels = st.sampled_from(["homework", "quill"])
teams = st.sampled_from(["Red", "Blue", ""])
works = st.sampled_from([RIGHT, HALF, "stub", PDF, {"work.zip": b"PK\x03\x04"}])
times = st.sampled_from([ON_TIME, LATE, None, EARLY, TOO_LATE])
decisions = st.sampled_from(["extend", "override", "excuse", "mark", "choose", "time"])
uploads = st.tuples(st.just("upload"), people, st.sampled_from(["id", "email", "name", "moodle"]), works, times)
# Each is about one student, so two of them for different students are independent.
own_steps = uploads | st.tuples(st.just("decide"), people, decisions) | st.tuples(st.just("change_id"), people)


class Driver(SimulatedTerm):
    """Takes steps that are plain data. A step that the product refuses changes nothing."""

    def take(self, step):
        with contextlib.suppress(UserError):
            getattr(self, step[0])(*step[1:])

    def upload(self, person, called, work, at):
        moodle = f"{NAMES[person]}_{len(NAMES[person])}{ord(person[0])}_assignsubmission_file"
        names = {"id": self.ids[person], "email": f"{person}@example.org", "name": NAMES[person], "moodle": moodle}
        self.grade(
            {names.get(called, called): self.stub if work == "stub" else work}, None if called == "moodle" else at
        )

    def decide(self, whom, what):
        with self.staff() as (staff, a):
            student = staff.student(self.ids.get(whom, whom))
            {
                "extend": lambda: staff.extend(a, student, "5", "ill"),
                "override": lambda: staff.override(a, student, 3, "copied"),
                "excuse": lambda: staff.excuse(a, student, True, "ill"),
                "mark": lambda: give_marks(staff, a, [GivenMark(student, "style", 1, "")]),
                "choose": lambda: staff.choose_attempt(a, student, 1, "asked"),
                "time": lambda: staff.set_time(a, student, "2020-03-03 12:00"),
            }[what]()

    def change_id(self, person):
        self.ids[person] += "0"
        self.write_settings()

    def match(self, label, person):
        self.do(lambda staff, _: ownership.match(staff, label, self.ids[person]))

    def unmatch(self, label):
        self.do(lambda staff, _: ownership.unmatch(staff, label))

    def dismiss(self, label):
        self.do(lambda staff, a: ownership.dismiss(staff, a.id, label, ""))

    def rename(self):
        self.do(lambda staff, a: ownership.rename(staff, "interest", a))

    def list_in(self, person, team):
        self.teams[person] = team
        self.write_settings()

    def move(self, person, team, with_uploads):
        self.do(lambda staff, a: groups.move(staff, a, self.ids[person], team, with_uploads))

    def follow_list(self, with_uploads):
        self.do(lambda staff, a: groups.follow_list(staff, a, with_uploads))

    def decide_for_group(self, person, what):
        with self.staff() as (staff, a):
            if what == "excuse":
                staff.excuse(a, self.ids[person], True, "ill", whole_group=True)
            else:
                staff.override(a, self.ids[person], 4, "copied", whole_group=True)

    def undo_last(self):
        self.do(lambda staff, _: undo(staff, record(staff.term)[-1].id))

    def work(self):
        """Each student's uploads, the one that counts and what it earned."""
        with self.staff(write=False) as (staff, a):
            attempts = staff.term.book(a).attempts
            return {
                student: ([attempt.id for attempt in attempts[student]], mark.attempt.id, mark.earned, mark.penalty)
                for student, mark in staff.term.marks(a).items()
                if mark.attempt
            }

    def outcome(self):
        """Each owner's mark and final grade. A student goes by their name, since ids change."""
        finals, persons = self.finals(), {student: person for person, student in self.ids.items()}
        return {
            persons.get(student, student): (mark.state, mark.score, mark.max_score, mark.attempts, finals.get(student))
            for student, mark in self.marks().items()
        }

    def after(self, *steps):
        """Return the outcome of these steps, taken in a copy of the course."""
        with tempfile.TemporaryDirectory() as folder:
            other = copy.copy(self)
            other.path, other.ids = Path(shutil.copytree(self.path, folder, dirs_exist_ok=True)), dict(self.ids)
            for step in steps:
                other.take(step)
            return other.outcome()


class AnyTerm(RuleBasedStateMachine):
    workers = None

    @initialize(
        late=st.sampled_from([PENALTY, ""]), rule=st.sampled_from(["latest", "first", "best"]), style=st.booleans()
    )
    def start(self, late, rule, style):
        self.term = term = Driver(Path(tempfile.mkdtemp()), self.workers, f"{late}attempts: {rule}\n", style)
        term.stub = term.release()
        self.backup, self.revoked = None, []
        # Somebody has been graded, so that the maximum is known whatever comes first.
        with (term.path / "roster.csv").open("a") as roster:
            roster.write("s9,Di Early,di@example.org\n")
        term.grade({"s9": RIGHT}, EARLY)
        term.write_settings()

    def teardown(self):
        if hasattr(self, "term"):
            shutil.rmtree(self.term.path)

    @rule(
        step=uploads
        | st.tuples(st.just("upload"), people, labels, works, times)
        | st.tuples(st.just("decide"), people | labels, decisions)
        | st.tuples(st.just("match"), labels, people)
        | st.tuples(st.sampled_from(["unmatch", "dismiss"]), labels)
        | st.tuples(st.sampled_from(["regrade", "rename"]))
    )
    def repeating_a_command_changes_nothing(self, step):
        self.term.take(step)
        assert self.term.outcome() == self.term.after(step)

    @rule(one=own_steps, other=own_steps)
    def independent_steps_give_the_same_marks_in_any_order(self, one, other):
        self.term.take(("regrade",))
        if one[1] != other[1] and any(mark.max_score for mark in self.term.marks().values()):
            assert self.term.after(one, other) == self.term.after(other, one)
        self.term.take(one)

    @rule(
        label=labels,
        person=people,
        work=works,
        at=times,
        decision=st.sampled_from(["override", "mark", "extend", "time"]),
    )
    def deciding_before_or_after_a_match_is_the_same(self, label, person, work, at, decision):
        self.term.take(("upload", person, label, work, at))
        marks, match = self.term.marks(), ("match", label, person)
        if label in marks and not marks[self.term.ids[person]].attempt:
            assert self.term.after(("decide", label, decision), match) == self.term.after(
                match, ("decide", person, decision)
            )

    @rule(
        edit=st.sampled_from([("such as 0.05", "like 0.05"), ("def balance(", "import math\ndef balance(")]),
        again=st.booleans(),
    )
    def an_edit_that_changes_no_check_changes_no_mark(self, edit, again):
        self.term.take(("regrade",))
        before = self.term.outcome()
        self.term.edit("", *edit)
        if again:
            self.term.release()
        assert self.term.outcome() == before
        self.term.take(("regrade",))
        assert self.term.outcome() == before

    @rule()
    def changed_checks_are_announced(self):
        self.term.take(("regrade",))
        self.term.edit("test_", "points(3)", "points(13)")
        assert "checks_changed" in self.term.notices() or not self.term.scores()

    @rule(person=people)
    def a_new_id_changes_no_mark(self, person):
        before = self.term.outcome()
        self.term.change_id(person)
        assert self.term.outcome() == before

    @precondition(lambda self: self.term.id == "interest")
    @rule()
    def a_renamed_assignment_keeps_its_marks(self):
        self.term.take(("regrade",))
        before = self.term.outcome()
        self.term.change_assignment_id("week1")
        assert self.term.after(("rename",), ("regrade",)) == before

    @rule(person=people)
    def back_up_and_revoke_a_link(self, person):
        student = self.term.ids[person]
        rows = self.term.do(lambda staff, _: links.issue_links(staff, [student], False, "https://example.org"))
        self.backup = self.term.back_up()
        self.term.do(lambda staff, _: links.revoke_link(staff, student, False))
        self.revoked.append(rows[1][-1].partition("#")[2])

    @precondition(lambda self: self.backup)
    @rule()
    def a_restore_revives_no_link(self):
        self.term.restore(self.backup)
        assert not any(self.term.do(lambda staff, _: [Access(staff.gradebook.db).by_link(t) for t in self.revoked]))

    @invariant()
    def equal_work_has_equal_scores_out_of_one_maximum(self):
        marks = [mark for mark in self.term.marks().values() if mark.score is not None]
        assert len({mark.max_score for mark in marks}) <= 1
        graded = {(mark.attempt.hash, mark.attempt.score) for mark in marks if mark.attempt}
        assert len(graded) == len(dict(graded))

    @invariant()
    def no_final_zero_could_be_raised_by_work_that_we_hold(self):
        outcome = self.term.outcome()
        for person in (person for person in NAMES if outcome[person][-1] == "0.0"):
            for step in [
                ("rename",),
                *(("match", label, person) for label in outcome if label not in NAMES and label != "s9"),
            ]:
                assert self.term.after(step, ("regrade",))[person][-1] in ("0.0", "")

    @invariant()
    def every_export_and_page_agrees(self):
        with self.term.staff(write=False) as (staff, a):
            term, marks = staff.term, staff.term.marks(a)
            table = {
                row["student"]: row[a.id] for row in csv.DictReader(io.StringIO(export(term, [a], "csv")[0].decode()))
            }
            results = json.loads(export(term, [a], "json")[0])["assignments"][0]["results"]
            assert {result["student"]: result.get("mark", result)["score"] for result in results} == {
                student: mark.score for student, mark in marks.items()
            }
            for student, mark in marks.items():
                assert table[student] == ("excused" if mark.state == "excused" else format_points(mark.score, 6))
                assert Term(staff.folder, staff.gradebook, only=student).mark(a, student) == mark
                score = f'<div class="score">{format_points(mark.score)} <span>/ {format_points(mark.max_score)}</span>'
                if mark.score is not None:
                    assert score in feedback_page(term, a, mark).decode()
                    if (path := feedback_path(term.course, a, student)).exists():
                        assert score in path.read_text()


class AnyTermInGroups(RuleBasedStateMachine):
    teardown = AnyTerm.teardown
    every_export_and_page_agrees = AnyTerm.every_export_and_page_agrees

    @initialize(rule=st.sampled_from(["latest", "first", "best"]), style=st.booleans(), third=teams)
    def start(self, rule, style, third):
        self.term = term = Driver(Path(tempfile.mkdtemp()), AnyTerm.workers, f"{PENALTY}attempts: {rule}\n", style)
        term.stub, term.teams = term.release(), {"ada": "Red", "bo": "Red", "cy": third}
        term.write_settings()
        self.served = open_course(term.path)
        term.grade({"s1": HALF}, EARLY)

    @rule(
        step=uploads
        | st.tuples(st.just("upload"), people, st.sampled_from(["Red", "Blue", "homework"]), works, times)
        | st.tuples(st.just("decide"), people, decisions)
        | st.tuples(st.just("decide_for_group"), people, st.sampled_from(["excuse", "override"]))
        | st.tuples(st.just("match"), st.sampled_from(["homework", "group:Red"]), people)
        | st.tuples(st.just("move"), people, teams, st.booleans())
        | st.tuples(st.just("follow_list"), st.booleans())
    )
    def repeating_a_command_changes_nothing(self, step):
        self.term.take(step)
        assert self.term.outcome() == self.term.after(step)

    @rule(person=people, team=teams, new_id=st.booleans())
    def an_edit_of_the_roster_moves_no_work(self, person, team, new_id):
        before = {self.person(student): work for student, work in self.term.work().items()}
        self.term.list_in(person, team)
        if new_id:
            self.term.change_id(person)
        self.served = open_course(self.term.path)
        assert {self.person(student): work for student, work in self.term.work().items()} == before

    @rule(person=people, team=teams, with_uploads=st.booleans())
    def a_move_can_be_undone(self, person, team, with_uploads):
        move = ("move", person, team, with_uploads)
        if self.term.after(move) != (before := self.term.outcome()):
            self.term.take(move)
            self.term.undo_last()
            assert self.term.outcome() == before

    def person(self, student):
        return next((person for person, own in self.term.ids.items() if own == student), student)

    @invariant()
    def members_share_their_work_and_none_is_lost(self):
        with self.term.staff(write=False) as (staff, a):
            book = staff.term.book(a)
            for members in book.groups.members.values():
                assert len({tuple(attempt.id for attempt in book.attempts.get(s, ())) for s in members}) <= 1
                assert len({staff.term.mark(a, s).attempt for s in members if s not in book.overrides}) <= 1
            held = {attempt.id for attempts in book.attempts.values() for attempt in attempts}
            assert held == {attempt.id for attempt in book.stored.attempts} - book.dismissed
            assert Term(self.served, staff.gradebook).marks(a) == staff.term.marks(a)


@pytest.mark.parametrize(("terms", "steps"), [(1, 10), pytest.param(10, 15, marks=pytest.mark.slow)])
def test_any_term_in_groups(workers, terms, steps):
    AnyTerm.workers = workers
    limits = settings(max_examples=terms, stateful_step_count=steps, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(AnyTermInGroups, settings=limits)


@pytest.mark.parametrize(("terms", "steps"), [(5, 10), pytest.param(25, 20, marks=pytest.mark.slow)])
def test_any_term(workers, terms, steps):
    AnyTerm.workers = workers
    limits = settings(max_examples=terms, stateful_step_count=steps, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(AnyTerm, settings=limits)
