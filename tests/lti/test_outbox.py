"""The policy of sending, under seeded runs of changes, teachers' entries, choices and lost requests."""

import itertools
import random

from msgspec.structs import replace

from autograder.gradebook.deliveries import BLANK, Delivery, Found, Grade
from autograder.integrations.lti import outbox
from autograder.integrations.lti.outbox import Wanted

WISHES = [
    *(Wanted(Grade(points, 10), "graded") for points in (0, 4, 7.5, 10)),
    *(Wanted(BLANK, "excused"), Wanted(None, "undecided"), Wanted(None, "unpublished")),
]


class Run:
    def __init__(self):
        self.wanted, self.delivery, self.found, self.clock = WISHES[-1], Delivery(), Found(), itertools.count(0, 1000)
        # Whether the LMS's grade is a teacher's, which staff have not chosen to replace.
        self.is_protected = False

    @property
    def state(self):
        return outbox.state_of(self.wanted, self.delivery)

    def send(self, fate="answered"):
        if (mark := outbox.target(self.wanted, self.delivery)) is None:
            return
        self.delivery = before = outbox.reconciled(self.delivery, mark, 100, self.found, now := next(self.clock))
        if before.state != "sending" or before.retry_at > now:
            return
        self.delivery = going = outbox.about_to_send(before, now, 0)
        assert going.timestamp > before.timestamp and going.comment == self.found.comment and not self.is_protected
        assert self.wanted.grade is not None or going.scaled == BLANK
        if fate != "lost":
            self.found = Found(going.scaled, going.comment)
        self.delivery = replace(going, is_accepted=fate == "answered")

    def choose(self, choice):
        self.is_protected &= not (choice == "ours" and self.delivery.found == self.found)
        self.delivery = outbox.chosen(self.delivery, choice, "Tess")


def test_no_teachers_entry_is_lost_and_every_mark_arrives_or_is_shown_to_staff():
    endings = set()
    for seed in range(1500):
        run, dice = Run(), random.Random(seed)
        for step in range(20):
            if (roll := dice.random()) < 0.25:
                run.wanted = dice.choice(WISHES)
                run.delivery = run.delivery if run.wanted.grade is None else outbox.resumed(run.delivery)
            elif roll < 0.32:
                run.found, run.is_protected = Found(Grade(step + 1, 100), dice.choice(["", f"Note {step}"])), True
            elif roll < 0.5 and (choices := outbox.CHOICES.get(run.state)):
                run.choose(dice.choice(choices))
            else:
                run.send(dice.choice(["answered", "answered", "lost", "unanswered"]))
        run.send()
        run.send()
        endings.add(state := run.state)
        assert state != "waiting", seed
        if state in ("sent", "removed"):
            assert run.found.grade.score == (run.wanted.grade.score * 10 if state == "sent" else None), seed
        # Only a teacher gives a score from 1 to 20.
        if state == "conflict":
            assert run.is_protected or run.found.comment or run.found.grade.score < 21, seed
        if state == "nothing":
            assert run.found.grade.score is None or 0 < run.found.grade.score < 21, seed
    assert endings == {"sent", "removed", "conflict", "kept", "nothing", "withdrawn", "outdated", "left"}
