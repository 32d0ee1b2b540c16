from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.integrations.lms import blackboard, brightspace, canvas, moodle
from autograder.integrations.lms.grade_table import read_maximum
from autograder.kit.errors import UserError
from autograder.people.directory import Directory
from autograder.people.roster import Student

WORD = st.text("abcdeéüñçQZÉ李", min_size=1, max_size=8)
NAME = st.builds(str.join, st.sampled_from([" ", "-", " O'"]), st.lists(WORD, min_size=1, max_size=4))
FILE = st.from_regex(r"[a-zA-Z0-9_ -]{1,14}\.(py|zip)", fullmatch=True)
NUMBER = st.integers(3000, 10**9)
TIME = st.datetimes(datetime(2001, 1, 1), datetime(2099, 1, 1)).map(lambda t: t.replace(second=0, microsecond=0))


@given(st.text("abcé李_", max_size=12), st.booleans(), NUMBER, NUMBER, FILE)
def test_a_canvas_name_gives_back_its_parts(name, late, user, file_id, file):
    parsed = canvas.parse_name(f"{name}{'_LATE' * late}_{user}_{file_id}_{file}")
    assert (parsed.person.canvas_id, parsed.is_late, parsed.file_id) == (str(user), late, file_id)
    assert parsed.own_name == file


@given(NAME, NUMBER, st.just("") | FILE)
def test_a_moodle_name_gives_back_its_parts(name, participant, file):
    parsed = moodle.parse_name(f"{name}_{participant}_assignsubmission_file_{file}")
    assert (parsed.name, parsed.participant, parsed.own_name) == (name, str(participant), file)


@given(NAME, NUMBER, TIME, st.integers(0, 2), st.just("") | FILE)
def test_a_brightspace_name_gives_back_its_parts(name, user, time, form, file):
    clock = f"{time.hour % 12 or 12}{time:%M %p}"
    date = (f"{time:%b} {time.day}, {time.year} {clock}", f"{time:%d %B %Y} {clock}", f"{time:%d %B %Y %H%M}")[form]
    parsed = brightspace.parse_name(f"{user}-77015 - {name} - {date}" + (file and f" - {file}"))
    assert (parsed.user, parsed.name, parsed.time, parsed.own_name) == (str(user), name, time, file)


@given(NAME, st.text("ab_1", min_size=1, max_size=8), TIME, FILE)
def test_a_blackboard_name_gives_back_its_parts(title, username, time, file):
    parsed = blackboard.parse_name(f"{title}_{username}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{file}")
    assert (parsed.owner, parsed.time, parsed.own_name) == (f"{title}_{username}", time, file)


@given(NAME | FILE.filter(lambda file: file.count("_") < 3))
def test_an_ordinary_name_is_no_lms_name(text):
    assert not any(lms.parse_name(text) for lms in (canvas, moodle, brightspace, blackboard))


@given(st.lists(WORD, min_size=1, max_size=4).flatmap(lambda words: st.tuples(st.just(words), st.permutations(words))))
def test_a_name_is_found_in_any_order_and_letter_case(orders):
    directory = Directory({"s1": Student("s1", " ".join(orders[0])), "s2": Student("s2", "Somebody Other")})
    assert directory.find(", ".join(orders[1]).upper()) == ["s1"]


@pytest.mark.parametrize(("text", "number"), [("10,00", 10), ("1,000.00", 1000), ("7.5", 7.5), ("0.00", None)])
def test_a_maximum_is_read_in_any_locale(text, number):
    assert read_maximum(text, "export.csv") == number


def test_a_maximum_with_two_readings_is_refused():
    with pytest.raises(UserError, match="`1,000`"):
        read_maximum("1,000", "export.csv")
