"""Lays a student's notebook over its master: what to run in which order, and what a person must read."""

from __future__ import annotations

from dataclasses import dataclass, replace

from autograder.integrations.nbgrader.cells.master import Given, MasterCell, MasterNotebook, bare
from autograder.kit.results import CheckResult
from autograder.languages.by_hand import answer_hash, unanswered
from autograder.languages.found import digest_of_contents, tidy
from autograder.languages.notebook import Cell
from autograder.languages.pictures import shown, with_pictures

_NOTHING_GIVEN = Given()


@dataclass(frozen=True)
class Step:
    """A code cell to run: the student's, from `first_line` of the listing, or else the master's."""

    code: str = ""
    first_line: int = 0
    master: MasterCell | None = None
    # For the student's cell: the id of the answer cell that it is.
    answers: str = ""
    # For a test that was put back: whether it is unknown which of the answers around it come before it.
    is_place_guessed: bool = False

    @property
    def is_test(self) -> bool:
        return self.master is not None and self.master.role == "test"


@dataclass(frozen=True)
class Arranged:
    steps: list[Step]
    by_hand: list[CheckResult]
    # The student's own cells as one text. Nothing of the master is in it.
    listing: list[str]
    # Those of the answers that a page may show.
    pictures: list[bytes]


def arrange(
    notebook: MasterNotebook, cells: list[Cell], lines_before: int = 0, given: Given = _NOTHING_GIVEN
) -> Arranged:
    places = _locate(notebook, cells)
    owners = {place: notebook.cells[index] for index, found in places.items() for place in found}
    # Each is (place, rank, the master's cell, the student's cell).
    order: list[tuple[float, int, MasterCell | None, Cell | None]] = [
        (place, 0, owners.get(place), cell) for place, cell in enumerate(cells)
    ]
    gaps, guessed = _gaps(notebook, places, cells)
    order += [(place, index, notebook.cells[index], None) for index, place in gaps.items()]
    in_code = {owner for place, owner in owners.items() if cells[place].kind == "code"}
    started = {o for place, o in owners.items() if cells[place].kind == "code" and not _is_stub(cells[place], o, given)}
    # Cells of another release, which the master has lost or reworded since.
    outdated = {place for place, cell in enumerate(cells) if place not in owners and bare(cell.text) in given.others}
    steps, listing = [], [f"# ===== {notebook.name} ====="]
    for place, _, owner, cell in sorted(order, key=lambda item: item[:2]):
        if owner and owner.is_restored:
            steps += [Step(master=owner, is_place_guessed=owner in guessed)] if owner.is_code else []
            continue
        assert cell
        # A stray key may have turned the only copy of an answer into text, or back.
        is_retyped = owner and owner.grade_id and not (owner.is_code and owner in in_code)
        is_code = owner.is_code if owner and is_retyped else cell.kind == "code"
        if not cell.text.strip() or (not is_code and (owner.role == "plain" if owner else place in outdated)):
            continue
        listing += ["", f"# Cell {int(place) + 1}"]
        is_spare_stub = owner and owner in started and _is_stub(cell, owner, given)
        if is_code and not is_spare_stub:
            steps.append(Step(cell.text, lines_before + len(listing) + 1, answers=owner.grade_id if owner else ""))
        listing += [line if is_code else f"# {line}" for line in cell.text.split("\n")]
    # A task may be about anything in the notebook but the answers in words that have a mark of their own.
    in_words = {place for place, owner in owners.items() if owner.role == "written" and not owner.is_code}
    rest = [cell for place, cell in enumerate(cells) if place not in in_words]
    questions = {index: cell for index, cell in enumerate(notebook.cells) if cell.role in ("written", "task")}
    near = {index: _near(notebook, index, len(cells), places, outdated) for index in questions}
    # One question's pictures are never shown with another.
    claimed = {place for own in near.values() for place in own}
    unclaimed = [cell for place, cell in enumerate(cells) if place not in claimed]
    by_hand = []
    for index, question in questions.items():
        own = [cells[place] for place in near[index] if cells[place].text.strip()]
        by_hand.append(_unmarked(question, index in places, own, cells, rest, unclaimed, given))
    return Arranged(steps, [check for check, _ in by_hand], [*listing, ""], [p for _, own in by_hand for p in own])


def as_cells(notebook: MasterNotebook) -> list[Cell]:
    """The master, as if a student had handed it in."""
    return [Cell("code" if c.is_code else "markdown", c.text, {"grade_id": c.grade_id}) for c in notebook.cells]


def likeness(notebook: MasterNotebook, cells: list[Cell]) -> int:
    """How many of the master's cells are among these."""
    return len(_locate(notebook, cells))


