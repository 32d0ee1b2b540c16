"""Goes through the table for work in R, and says which slips could explain a failed check, likeliest first."""

from __future__ import annotations

import itertools
import pickle
from collections.abc import Iterator

from autograder.kit.protocol import messages, wire
from autograder.kit.results import Location
from autograder.kit.slips.code import masked
from autograder.kit.slips.rows import GUESS
from autograder.kit.slips.slip import Edit, Slip, Symptom
from autograder.kit.untrusted.r.loader import redefine
from autograder.kit.work import Work
from autograder.languages.r.call_graph import Part, graph_of
from autograder.languages.r.slips.finders import Code
from autograder.languages.r.slips.table import CERTAIN, TRIED
from autograder.languages.r.syntax import bare

# Work past these sizes gets only the hints that need no trial.
_MOST_DEFINITIONS, _MOST_CHARACTERS = 6, 6000
_MOST_OF_A_FINDER = 100


def propose(work: Work, symptom: Symptom, reference: Work) -> Iterator[Slip]:
    """Yield the slips to consider. The reference only tells which functions are right: no edit holds its text."""
    if raised_at := symptom.where if symptom.error else None:
        line = "".join(work.listing.get(raised_at.file, "").split("\n")[raised_at.line - 1 : raised_at.line])
        yield from (Slip(row.hint, raised_at) for row in CERTAIN if row.fits(symptom.error, masked(line[:300])))
    ranked = []
    for part, code in itertools.islice(_suspects(work, symptom, reference), _MOST_DEFINITIONS):
        for row in (row for row in TRIED if row.is_for(symptom)):
            for change in (c for find in row.finders for c in itertools.islice(find(code), _MOST_OF_A_FINDER)):
                where = Location(part.file, code.line_at(change[0].start))
                rank = row.rank - (symptom.code in row.cues) - (where == raised_at) + 0.1 * (len(change) - 1)
                ranked.append((rank, row, part, code, change, where))
    seen = set()
    for _, row, part, code, change, where in sorted(ranked, key=lambda item: item[0]):
        if (source := code.changed(change)) != code.text and source not in seen:
            seen.add(source)
            yield Slip(row.hint, where, _edit(work, part, code.text, source, is_guess=row.rank >= GUESS))


def _suspects(work: Work, symptom: Symptom, reference: Work) -> Iterator[tuple[Part, Code]]:
    """Yield the functions that the check reaches, but for those that are known to be right."""
    graph, models = (graph_of(tuple(one.listing.items())) for one in (work, reference))
    roots = [part for name in sorted(symptom.asked) for part in graph.named(name)]
    cleared = {part for name in symptom.cleared for part in graph.named(name or "")}
    for part in graph.reach(roots, cleared):
        is_readable = part.node.kind != "broken" and part.node.end - part.node.start <= _MOST_CHARACTERS
        if graph.functions.get(part.name) is part and part not in cleared and is_readable:
            code, model = Code(work.listing[part.file], part.statement), models.functions.get(part.name)
            if not model or bare(models.text_of(model)) != bare(code.text):
                yield part, code


def _edit(work: Work, part: Part, old: str, new: str, *, is_guess: bool) -> Edit:
    def put(text: str) -> messages.Probe:
        return messages.Probe(pickle.dumps(redefine), wire.encode(((part.name, text, part.statement.line), {})))

    def edited() -> Work:
        text = work.listing[part.file]
        return work.with_files({part.file: (text[: part.node.start] + new + text[part.node.end :]).encode()})

    return Edit(part.name, old, new, is_guess, put, edited)
