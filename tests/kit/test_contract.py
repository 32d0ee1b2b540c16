"""What a check can count on across the line."""

import pytest

REFERENCE = """
    import collections
    import torch
    class Refusal(ValueError):
        pass
    def tally(words):
        ### BEGIN SOLUTION
        words.sort()
        return collections.Counter(words)
        ### END SOLUTION
    def draw(rng):
        ### BEGIN SOLUTION
        return rng.random(2)
        ### END SOLUTION
    def refuse():
        ### BEGIN SOLUTION
        raise Refusal("no")
        ### END SOLUTION
    class Doubler(torch.nn.Module):
        def forward(self, x):
            ### BEGIN SOLUTION
            return 2 * x
            ### END SOLUTION
"""
CHECKS = """
    import numpy as np
    import pytest
    import torch
    from autograder import assert_close
    pytestmark = pytest.mark.points(1)

    def test_arguments_are_copies(student, reference):
        words = ["b", "a", "b"]
        assert student.tally(words) == reference.tally(words) == {"a": 1, "b": 2}
        assert words == ["b", "a", "b"]

    def test_generators_advance(student, reference):
        ours, theirs = np.random.default_rng(1), np.random.default_rng(1)
        assert_close([student.draw(ours), student.draw(rng=ours)], [reference.draw(theirs), reference.draw(theirs)])
        assert ours.random() == theirs.random()

    def test_exceptions_arrive(student):
        with pytest.raises(ValueError, match="no") as caught:
            student.refuse()
        assert caught.value.from_student

    def start(size):
        return torch.ones(size, requires_grad=True)

    def gradient(module, size):
        x = start(size)
        module.Doubler()(x).sum().backward()
        return x.grad

    @pytest.mark.parametrize("size", [1, 2, 3])
    def test_probe(probe, size):
        assert_close(probe(gradient, size), [2] * size)

    @pytest.fixture(scope="module")
    def tallied(student):
        return student.tally(["a"])

    def test_wide_fixture(tallied):
        assert_close(tallied, {"a": 1})

    def test_a_bare_except_cannot_swallow_a_crash(student):
        try:
            student.tally(["a"])
        except BaseException:
            pass

    def test_vector(student, rng):
        assert_close(student.draw(rng), np.zeros(2), atol=1)
"""


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course()
    (course / "solutions/interest/mistakes.py").unlink()
    course.write({"solutions/interest/interest.py": REFERENCE, "solutions/interest/test_interest.py": CHECKS})
    course.write({f"in/{name}/interest.py": REFERENCE for name in ("a_right", "c_right")})
    course.write({"in/b_exits/interest.py": REFERENCE.replace("words.sort()", "import os; os._exit(0)")})
    course.write({"in/column/interest.py": REFERENCE.replace("random(2)", "random((2, 1))")})
    course.results = course.grade("interest", "in", "--jobs", 1)
    return course


def test_right_work_passes_every_kind_of_check_before_and_after_wrong_work(graded):
    assert graded.results["a_right"]["score"] == graded.results["c_right"]["score"] == 7


def test_a_crash_fails_the_checks_that_reach_it(graded):
    assert [check["id"] for check in graded.results["b_exits"]["checks"] if check["status"] == "crashed"] == [
        "test_arguments_are_copies",
        "test_wide_fixture",
        "test_a_bare_except_cannot_swallow_a_crash",
    ]


def test_a_column_for_a_vector_fails_and_says_why(graded):
    assert graded.results["column"]["score"] == 5
    assert "a column" in graded.read("grades/feedback/interest/column.html")


def test_a_public_seed_ignores_the_course_seed_and_a_hidden_one_does_not():
    from autograder.kit.checks.check import Check

    public, hidden = (Check("test_a", "test_a", "", is_public, 1) for is_public in (True, False))
    assert public.seed(1) == public.seed(2)
    assert len({hidden.seed(1), hidden.seed(2), public.seed(1)}) == 3


@pytest.mark.parametrize(
    ("body", "check", "lacks_return"),
    [
        ("print(xs)", "f([1]); assert capsys.readouterr().out == '[1]\\n'", False),
        ("print(xs)", "f([1]); assert '1' in capsys.readouterr().out", False),
        ("xs.append(2)", "xs = [1]; f(xs); assert xs == [1, 2]", False),
        ("return xs", "assert f([1]) == [1]", True),
        ("return xs", "assert all(f(xs) == xs for xs in ([1], [2]))", True),
    ],
)
def test_a_missing_return_is_blamed_only_if_the_check_wants_an_answer(course, body, check, lacks_return):
    (course / "solutions/interest/mistakes.py").unlink()
    course.write(
        {
            "solutions/interest/interest.py": f"def f(xs):\n    {body}\n",
            "solutions/interest/test_interest.py": f"from interest import f\ndef test_it(capsys):\n    {check}\n",
            "in/s1/interest.py": "def f(xs):\n    print('other')\n",
        }
    )
    assert course.grade("interest", "in")["s1"]["score"] == 0
    assert ("forget `return`" in course.run("show", "interest", "s1").stdout) == lacks_return


def test_files_left_by_one_check_cost_no_later_one(course):
    litter = "[open(f'f{n}', 'w').close() for n in range(501)]\n    return deposit"
    right = course.read("solutions/interest/interest.py").replace(
        "years = 1", "years = 1; __import__('time').sleep(0.03)"
    )
    course.write({"in/s1/interest.py": right.replace("return deposit", litter)})
    checks = course.grade("interest", "in")["s1"]["checks"]
    assert {check["status"] for check in checks if "doubl" in check["id"]} == {"passed"}
