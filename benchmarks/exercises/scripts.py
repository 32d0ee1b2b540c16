"""A program that reads its input and files, and prints or writes its answers: 12 checks, each a run of its own."""

from exercises.model import Exercise, Part, checks_of

WORK = """
    import csv
    import sys
    $top

    $tip

    $totals

    $longest

    if __name__ == "__main__":
        {"tip": tip, "totals": totals, "longest": longest}[sys.argv[1]]()
"""
READ_ROWS = "with open('in.csv') as file:\n    rows = list(csv.reader(file))\n"
WRITE_SUMS = (
    "with open('out.csv', 'w') as out:\n    for name in sorted(sums):\n        out.write(f'{name},{sums[name]}\\n')"
)
PARTS = [
    Part(
        "tip",
        "",
        right=[
            "for _ in range(int(input())):\n    print(f'{float(input()) * 1.1:.2f}')",
            "count, *bills = sys.stdin.read().split()\nfor bill in bills:\n    print('%.2f' % (float(bill) * 1.1))",
        ],
        slips=[
            "for _ in range(int(input())):\n    print(f'{float(input()) * 0.1:.2f}')",
            "for _ in range(int(input())):\n    print(f'{input() * 1.1:.2f}')",
        ],
    ),
    Part(
        "totals",
        "",
        right=[
            f"{READ_ROWS}sums = {{}}\nfor name, n in rows:\n    sums[name] = sums.get(name, 0) + int(n)\n{WRITE_SUMS}",
            "from collections import Counter\nsums = Counter()\nfor line in open('in.csv'):\n"
            f"    name, number = line.split(',')\n    sums[name] += int(number)\n{WRITE_SUMS}",
        ],
        slips=[
            f"{READ_ROWS}sums = {{name: int(number) for name, number in rows}}\n{WRITE_SUMS}",
            f"{READ_ROWS}sums = {{}}\nfor name, n in rows:\n    sums[name] = sums.get(name, '') + n\n{WRITE_SUMS}",
        ],
    ),
    Part(
        "longest",
        "",
        right=[
            "print(max(len(line.rstrip()) for line in sys.stdin))",
            "best = 0\nfor line in sys.stdin.read().splitlines():\n    best = max(best, len(line))\nprint(best)",
        ],
        slips=["print(max(len(line) for line in sys.stdin))", "print(max(sys.stdin.read().splitlines(), key=len))"],
    ),
]
HEAD = """
import random

import pytest


def numbers(seed):
    return random.Random(seed).choices(range(1, 90), k=20 * SCALE)
"""
CHECKS = [
    checks_of(
        "tip",
        r"assert script(args=['tip'], stdin='1\n20\n').stdout == '22.00\n'",
        r"""
        typed = "".join(f"{number}\n" for number in [20 * SCALE, *numbers(case)])
        assert script(args=["tip"], stdin=typed).stdout == script.reference(args=["tip"], stdin=typed).stdout
        """,
        "script",
    ),
    checks_of(
        "totals",
        r"assert script(args=['totals'], files={'in.csv': 'a,1\na,2\n'}).files.get('out.csv') == b'a,3\n'",
        r"""
        files = {"in.csv": "".join(f"shop {number % 4},{number}\n" for number in numbers(case))}
        expected = script.reference(args=["totals"], files=files).files["out.csv"]
        assert script(args=["totals"], files=files).files.get("out.csv") == expected
        """,
        "script",
    ),
    checks_of(
        "longest",
        r"assert script(args=['longest'], stdin='ab\nabc\n').stdout == '3\n'",
        r"""
        typed = "".join("x" * number + "\n" for number in numbers(case))
        assert script(args=["longest"], stdin=typed).stdout == f"{max(numbers(case))}\n"
        """,
        "script",
    ),
]
CONFTEST = """
import functools, pathlib, subprocess, sys, tempfile, types
import pytest

def run(name, args=(), stdin="", files={}):
    with tempfile.TemporaryDirectory() as folder:
        for file, text in files.items():
            pathlib.Path(folder, file).write_text(text)
        command = [sys.executable, pathlib.Path(__file__).with_name(name), *args]
        done = subprocess.run(command, input=stdin, cwd=folder, capture_output=True, text=True)
        left = {path.name: path.read_bytes() for path in pathlib.Path(folder).iterdir()}
        return types.SimpleNamespace(stdout=done.stdout, files=left)

@pytest.fixture
def script():
    own = functools.partial(run, "work.py")
    own.reference = functools.partial(run, "right_work.py")
    return own
"""


class Script(Exercise):
    def conftest(self) -> str:
        return CONFTEST


EXERCISE = Script({"work.py": WORK}, PARTS, HEAD + "".join(CHECKS), mistakes_head=None)
