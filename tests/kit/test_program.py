"""The protocol's messages, and a program that answers them."""

import json
import types

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.kit.causes import Cause
from autograder.kit.programs.limits import Budget, Limits
from autograder.kit.programs.program import Program
from autograder.kit.programs.spawner import Spawner
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol import messages, wire
from autograder.kit.protocol.messages import Call, Get, Missing, Raised, Returned, Set, Unsendable
from autograder.kit.results import Location
from autograder.kit.work import RunConfig, Work

WHERE = st.none() | st.builds(Location, st.text(), st.integers(0, 10**6))
MESSAGES = st.one_of(
    st.builds(Call, st.text(), st.binary(), st.integers(0, 2**32)),
    st.builds(Returned, WHERE, st.binary(), st.binary()),
    st.builds(Raised, WHERE, st.binary(), st.text(), st.text()),
    st.builds(messages.Load, st.lists(st.integers(-99, 99)).map(tuple), st.none() | st.integers(0, 99)),
    st.builds(messages.LoadStep, st.integers(-99, 99), st.booleans(), WHERE),
)
EVERY_TYPE = (*messages.REQUESTS, *messages.ANSWERS, *messages.LOADING)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["file", "line"]), inner),
    max_leaves=4,
)

MAIN = """from tools import helper
import broken
rate = 2
def scaled(x): return rate * x
def fails(): return helper.divide(0)
def hangs(): helper.spin()
def draws(rng): return rng.random()
def zeros(n): return bytes(n)
def elsewhere(): exec(compile("\\n" * 99 + "1 / 0", __file__, "exec"))
"""
HELPER = b"def divide(x):\n    return 1 / x\ndef spin():\n    while True: pass\n"


@given(MESSAGES)
def test_a_message_comes_back_the_same(message):
    assert messages.decode(messages.encode(message), EVERY_TYPE) == message


@given(MESSAGES, st.data())
def test_a_header_with_any_field_changed_is_refused_or_well_typed(message, data):
    content = messages.encode(message)
    end = 4 + wire.LENGTH.unpack_from(content)[0]
    header = json.loads(content[4:end])
    header[data.draw(st.sampled_from(list(header)))] = data.draw(JSON)
    text = json.dumps(header).encode()
    try:
        read = messages.decode(wire.LENGTH.pack(len(text)) + text + content[end:], (type(message),))
    except wire.Malformed:
        return
    for name, value in vars(read).items():
        optional = {"where": Location, "seed": int, "essentials_from": int}
        assert type(value) in ((optional[name], type(None)) if name in optional else (type(getattr(message, name)),))


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff" * 64,
        wire.LENGTH.pack(500_000) + b"[" * 500_000,
        messages.encode(Call("f", b"")),
        messages.encode(Returned(None, b"", b"x"))[:-1],
        messages.encode(Returned(None, b"", b"x")) + b"x",
    ],
    ids=["empty", "noise", "deep", "a request", "short", "long"],
)
def test_what_is_no_answer_is_refused(content):
    with pytest.raises(wire.Malformed):
        messages.decode(content, messages.ANSWERS)


@pytest.fixture(scope="module")
def started():
    work = Work.of("work", MAIN, {"tools/helper.py": HELPER, "broken.py": b"\n\ndef f(:\n"})
    with Program(Spawner(), work, RunConfig(Limits(seconds=0.3)), Budget(memory_mb=160)) as program:
        yield program


@pytest.fixture
def program(started):
    started.begin_check(0)
    return started


def call(name, *args):
    return Call(name, wire.encode((args, {})))


def test_a_variable_is_read_and_set(program):
    assert program.ask(Get("rate")).value == 2
    program.ask(Set("rate", wire.encode(5)))
    assert program.ask(call("scaled", 3)).value == 15
    assert isinstance(program.ask(Get("rates")), Missing)


def test_a_variable_that_is_set_only_in_indented_code_is_pointed_out():
    work = Work.of("lab", "if __name__ == '__main__':\n    total = 3\n")
    with Program(Spawner(), work, RunConfig()) as program:
        program.begin_check(0)
        assert "`total` is set only in indented code" in program.ask(Get("total")).suggestion
        assert program.ask(Get("other")).suggestion == program.ask(call("total")).suggestion == ""


def test_an_error_is_located_in_whichever_file_it_is(program):
    reply = program.ask(call("fails"))
    assert (reply.error, reply.where) == ("ZeroDivisionError", Location("tools/helper.py", 2))
    (note,) = program.notes
    assert (note.cause.facts["error"], note.where) == ("SyntaxError", Location("broken.py", 3))


def test_a_line_that_the_file_lacks_is_no_location(program):
    assert program.ask(call("elsewhere")).where is None


def test_a_generator_advances_on_this_side(program):
    ours, twin = np.random.default_rng(1), np.random.default_rng(1)
    assert [program.ask(call("draws", ours), [ours]).value, ours.random()] == [twin.random(), twin.random()]


def test_a_budget_refuses_an_answer_too_large_to_hold(program):
    assert isinstance(program.ask(call("zeros", 9 * 2**20)), Returned)
    reply = program.ask(call("zeros", 11 * 2**20))
    assert (type(reply), reply.reason) == (Unsendable, "too_large")


def test_a_hang_is_located_and_the_next_question_is_answered(program):
    with pytest.raises(Stopped) as caught:
        program.ask(call("hangs"))
    assert (caught.value.status, caught.value.where) == ("timeout", Location("tools/helper.py", 4))
    assert program.ask(call("scaled", 3)).value == 6


def test_a_deadline_leaves_time_for_the_checks_to_come(monkeypatch):
    monkeypatch.setattr("autograder.kit.programs.limits.time", types.SimpleNamespace(monotonic=lambda: 100))
    assert [Budget(deadline=130).seconds(Limits(8), to_come) for to_come in (0, 4, 19)] == [8, 6, 0.5]


def test_a_cause_is_worded_with_the_one_behind_it():
    first, second = Cause("unloadable"), Cause("cpu_limit", {"seconds": 2.0})
    stored = json.loads(json.dumps(vars(first.because(second))))
    assert str(Cause(**stored)) == f"{first} {second}"
