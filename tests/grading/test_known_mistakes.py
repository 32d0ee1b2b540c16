"""A known mistake is run only on the checks that can reach its target, by whatever way they reach it."""

import textwrap

import pytest

REFERENCE = """
    RATE = 0.25
    TABLE = {}
    TABLE["tax"] = RATE

    def rounded(x):
        return round(x, 1)

    class Till:
        def fee(self, x):
            return x / 10

    def bill(x):
        return rounded(x * TABLE["tax"] + Till().fee(x))
"""
CHECKS = """
    import pytest

    def test_too_weak(student):
        assert student.RATE > 0 and student.rounded(1.0) == 1 and student.Till().fee(0) == 0

    @pytest.mark.parametrize("x", [13.7, 101.3])
    def test_bill({fixture}, reference, x):
        assert {call} == reference.bill(x)
"""
MISTAKES = """
    from autograder import mistake

    @mistake("RATE", hint="HINT_rate")
    def percent(): return 25

    @mistake("rounded", hint="HINT_rounded")
    def whole(x): return round(x)

    @mistake("Till.fee", hint="HINT_fee")
    def large(self, x): return x * 10
"""
SLIPS = {"rate": ("0.25", "25"), "rounded": ("round(x, 1)", "round(x)"), "fee": ("x / 10", "x * 10")}


@pytest.mark.parametrize(
    ("fixture", "call"),
    [
        ("student", "student.bill(x)"),
        ("student", "getattr(student, 'bi' + 'll')(x)"),
        ("probe", "probe(lambda work, x: work.bill(x), x)"),
    ],
)
def test_a_mistake_in_what_a_function_builds_on_is_named(course, fixture, call):
    files = {"w.py": REFERENCE, "test_w.py": CHECKS.format(fixture=fixture, call=call), "mistakes.py": MISTAKES}
    course.write({"course.yml": "title: T\nseed: 7\nassignments: [{id: w, title: W}]\n"})
    course.write({f"solutions/w/{name}": textwrap.dedent(text) for name, text in files.items()})
    course.write({f"in/{name}/w.py": textwrap.dedent(REFERENCE).replace(*slip) for name, slip in SLIPS.items()})
    course.grade("w", "in")
    for name in SLIPS:
        page = (course.path / f"grades/feedback/w/{name}.html").read_text()
        assert [other for other in SLIPS if f"HINT_{other}" in page] == [name]
