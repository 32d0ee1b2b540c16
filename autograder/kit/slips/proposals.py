"""Goes through the table for work in Python, and says which slips could explain a failed check, likeliest first."""

from __future__ import annotations

import ast
import functools
import itertools
import operator
import pickle
from collections import Counter
from collections.abc import Iterable, Iterator

from autograder.kit.checks.call_graph import Part, graph_of
from autograder.kit.protocol import messages, wire
from autograder.kit.results import Location
from autograder.kit.slips.certain import CERTAIN, LAST_RESORT
from autograder.kit.slips.code import Change, Code, are_twins, body_of, masked, tokens
from autograder.kit.slips.rows import GUESS, Certain, Tried
from autograder.kit.slips.slip import Edit, Slip, Symptom
from autograder.kit.slips.tried import TRIED
from autograder.kit.untrusted.redefine import redefine
from autograder.kit.work import Work, module_name

# Work past these sizes gets only the hints that need no trial.
_MOST_DEFINITIONS, _MOST_NODES, _MOST_CHARACTERS = 6, 600, 10_000
_MOST_OF_A_FINDER = 200
_rank = operator.itemgetter(0)


def propose(work: Work, symptom: Symptom, reference: Work | None = None) -> Iterator[Slip]:
    """Yield the slips to consider. The reference only helps to order them: no edit holds any of its text."""
    yield from _certain(CERTAIN, work, symptom)
    models = _definitions(tuple(reference.listing.items())) if reference else {}
    ranked = []
    for part, code, idle in itertools.islice(_suspects(work, symptom, models), _MOST_DEFINITIONS):
        ranking = _Ranking(part, code, symptom, models)
        for row in TRIED:
            if row.is_for(symptom):
                changes = (c for find in row.finders for c in itertools.islice(find(code), _MOST_OF_A_FINDER))
                changes = (change for change in changes if not idle or code.line_at(change[0].start) not in idle)
                own = sorted(((ranking.of(row, change), change) for change in _in_turns(changes)), key=_rank)
                ranked += [(rank + row.step * n, row, part, code, change) for n, (rank, change) in enumerate(own)]
    seen = set()
    for _, row, part, code, change in sorted(ranked, key=_rank):
        if (source := code.changed(change)) != code.text and source not in seen:
            seen.add(source)
            where = Location(part.file, code.line_at(change[0].start))
            yield Slip(row.hint, where, _edit(work, part, code, source, is_guess=row.rank >= GUESS))
    yield from _certain(LAST_RESORT, work, symptom)


def _in_turns(changes: Iterable[Change]) -> Iterator[Change]:
    """Yield the first change at each place, then the second at each, and so on."""
    places: dict[tuple[int, int], list[Change]] = {}
    for change in changes:
        places.setdefault(change[0][:2], []).append(change)
    return (change for turn in itertools.zip_longest(*places.values()) for change in turn if change)


def _certain(rows: list[Certain], work: Work, symptom: Symptom) -> Iterator[Slip]:
    if symptom.error and (where := symptom.where):
        line = masked(work.line_at(where)[:300])
        yield from (Slip(row.hint, where) for row in rows if row.fits(symptom.error, line))


def _suspects(work: Work, symptom: Symptom, models: dict[str, str]) -> Iterator[tuple[Part, Code, set[int]]]:
    """Yield the functions and classes that the check reaches, but for those that are known to be right.

    A class comes with the lines in the bodies of those plain methods that the check cannot reach.
    """
    graph = graph_of(work.listing)
    top = {(p.file, p.name): p for names in graph.modules.values() for p in names.values() if p and not p.origin}
    functions = [part.node for part in top.values() if isinstance(part.node, ast.FunctionDef)]
    signatures = {function.name: [arg.arg for arg in function.args.args] for function in functions}
    roots = [part for name in sorted(symptom.asked) for part in graph.named(name)]
    reached = graph.reach(roots, symptom.asked, [part for part in top.values() if part.name in symptom.cleared])
    for key in dict.fromkeys((part.file, part.name.partition(".")[0]) for part in reached):
        part = top.get(key)
        if (
            not (part and isinstance(node := part.node, (ast.FunctionDef, ast.ClassDef)))
            or part.name in symptom.cleared
        ):
            continue
        if body_of(node) and not node.col_offset and sum(1 for _ in ast.walk(node)) <= _MOST_NODES:
            code = Code(work.listing[part.file], node, signatures)
            if len(code.text) <= _MOST_CHARACTERS and _body(node) != models.get(part.name):
                idle = (m.node for name, m in part.methods.items() if m not in reached and not name.startswith("__"))
                bodies = (m.body for m in idle if isinstance(m, ast.FunctionDef))
                yield part, code, {n for body in bodies for n in range(body[0].lineno, (body[-1].end_lineno or 0) + 1)}


class _Ranking:
    def __init__(self, part: Part, code: Code, symptom: Symptom, models: dict[str, str]) -> None:
        self._code, self._symptom, where = code, symptom, symptom.where
        is_here = symptom.error and where and where.file == part.file
        self._raised_at = where.line if is_here and where and part.line <= where.line <= code.node.end_lineno else 0
        own, model = Counter(tokens(_body(code.node))), Counter(tokens(models.get(part.name, "")))
        for helper in [name for name in model if name in models and name not in own]:
            model.update(tokens(models[helper]))
        self._lacking, self._surplus = model - own, own - model if model else Counter[str]()

    def of(self, row: Tried[Code], change: Change) -> float:
        """Return a number that is lower for a likelier edit."""
        code = self._code
        rank = row.rank - (self._symptom.code in row.cues) + 0.1 * (len(change) - 1)
        if self._raised_at:
            line = code.line_at(min(change).start)
            rank += -1 if line == self._raised_at else 2 if line > self._raised_at else 0
        old = Counter(token for start, end, _ in change for token in tokens(code.text[start:end]))
        new = Counter(token for *_, text in change for token in tokens(text))
        added, removed = new.keys() - old.keys() | (new - old).keys(), (old - new).keys()
        rank -= 1.5 * bool(added & code.unused)
        rank += 1.0 * any(name in code.variables and code.read_counts[name] == 1 for name in removed)
        rank -= 1.5 * any(
            are_twins(a, b) for a in added & code.variables.keys() for b in removed & code.variables.keys()
        )
        rank -= 0.6 * bool(added & self._lacking.keys()) + 0.3 * bool(removed & self._surplus.keys())
        return rank


def _edit(work: Work, part: Part, code: Code, source: str, *, is_guess: bool) -> Edit:
    def put(text: str) -> messages.Probe:
        module = "" if part.file == work.entry else module_name(part.file)
        return messages.Probe(pickle.dumps(redefine), wire.encode(((module, part.name, text), {})))

    def edited() -> Work:
        lines = work.listing[part.file].split("\n")
        lines[code.first_line - 1 : code.node.end_lineno] = [source]
        return work.with_files({part.file: "\n".join(lines).encode()})

    return Edit(part.name, code.text, source, is_guess, put, edited)


def _body(node: ast.AST) -> str:
    return "\n".join(map(ast.unparse, body_of(node)))


@functools.lru_cache(maxsize=4)
def _definitions(listing: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """Return the body of each of the reference's functions and classes."""
    nodes = (part.node for part in graph_of(dict(listing)).parts)
    return {node.name: _body(node) for node in nodes if isinstance(node, (ast.FunctionDef, ast.ClassDef))}
