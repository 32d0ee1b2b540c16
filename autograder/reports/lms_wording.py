"""The words for how a mark stands with the LMS, for pages and the terminal."""

from __future__ import annotations

from autograder.gradebook.deliveries import UNSHOWN, Delivery, Grade
from autograder.kit.results import format_points

# In the order in which they are shown.
STATE_WORDS = {
    "conflict": "changed in the LMS",
    "refused": "refused",
    "withdrawn": "no longer published",
    "outdated": "undecided again",
    "waiting": "waiting",
    "no_account": "not in the LMS",
    "kept": "the LMS's stands",
    "left": "left in the LMS",
    "sent": "sent",
    "removed": "removed",
    "nothing": "nothing to send",
}
CHOICE_WORDS = {
    "ours": "Send ours",
    "theirs": "Keep the LMS's",
    "retry": "Try again",
    "remove": "Remove from the LMS",
    "leave": "Leave it there",
}
_WHY = {
    "graded": "",
    "missing": "No work came in time.",
    "excused": "Excused. LTI cannot say so: it only empties a grade.",
    "not_due": "They can still hand in.",
    "no_work": "They have no mark.",
    "undecided": "The mark is not settled.",
    "unpublished": "The results are not published.",
    "practice": "It is practice.",
}
# Moodle gives no reason with these.
_LIKELY = {
    400: "Is this a student who can be graded there?",
    409: "The grade has just changed there, or the clock of either server is wrong.",
    500: "Is the grade locked there?",
}
_NOT_TAKEN = "The LMS accepted the mark and does not show it. In Moodle, untick Overridden on that grade first."


def grade_words(grade: Grade | None) -> str:
    if not grade or grade.score is None:
        return "none"
    return format_points(grade.score) + f" / {format_points(grade.maximum)}" * bool(grade.maximum)


def remarks(state: str, why: str, delivery: Delivery) -> list[str]:
    """Return the sentences that explain a state. They can hold the LMS's own text."""
    lines, found = [_WHY[why]], delivery.found
    if state == "conflict" and found.grade == UNSHOWN:
        lines.append("Someone has emptied this grade or written only a comment, which Moodle does not show us.")
        lines.append("Sending ours erases such a comment.")
    elif state == "conflict" and found.comment:
        lines.append(f"The LMS has the comment “{found.comment[:500]}”, which is kept either way.")
    elif state == "conflict":
        lines.append(f"Someone has {'emptied' if found.grade.score is None else 'entered'} this grade in the LMS.")
    elif state in ("refused", "waiting") and delivery.failures:
        lines.append(f"{delivery.problem.rstrip('.')}." if delivery.problem else _NOT_TAKEN)
        lines.append(_LIKELY.get(delivery.status, "") if delivery.problem else "")
    elif state in ("withdrawn", "outdated"):
        lines.append("The LMS still has the mark that was sent.")
    elif state == "no_account":
        lines.append("It is sent once they are a student in the LMS's course.")
    if delivery.chosen_by and state in ("kept", "left", "sent", "removed"):
        lines.append(f"{delivery.chosen_by} chose this.")
    return list(filter(None, lines))
