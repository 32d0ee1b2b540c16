"""Times the similarity report on a simulated class, and shows where the planted copies rank."""

import random
import re
import sys
import time

from autograder.languages.runtime import runtime_for
from autograder.reports.similarity import compare
from autograder.reports.similarity_report import similarity_report

FUNCTIONS, STEPS, RING = 6, 10, 40
HEADER = 'def part_{}(v0, v1, v2):\n    """Return what the handout asks for."""\n    v0 = np.asarray(v0, dtype=float)\n'
STARTER = "import numpy as np\n\n" + "\n".join(
    HEADER.format(number) + "    raise NotImplementedError\n" for number in range(FUNCTIONS)
)
FORMS = ["{} + {}", "{} * {}", "{} @ {}.T", "({} - {})", "{} / len({})", "np.exp({})", "np.log({})", "{}.sum(axis=1)"]
FORMS += ["np.maximum({}, {})", "np.sqrt({})", "{}[:, None]", "np.where({} > 0, {}, 0)", "{}.mean()", "abs({})"]

Program = list[list[str]]


def expression(rng: random.Random, step: int, depth: int = 2) -> str:
    if depth == 0 or (depth == 1 and rng.random() < 0.4):
        return f"v{rng.randrange(step + 3)}"
    return rng.choice(FORMS).format(expression(rng, step, depth - 1), expression(rng, step, depth - 1))


def statement(rng: random.Random, step: int) -> str:
    return f"v{step + 3} = {expression(rng, step)}"


def honest(rng: random.Random) -> Program:
    """Four steps in five are written in one of four usual ways, the first of them by half of the class."""

    def write(function: int, step: int) -> str:
        way = rng.choices(range(5), [50, 15, 10, 5, 20])[0]
        return statement(rng if way == 4 else random.Random(f"{function} {step} {way}"), step)

    return [[write(function, step) for step in range(STEPS)] for function in range(FUNCTIONS)]


def rewritten(rng: random.Random, program: Program, share: float) -> Program:
    return [[statement(rng, n) if rng.random() < share else old for n, old in enumerate(body)] for body in program]


def typed(rng: random.Random, program: Program) -> str:
    """With names, comments and an order of functions of its own."""
    functions = [
        HEADER.format(number)
        + "".join(f"    {line}{'  # check this' * (rng.random() < 0.2)}\n" for line in body)
        + f"    return v{STEPS + 2}\n"
        for number, body in enumerate(program)
    ]
    rng.shuffle(functions)
    names = rng.sample([first + second for first in "bcghjkqwxyz" for second in "aeiou"], STEPS + 3)
    return "import numpy as np\n\n" + re.sub(r"\bv(\d+)", lambda found: names[int(found[1])], "\n".join(functions))


def main(size: int = 1000) -> None:
    rng = random.Random(0)
    disguises = {
        "renamed and reordered": lambda program: typed(rng, program),
        "with a syntax error": lambda program: typed(rng, program).replace(")\n", "\n", 3),
        "padded to 1 MB": lambda program: typed(rng, program) + "unused = [1, 2, 3]\n" * 55_000,
        "a fifth of the lines rewritten": lambda program: typed(rng, rewritten(rng, program, 0.2)),
        "half of the functions copied": lambda program: typed(rng, program[:3] + honest(rng)[3:]),
    }
    planted = {}
    for label, disguise in disguises.items():
        original = honest(rng)
        planted[label] = [typed(rng, original), disguise(original)]
    for label, share in [("renamed copies", 0), ("slightly edited copies", 0.05)]:
        original = honest(rng)
        planted[f"a ring of {RING} {label}"] = [typed(rng, rewritten(rng, original, share)) for _ in range(RING)]
    sources = {f"{label} {n}": source for label, group in planted.items() for n, source in enumerate(group)}
    sources |= {f"honest {n}": typed(rng, honest(rng)) for n in range(size - len(sources))}

    started = time.perf_counter()
    listings = {student: {"work.py": text} for student, text in sources.items()}
    page = similarity_report("Benchmark", "Simulated class", listings, [("work.py", STARTER)], {})
    print(f"{len(sources)} simulated submissions in {time.perf_counter() - started:.1f} s, {len(page):,} bytes of HTML")

    ranked = list(enumerate(compare(sources, STARTER, runtime_for("a.py")).matches, 1))
    for label, group in planted.items():
        members = {f"{label} {n}" for n in range(len(group))}
        found = [
            f"rank {rank}, score {int(100 * match.score)}, {len(members.intersection(match.students))} of {len(group)}"
            for rank, match in ranked
            if len(members.intersection(match.students)) > 1
        ]
        print(f"{label}: {'; '.join(found) or 'not found'}")
    accused = {student for _, match in ranked for student in match.students if student.startswith("honest")}
    print(f"honest students listed: {len(accused)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
