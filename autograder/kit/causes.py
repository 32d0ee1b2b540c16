"""Why a check lost points, or what is wrong with a file: a code with facts, and the one table that words it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, Callable

from autograder.kit.cell_causes import CELL_CAUSES
from autograder.kit.differences import DIFFERENCES, WHY_UNSENDABLE
from autograder.kit.r.causes import R_CAUSES
from autograder.kit.rule_causes import RULE_CAUSES


@dataclass(frozen=True)
class Cause:
    """A code from the table below, with the facts that its wording needs. `str(cause)` gives the words.

    Gradebooks store causes, so the facts are JSON's types and a code is never withdrawn. Students see the cause of a
    hidden check, so no fact of a check's cause may be text that their code chose.
    """

    code: str
    facts: dict[str, Any] = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        wording = _IN_DIALECT.get(self.facts.get("dialect", ""), {}).get(self.code) or _WORDING[self.code]
        sentences = [wording.format_map(self.facts) if isinstance(wording, str) else wording(self.facts)]
        if "because" in self.facts:
            sentences.append(str(Cause(**self.facts["because"])))
        if self.facts.get("changes_argument"):  # Only stored results have it.
            sentences.append("Your code also changes one of its arguments; the check compares with the original.")
        return " ".join(sentences)

    def because(self, other: Cause) -> Cause:
        """Return this cause, followed by the one that led to it."""
        return Cause(self.code, {**self.facts, "because": asdict(other)})


_ERROR_ADVICE = {
    "SyntaxError": "Python cannot read this function.",
    "IndentationError": "Python cannot read this function: look at the spaces at the start of the line.",
    "RecursionError": "A function keeps calling itself without end.",
    "NameError": "It uses a name that does not exist: look for a typo, or an import that is missing or failed.",
    "ModuleNotFoundError": "It imports a package that is not installed for this assignment. To import a file that lies "
    "beside it in a package, write `from . import name`.",
    "EOFError": "It waits for someone to type: take the values from the arguments, not from `input()`.",
    "IndexError": "An index is out of range. Python counts from 0.",
}
# What confinement denies and a laptop allows.
DENIED = {
    "network": "the network, which grading denies",
    "program": "another program, which grading denies",
    "path": "a file or folder outside your work, which grading denies",
    "package": "a package that grading lacks",
}
_IN_DIALECT = {"r": R_CAUSES}


def _raised(facts: dict[str, Any]) -> str:
    return f"Your code raised {facts['error']}. {_ERROR_ADVICE.get(facts['error'], '')}".strip()


_WORDING: dict[str, str | Callable[[dict[str, Any]], str]] = {
    # Gradebooks from before causes had codes hold only the words.
    "recorded": "{text}",
    "our_fault": "This check could not be run. That is a fault on our side, not yours.",
    "denied": lambda facts: f"Your code needs {DENIED[facts['what']]}. So a person marks it.",
    "followed_through": lambda facts: (
        f"This fails only through {' and '.join(f'`{name}`' for name in facts['names'])}, so it keeps its points."
    ),
    # There is nothing to check.
    "not_started": "Replace `raise NotImplementedError` with your code.",
    "no_function": "Your file has no function called `{name}`.",
    "no_class": "Your file has no class called `{name}`.",
    "no_value": "`{name}` has no value. Give it one, or mend the line that should.",
    "no_answer": "There is no answer.",
    "answer_elsewhere": "There is no answer here, but attempt {number} holds other files, which may have one.",
    "notebook_missing": "{name} was not handed in.",
    # The code answered, but wrongly.
    "wrong_answer": "The answer is not what the check expects.",
    "no_return": "Your function returned None. Did you forget `return`?",
    "unusable_answer": "The check could not use your answer. Is it of the type and shape that the assignment asks for?",
    "did_not_raise": "Your code should have raised an error, but did not.",
    "raised": _raised,
    "credit": lambda facts: f"This earns {facts['share']:.0%} of the check's points. {facts['why']}".strip(),
    **{code: f"Your answer cannot be checked: {reason}." for code, reason in WHY_UNSENDABLE.items()},
    **DIFFERENCES,
    # The process was stopped, or died.
    "cpu_limit": "Your code was still running after {seconds:g} s. Is a loop endless?",
    "wall_limit": "Your code gave no answer in {seconds:g} s. Does it sleep, wait or loop for ever?",
    "not_waited_for": "This check was stopped early, since it calls `{name}`, which was too slow in another.",
    "deadline": "Your code had used up the time for the whole submission.",
    "memory_limit": "Your code needed more than {mb} MB of memory.",
    "thread_limit": "Your code started more than {threads} threads.",
    "process_limit": "Your code started more than {processes} processes.",
    "disk_limit": "Your code wrote more than {mb} MB or {files} files to disk.",
    "callback_limit": "Your code passed more than {mb} MB to the check's functions.",
    "object_gone": "The check needs an object of yours that was lost when your code crashed.",
    "garbled": "Your code interfered with the connection to the checker.",
    "segfault": "Python crashed with a segmentation fault while it ran your code.",
    "signal": "Python was ended by a signal while it ran your code.",
    "exited": "Your code made Python exit instead of returning an answer.",
    "raised_exit": "Your code raised {error}, which ends the program, instead of answering.",
    "unloadable": "Your file could not be loaded.",
    # Notes on a line of the file. They come from a process that has seen no hidden call, so they may quote.
    "line_skipped": "The statement that starts here was skipped.",
    "rest_skipped": "After so many slow lines, those below here were run only if one of your functions needs them.",
    "line_raised": "This part of your file could not run. {error}: {message}",
    "line_reads_input": "This line waits for someone to type, so it was skipped.",
    "line_not_needed": "Grading skips `{name}()`, which is for your own computer. You can remove it.",
    "line_exits": "This line ends the program, so it was skipped.",
    "line_overwrites": "This line replaces your function `{name}`. The function was kept. Use another name here.",
    # Notes on what works only on the student's own computer.
    "needs_processes": "Grading starts no other program, so `{name}` will not work there. Do without it.",
    "unlisted_package": "`{name}` is not in requirements.txt, so grading may not have it. Do without it, or ask.",
    "own_path": "Grading cannot reach this place on your computer. Keep files beside your code, and use their names.",
    **CELL_CAUSES,
    **RULE_CAUSES,
}
