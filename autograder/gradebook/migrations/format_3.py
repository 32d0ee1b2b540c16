"""Converts the rows of format 2. It works on plain JSON, so that later changes to our types cannot change it."""

from __future__ import annotations

import json
import sqlite3
from collections import defaultdict
from typing import Any


def convert(db: sqlite3.Connection) -> None:
    _convert_results(db)
    _give_overrides_their_maximum(db)
    query = "SELECT id, assignment, student, hash, problem, stored_at, arrival FROM submissions ORDER BY id"
    rows = [(*row[:-1], json.loads(row[-1])) for row in db.execute(query)]
    _dismiss_doubles(db, rows)
    _link_corrections(db, rows)


def _recorded(text: str, code: str = "recorded") -> dict[str, Any] | None:
    return {"code": code, "facts": {"text": text}} if text else None


def _convert_results(db: sqlite3.Connection) -> None:
    query = """SELECT r.id, submission, status, score, max_score, manual, checks_hash, graded_at, source, record,
               assignment FROM results_2 r JOIN submissions s ON s.id = submission"""
    for *gist, digest, graded_at, source, stored, assignment in db.execute(query):
        record, file = json.loads(stored), f"{assignment}.py"
        for part in [*record["checks"], *record["notes"]]:
            line = part.pop("line")
            part["cause"] = _recorded(part.pop("text") if "text" in part else part["cause"])
            part["where"] = {"file": file, "line": line} if line else None
        our_fault = record.pop("our_fault")
        record["hold"] = _recorded(record.pop("reason"), "recorded_fault" if our_fault else "recorded")
        # The old hash covered the engine too, so it does not tell which version of the checks this was.
        record["digest"] = record.pop("checks_hash")[:16]
        row = (*gist, digest[:16], our_fault, graded_at, json.dumps({file: source}), json.dumps(record).encode())
        db.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, '', ?, '', 0, ?, ?, ?, ?)", row)
    db.execute("DROP TABLE results_2")


def _give_overrides_their_maximum(db: sqlite3.Connection) -> None:
    """An override of the whole score is taken to be out of the assignment's present maximum."""
    db.execute(
        """UPDATE decisions SET value = json_set(value, '$.out_of', (
               SELECT max_score FROM results r JOIN submissions s ON s.id = submission
               WHERE s.assignment = decisions.assignment AND max_score > 0 ORDER BY r.id DESC LIMIT 1))
           WHERE kind = 'override' AND item = '' AND value != 'null'"""
    )


def _dismiss_doubles(db: sqlite3.Connection, rows: list[Any]) -> None:
    """Format 2 stored an upload again when a worksheet told its owner or its time, and hid the first on reading."""
    latest = {
        tuple(place): json.loads(value)
        for *place, value in db.execute("SELECT kind, assignment, student, item, value FROM decisions ORDER BY id")
    }
    times = {item: value for (kind, _, _, item), value in latest.items() if kind == "time"}
    chosen = {value for (kind, *_), value in latest.items() if kind == "attempt"}
    uploads = {row[0]: (row[1], row[-1].get("origin"), row[3]) for row in rows}
    owned = {uploads[n] for n, *_, arrival in rows if arrival.get("lms") and not arrival.get("candidates")}
    doubles = {n for n, *_, arrival in rows if arrival.get("candidates") and uploads[n] in owned}
    kept = [(n, arrival) for n, *_, arrival in rows if n not in doubles]
    dated = {uploads[n] for n, arrival in kept if arrival.get("lms") and not arrival.get("lateness")}
    undated = {n for n, arrival in kept if arrival.get("lateness") == "unknown" and not times.get(str(n))}
    doubles |= {n for n in undated - chosen if uploads[n] in dated}
    for number, assignment, student, _, _, stored_at, _ in rows:
        if number in doubles:
            row = (assignment, student, str(number), "It was stored twice.", stored_at)
            db.execute("INSERT INTO decisions VALUES (NULL, 'dismissal', ?, ?, ?, 'true', ?, 'autograder', ?)", row)


def _link_corrections(db: sqlite3.Connection, rows: list[Any]) -> None:
    """A correction had a copy of the arrival that it corrected, and now has that attempt's id too."""
    earlier: dict[Any, list[Any]] = defaultdict(list)
    for number, assignment, student, _, problem, _, arrival in rows:
        alike = earlier[assignment, arrival.get("origin"), arrival.get("sequence")]
        if arrival.pop("is_correction", False):
            # On the server, many students' uploads have one name, but no two have one time.
            at_that_time = [other for other in alike if other[1] == arrival.get("submitted_at")]
            theirs = [other for other in alike if other[2] == student]
            arrival["corrects"] = next((found[-1][0] for found in (at_that_time, theirs, alike) if found), 0)
        alike.append((number, arrival.get("submitted_at"), student))
        row = (json.dumps(_recorded(problem)), json.dumps(arrival).encode(), number)
        db.execute("UPDATE submissions SET problem = ?, arrival = ? WHERE id = ?", row)
