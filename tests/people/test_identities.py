import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.people.identities import Identities
from autograder.people.names import is_personal
from autograder.people.owners import Owner, People
from autograder.people.roster import Student

ADA, BO = Student("1", "Ada Quill", "ada@example.org"), Student("2", "Bo Reed", "bo@example.org", ("breed",))


def after(*rosters, labels=()):
    history = []
    for roster in rosters:
        identities = Identities({student.id: student for student in roster}, history, labels)
        history = [*history, *identities.unrecorded]
    return identities


@pytest.mark.parametrize(
    ("row", "key"),
    [
        (Student("9", "B. Reed", "BO@example.org"), "2"),
        (Student("9", "Bo Reed", "", ("breed",)), "2"),
        (Student("9", "Bo Reed", "", ("2",)), "2"),
        (Student("2", "Bo Vale", "vale@example.org"), "2"),
        (Student("9", "Bo Reed"), "9"),
    ],
)
def test_a_changed_row_is_joined_by_an_id_or_address_and_never_by_its_name(row, key):
    assert after([ADA, BO], [ADA, row]).keys == {"1": "1", row.id: key}


def test_an_address_that_several_share_joins_nobody():
    old, new = ([Student(f"{start}{n}", "", "office@example.org") for n in (1, 2)] for start in "ab")
    assert after(old, new).keys == {"b1": "b1", "b2": "b2"}


def test_a_new_student_does_not_get_a_label_that_is_matched_to_another():
    people = People(after([ADA], [ADA, BO], labels={"2"}), {"": {"2": "1"}})
    assert [people.owner("a", name) for name in ("2", people.identities.key_of("2"))] == [Owner("1"), Owner("2")]


@given(st.lists(st.permutations("abcdef"), min_size=1, max_size=4))
def test_work_follows_its_owner_however_the_ids_are_dealt_out(deals):
    rosters = [[Student(deal[n], f"Name{n}", f"{n}@example.org") for n in range(4)] for deal in deals]
    people = People(after(*rosters), {})
    assert [people.owner("a", key).id for key in deals[0][:4]] == list(deals[-1][:4])


@pytest.mark.parametrize("label", ["annie", "asmith", "Smith (1)", "annsmith2", "2200481", "a@example.org"])
def test_a_label_that_names_the_student_is_personal(label):
    assert is_personal(label, "Ann Smith")


@pytest.mark.parametrize("label", ["homework", "week 3", "final version", "hw2027", "planning", "New folder"])
def test_a_label_that_could_be_anyone_is_not(label):
    assert not is_personal(label, "Ann Al Homer")
