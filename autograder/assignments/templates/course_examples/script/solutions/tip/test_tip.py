import pytest


@pytest.mark.public
@pytest.mark.points(1)
def test_tip(script):
    """A bill of 20 comes to 22."""
    done = script(stdin="20\n")
    assert done.stdout == "Bill? 22.00\n"


@pytest.mark.public
@pytest.mark.points(1)
def test_two_bills(script):
    """A file with bills of 20 and 7.50 gives 22.00 and 8.25."""
    done = script(args=["bills.csv"], files={"bills.csv": "20\n7.50\n"})
    assert done.files.get("out.csv") == b"22.00\n8.25\n"


# Hidden, since it is not marked public. `rng` gives the whole class the same numbers.
@pytest.mark.points(4)
def test_other_bills(script, rng):
    """The total is right for a bill with cents."""
    typed = f"{rng.integers(5, 99)}.{rng.integers(1, 9)}0\n"
    assert script(stdin=typed).stdout == script.reference(stdin=typed).stdout


@pytest.mark.points(4)
def test_report(script, rng):
    """The report is right for any bills."""
    files = {"in.csv": "\n".join(map(str, rng.integers(1, 99, 5)))}
    done = script(args=["in.csv"], files=files)
    assert done.exit_code == 0
    assert done.files.get("out.csv") == script.reference(args=["in.csv"], files=files).files["out.csv"]
