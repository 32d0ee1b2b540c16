"""The words for a decision in the record, for pages and the terminal."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from autograder.gradebook import decisions as kinds
from autograder.gradebook.decisions import Decision
from autograder.kit.errors import count, listed
from autograder.kit.results import format_points
from autograder.marks.term import Term
from autograder.people.groups import group_name, is_group
from autograder.reports.wording import score_words

# What a page calls each kind of decision, where that is not its name in the gradebook.
_DECISIONS: dict[kinds.Kind[Any], str] = {
    kinds.REPLY_POINTS: "Points in a reply",
    kinds.TIME: "Time of handing in",
    kinds.CHOICE: "Choice of attempt",
    kinds.PUBLICATION: "Publishing of results",
    kinds.SOLUTIONS: "Publishing of solutions",
    kinds.APPEAL: "Appeal",
    kinds.UPLOAD: "Upload by staff",
    kinds.TURNED_BACK: "Upload turned back",
    kinds.LMS: "LMS",
    kinds.VIEW: "Viewing as a student",
}


def decision_words(decision: Decision[Any], term: Term) -> str:
    """Word a decision for a terminal, with the ids that commands take."""
    kind, whose = decision.kind, term.people.identities.id_of(decision.filed_under) or decision.filed_under
    item = _item(decision, term)
    what = " ".join(filter(None, [kind.name, decision.assignment, whose, item * (item != whose)]))
    return ": ".join(filter(None, [what, _value(decision, term)]))


def decision_summary(decision: Decision[Any], term: Term, titles: dict[str, str] | None = None) -> str:
    """Word a decision for a page, which names its student and assignment beside it. `titles` is by check."""
    noun, item = _DECISIONS.get(decision.kind, decision.kind.name.capitalize()), _item(decision, term)
    item = (titles or {}).get(item, item).replace("`", "").rstrip(".")
    noun += f" for {group_name(decision.filed_under)}" * is_group(decision.filed_under)
    return ": ".join(filter(None, [f"{noun} ({item})" if item else noun, _value(decision, term)]))


def _item(decision: Decision[Any], term: Term) -> str:
    """A submission's id and a hash mean nothing to a reader."""
    match decision.kind:
        case kinds.TIME | kinds.DISMISSAL | kinds.UPLOAD:
            return _attempt(decision, term, int(decision.item))
        case kinds.HAND_MARK:
            return decision.item.rpartition(" ")[0]
        case kinds.REPLY_POINTS:
            return decision.item.partition(" ")[2]
        case kinds.DOWNLOAD | kinds.UNDO:
            return ""
    return decision.item


def _value(decision: Decision[Any], term: Term) -> str:
    kind = decision.kind
    match value := decision.value:
        case None:
            return "withdrawn"
        case bool():
            return ("issued" if value else "revoked") * (kind is kinds.LINK)
        case int() if kind is kinds.CHOICE:
            return _attempt(decision, term, value)
        case int() if kind is kinds.ACCOMMODATION:
            return count(value, "extra day")
        case str() if kind is kinds.LMS:
            return value
        case datetime():
            return term.course.format_time(value)
        case kinds.Override() | kinds.HandMark():
            return f"{value.points:g} point{'s' * (value.points != 1)}"
        case kinds.RubricEdits():
            lines = [f"{line.text} ({format_points(line.points)})" for line in value.added]
            return f"added lines are {listed(lines)}" if lines else "changes settled"
        case kinds.StoredFile():
            return value.name
        case kinds.Uploaded() if kind is kinds.DOWNLOAD:
            return f"{value.name}, with {count(len(value.submissions), 'new upload')}"
        case kinds.Uploaded():
            return value.name + ", as a correction" * bool(
                term.gradebook.attempt(value.submissions[0]).arrival.corrects
            )
        case kinds.Regraded():
            return f"{score_words(*value.before)} -> {score_words(*value.after)}"
        case kinds.Placing():
            taken = f", with {count(len(value.uploads), 'upload')}" * bool(value.uploads)
            return (group_name(value.group) or "alone") + taken
        case kinds.Renamed():
            return count(len(value.submissions), "upload")
        case kinds.Undone():
            undone = term.gradebook.decisions.by_id(value.decision)
            return f"no. {value.decision}, {_DECISIONS.get(undone.kind, undone.kind.name).lower() if undone else ''}"
    return str(term.people.identities.id_of(value) or value) if kind is kinds.MATCH else ""


def _attempt(decision: Decision[Any], term: Term, submission: int) -> str:
    """Return an attempt's number among its owner's, or the name of its file if it is dismissed."""
    for book in (term.book(a) for a in term.course.assignments if a.id == decision.assignment):
        for attempt in book.attempts.get(term.owners(decision.assignment, decision.filed_under)[0], ()):
            if attempt.id == submission:
                return f"attempt {attempt.number}"
    return "" if decision.kind is kinds.UPLOAD else term.gradebook.attempt(submission).arrival.origin