def _locate(notebook: MasterNotebook, cells: list[Cell]) -> dict[int, list[int]]:
    """For each cell of the master, where it is among the student's: by its id, or else by its text."""
    places: dict[int, list[int]] = {}
    for index, wanted in enumerate(notebook.cells):
        found = [
            n for n, cell in enumerate(cells) if wanted.grade_id and cell.nbgrader.get("grade_id") == wanted.grade_id
        ]
        if found and wanted.is_restored:
            # Any other copy may have been written over with an answer.
            found = [max(found, key=lambda n: (len(_lines(cells[n].text) & _lines(wanted.released)), n))]
        if found:
            places[index] = found
    taken = {place for found in places.values() for place in found}
    free: dict[str, list[int]] = {}
    for place, cell in enumerate(cells):
        if place not in taken and cell.text.strip():
            free.setdefault(bare(cell.text), []).append(place)
    last = -1
    for index, wanted in enumerate(notebook.cells):
        # Stubs are all alike, so they tell nothing about where an answer is.
        if index not in places and wanted.role not in ("answer", "written"):
            alike = free.get(bare(wanted.released), [])
            if (place_found := next((n for n in alike if n > last), None)) is not None:
                alike.remove(place_found)
                places[index] = [place_found]
        last = places[index][0] if index in places else last
    return places


def _gaps(
    notebook: MasterNotebook, places: dict[int, list[int]], cells: list[Cell]
) -> tuple[dict[int, float], set[MasterCell]]:
    """Return where each lost cell goes, and the tests whose place is a guess.

    Given code goes as early as it can, and a test as late, after any answer without an id. Where as many such answers
    stand between two known cells as the master has there, they are taken to be the master's, in order.
    """
    gaps: dict[int, float] = {}
    guessed: set[MasterCell] = set()
    taken = {place for found in places.values() for place in found}
    earliest = -0.5
    for index, cell in enumerate(notebook.cells):
        if index in places:
            earliest = max(earliest, max(places[index]) + 0.5)
        elif cell.is_restored and cell.is_code:
            if cell.role == "test":
                later = ((n, other) for other, found in places.items() if other > index for n in found if n > earliest)
                end, last = min(later, default=(len(cells), len(notebook.cells)))
                first = max(other for other in [-1, *places] if other < index)
                lost = [n for n in range(first + 1, last) if n not in places and _is_students(notebook.cells[n])]
                free = [
                    n for n in range(max(places.get(first, [-1])) + 1, end) if n not in taken and _has_code(cells[n])
                ]
                after = sum(n > index for n in lost)
                earliest = max(earliest, (free[-after] if after and len(free) == len(lost) else end) - 0.5)
                guessed |= {cell} if after else set()
            gaps[index] = earliest
    return gaps, guessed


def _is_students(cell: MasterCell) -> bool:
    return cell.is_code and not cell.is_restored and bool(cell.text.strip())


def _has_code(cell: Cell) -> bool:
    return cell.kind == "code" and bool(cell.text.strip())


def _near(
    notebook: MasterNotebook, index: int, size: int, places: dict[int, list[int]], outdated: set[int]
) -> list[int]:
    """Return the places of a question's answer cell and of the cells that were added below it."""
    own = places.get(index, [])
    taken = {place for found in places.values() for place in found} | outdated
    before = [max(found) for other, found in places.items() if other < index]
    start = max(own or before, default=-1) + 1
    end = min((place for place in taken if place >= start), default=size)
    return [*(own if notebook.cells[index].role == "written" else []), *range(start, end)]


def _unmarked(
    wanted: MasterCell,
    is_there: bool,
    near: list[Cell],
    cells: list[Cell],
    rest: list[Cell],
    unclaimed: list[Cell],
    given: Given,
) -> tuple[CheckResult, list[bytes]]:
    """Only an untouched stub with nothing added below it scores 0 by itself. If in doubt, a person reads the file."""
    answer = "\n\n".join(dict.fromkeys(cell.text.strip() for cell in near if not _is_stub(cell, wanted, given)))
    check = CheckResult(wanted.check_id, wanted.title, True, "awaiting_mark", None, wanted.points, by_hand=True)
    if wanted.role == "written" and is_there and not answer and near:
        check = unanswered(check)
    about = near if answer and wanted.role == "written" else rest if wanted.role == "task" else cells
    pictures = [picture for cell in about if not cell.is_as_released for picture in cell.pasted + cell.plots]
    basis = answer if about is near else "\0".join(tidy(cell.text) for cell in about if cell.text.strip())
    basis += digest_of_contents(pictures) if pictures else ""
    is_markdown = not (wanted.is_code and wanted.role == "written")
    check = replace(check, answer=answer or None, answer_hash=answer_hash(basis), is_markdown=is_markdown)
    if check.score is not None:
        return check, []
    pasted, plots = [p for cell in near for p in _own_pasted(cell)], [p for cell in near for p in cell.plots]
    others = [] if about is near else [p for cell in unclaimed for p in _own_pasted(cell) + cell.plots]
    return with_pictures(check, pasted, plots, others), shown([*pasted, *plots, *others])


def _own_pasted(cell: Cell) -> list[bytes]:
    return [] if cell.is_as_released else cell.pasted


def _is_stub(cell: Cell, owner: MasterCell, given: Given) -> bool:
    text = bare(cell.text)
    return text == bare(owner.released) or text in given.stubs or cell.is_as_released


def _lines(text: str) -> set[str]:
    return set(filter(None, map(bare, text.split("\n"))))
