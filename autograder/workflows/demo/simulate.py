"""Writes the uploads of a simulated class: some right, some wrong, some unfinished and some messy."""

from __future__ import annotations

import ast
import random
import re
from collections.abc import Callable

from autograder.assignments.excerpt import excerpt
from autograder.grading.solution import Solution
from autograder.kit.files import zip_bytes
from autograder.languages.markers import BEGIN, find_regions, without_markers
from autograder.languages.python.written_answers import PLACEHOLDER, answer_spaces

CLASS_SIZE = 30
STUDENTS = [f"s{number:03}" for number in range(1, CLASS_SIZE + 1)]

Files = dict[str, bytes]

_COMMON = ["Because each step builds on the one before.", "I am not sure."]
_PARAGRAPHS = [
    [
        "Each step works on the result of the last, so a small change adds up.",
        "The **main reason** is that the effect multiplies, and does not just add.",
        "I tried it with larger and larger inputs, and the gap kept growing.",
        "It depends on the *scale* of the input, as the handout's example shows.",
    ],
    [
        "After $n$ steps the factor is $(1 + r)^n$, which is more than $1 + nr$.",
        "$$x_{n+1} = x_n + \\frac{r}{100} x_n$$",
        "- With a small input, little changes.\n- With a large one, the `result` is far off.",
        "",
    ],
    ["For example, 100 becomes 110 and then 121.", "So the order of the steps matters.", ""],
]


def can_simulate(solution: Solution) -> bool:
    """Return whether students hand in one Python module, which has regions to put their slips in."""
    assignment = solution.assignment
    if assignment.resit_of or not solution.runtime.is_importable:
        return False
    return assignment.has_notebook and not assignment.collect and BEGIN in solution.work.source


def simulate_uploads(solution: Solution) -> dict[str, Files]:
    """By student. Whoever is left out handed nothing in."""
    rng = random.Random(solution.id)
    file = solution.path.name
    right = without_markers(solution.work.source)
    wrong = _mistaken_sources(solution) or [right]

    def with_first_line(code: str) -> str:
        return _replace_last_task(solution.work.source, lambda indent, body: f"{indent}{code}\n{body}")

    half_done = _replace_last_task(solution.work.source, lambda indent, _: f"{indent}raise NotImplementedError")
    sources = [
        *(wrong[index % len(wrong)] for index in (0, 0, 0, 1, 1, 2, 3, 4, 5, 6)),
        half_done,
        solution.stub(),
        with_first_line("if True print('checking')"),
        with_first_line("print('checking')"),
        with_first_line("raise SystemExit"),
        right + "\nname = input('Your name: ')\n",
    ]

    def answered(source: str) -> str:
        spaces = "" if PLACEHOLDER in source else answer_spaces(solution.assignment.questions)
        return source + re.sub(PLACEHOLDER, lambda _: _answer(rng), spaces)

    uploads: list[Files] = [{file: answered(source).encode()} for source in sources]
    uploads += [
        {f"{solution.id.title()} (1).py": answered(right).replace("\n", "\r\n").encode("utf-8-sig")},
        {"homework.zip": zip_bytes({f"week/{file}": answered(right).encode(), f"__MACOSX/week/._{file}": b"\0\5"})},
        {"homework.zip": zip_bytes({file: right.encode()})[:100]},
    ]
    uploads += [{file: answered(right).encode()} for _ in range(CLASS_SIZE - 1 - len(uploads))]
    # The first three always hand in something that works in part, so that the demo can follow them.
    return dict(zip([*STUDENTS[:3], *rng.sample(STUDENTS[3:], len(uploads) - 3)], uploads))


def _answer(rng: random.Random) -> str:
    """Return words that fit any question. About a third of them are the same as somebody else's."""
    if rng.random() < 0.35:
        return f"(Simulated.) {rng.choice(_COMMON)}"
    return "(Simulated.) " + "\n\n".join(rng.choice(choices) for choices in _PARAGRAPHS).strip()


def _replace_last_task(source: str, change: Callable[[str, str], str]) -> str:
    """Return the source with the last region inside a function changed, or the last of all if there is none."""
    regions, lines = find_regions(source, ""), source.split("\n")
    region = ([region for region in regions if region.code.startswith(" ")] or regions)[-1]
    indent = lines[region.begin - 1].partition("#")[0]
    lines[region.begin - 1 : region.end] = [change(indent, region.code)]
    return without_markers("\n".join(lines))


def _mistaken_sources(solution: Solution) -> list[str]:
    """The reference with a mistake typed in place of the right function, for each mistake that can stand alone."""
    if "mistakes.py" not in solution.files:
        return []
    text, right = solution.text("mistakes.py"), without_markers(solution.work.source)
    targets = {node.name: node for node in ast.parse(right).body if isinstance(node, ast.FunctionDef)}
    sources = []
    for node in ast.parse(text).body:
        decorators = node.decorator_list if isinstance(node, ast.FunctionDef) else []
        found = re.match(r"mistake\('(\w+)'", ast.unparse(decorators[0])) if decorators else None
        if found and found[1] in targets and isinstance(node, ast.FunctionDef):
            parts = _standing_alone(excerpt(text, [node.name]), node.name, found[1], solution.id, right)
            if parts:
                lines, target = right.split("\n"), targets[found[1]]
                lines[target.lineno - 1 : target.end_lineno] = ["\n\n\n".join(parts)]
                sources.append("\n".join(lines))
    return sources


def _standing_alone(mistake: str, name: str, target: str, module: str, right: str) -> list[str]:
    parts = []
    for node in ast.parse(mistake).body:
        if isinstance(node, ast.Import) and node.names[0].name == module:
            return []
        if isinstance(node, ast.ImportFrom) and node.module in (module, "autograder", "__future__"):
            if node.module == module and (node.names[0].name == target or node.names[0].asname):
                return []
            continue
        if isinstance(node, ast.FunctionDef) and node.name == name:
            node.name, node.decorator_list = target, []
        if (part := ast.unparse(node)) not in right.split("\n"):
            parts.append(part)
    return parts
