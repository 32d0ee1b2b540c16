import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.kit.files import decode_text, safe_file_name, write_whole

TEXT = st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff"))


@given(TEXT, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_is_always_read_as_it_was_written(text, encoding):
    source = f"# {text}\r\nx = 1\r\n"
    assert decode_text(source.encode(encoding)) == source.replace("\r", "")


def test_every_file_of_the_course_is_read_as_utf8(repository):
    for path in [*repository.glob("solutions/*/*.md"), *repository.glob("solutions/*/*.py")]:
        assert decode_text(path.read_bytes()) == path.read_text("utf-8"), path


@pytest.mark.parametrize("name", ["José Muñoz", "Zoë O’Neil", "Søren Åberg", "Müller"])
def test_a_name_saved_by_excel_on_windows_is_read(name):
    assert decode_text(f"id,name\n1,{name}\n".encode("cp1252")) == f"id,name\n1,{name}\n"


@given(st.text(min_size=1), st.text(min_size=1))
def test_safe_file_names_stay_apart_and_in_their_folder(first, second):
    assert (safe_file_name(first) == safe_file_name(second)) == (first == second)
    assert not {"/", "\\", "\0"} & set(safe_file_name(first)) and not safe_file_name(first).startswith(".")


@pytest.mark.parametrize("letter", ["a", "é", "字", "\U00020000"])
def test_a_long_name_can_be_written_in_any_script(letter, tmp_path):
    for length in (59, 60, 61, 300):
        write_whole(tmp_path / f"{safe_file_name(letter * length)}.html", b"")
    assert len(list(tmp_path.iterdir())) == 4
