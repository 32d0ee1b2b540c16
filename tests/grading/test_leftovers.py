"""What the checks or the reference keep from one piece of work never reaches the next. One worker grades in order."""

import textwrap

import pytest

REFERENCE = """
import itertools

NOTHING = object()
IDS = itertools.count(1)

class Ticket:
    sold = 0

    def __init__(self):
        Ticket.sold += 1
        self.number, self.id = Ticket.sold, next(IDS)

def double(x):
    return 2 * x

def is_given(x=NOTHING):
    return x is not NOTHING
"""
WRONG = "def double(x): return 2 * x if x == 4 else 0"
DRAW = "import numpy as np\nRNG = np.random.default_rng(0)\ndef draw(): return {84: 1}.get(int(RNG.integers(1, 99)), 4)"
LOOP = "def test_it(student):\n    for x, y in CASES:\n        assert student.double(x) == y"
CHECKS = {
    "a zip": f"CASES = zip([1, 2], [2, 4])\n{LOOP}",
    "a generator": f"CASES = ((x, 2 * x) for x in (0, 1, 2))\nnext(CASES)\n{LOOP}",
    "a generator that calls the work": """
        from w import double
        ANSWERS = (double(x) for x in (1, 2))
        def test_it():
            assert all(answer for answer in ANSWERS)
    """,
    "a cache of the work's answer": """
        import functools
        from w import double
        @functools.cache
        def trained(): return double(1)
        def test_it():
            assert trained() == 2
    """,
    "a list": """
        SEEN = []
        def test_it(student):
            SEEN.append(student.double(1))
            assert SEEN == [2]
    """,
    "a list of the work's objects": """
        TICKETS = []
        def test_it(student):
            TICKETS.append(student.Ticket())
            assert student.double(len(TICKETS)) == 2 * TICKETS[0].number
    """,
    "a variable that is set once": """
        answer = None
        def test_it(student):
            global answer
            answer = answer or student.double(1)
            assert answer == 2
    """,
    "a parameter": """
        @pytest.mark.parametrize("case", [{"x": 1, "y": 2}])
        def test_it(student, case):
            assert case.pop("y") == student.double(**case)
    """,
    "random numbers": f"{DRAW}\ndef test_it(student):\n    assert student.double(draw())",
    "those of a given file": "from w import double\nimport helper\ndef test_it():\n    assert double(helper.draw())",
    "the reference's counters": """
        def test_it(student, reference):
            theirs, ours = student.Ticket(), reference.Ticket()
            assert (theirs.number, theirs.id) == (ours.number, ours.id) and not reference.is_given()
            assert student.double(1) == 2
    """,
}


def scores(course):
    results = course.grade("w", "in", "--jobs", 1)
    return [results[name]["score"] for name in sorted(results)]


@pytest.mark.slow
@pytest.mark.parametrize("kept", CHECKS)
def test_each_work_starts_afresh(course, kept):
    course.write({"course.yml": "title: T\nseed: 7\nassignments: [{id: w, title: W, given: [helper.py]}]\n"})
    files = {"w.py": REFERENCE, "helper.py": DRAW, "test_w.py": f"import pytest\n{textwrap.dedent(CHECKS[kept])}\n"}
    course.write({f"solutions/w/{name}": text for name, text in files.items()})
    course.write({f"in/s{n}/w.py": f"{REFERENCE}{added}\n# {n}\n" for n, added in enumerate(["", WRONG, "", WRONG])})
    assert scores(course) == [1, 0, 1, 0]


@pytest.mark.slow
@pytest.mark.needs_r
def test_a_reference_in_r_forgets_too(course):
    code = "sold <- 0\nsell <- function() {\n  sold <<- sold + 1\n  sold\n}\n"
    checks = "def test_it(student, reference):\n    assert student.sell() == reference.sell() == 1\n"
    course.write({"course.yml": "title: T\nseed: 7\nassignments: [{id: w, title: W}]\n"})
    course.write({"solutions/w/w.R": code, "solutions/w/test_w.py": checks})
    course.write({f"in/s{n}/w.R": f"{code}# {n}\n" for n in range(3)})
    assert scores(course) == [1, 1, 1]
