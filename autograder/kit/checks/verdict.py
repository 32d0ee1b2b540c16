"""Turns how an attempt ended into a result, with the cause in a beginner's words."""

from __future__ import annotations

from dataclasses import replace

import pytest

from autograder.kit.causes import Cause
from autograder.kit.checks.check_run import Call, CheckRun
from autograder.kit.checks.compare import Mismatch
from autograder.kit.checks.diagnose import NO_RETURN
from autograder.kit.checks.display import show, show_call
from autograder.kit.errors import printable, shorten
from autograder.kit.programs.launcher import SandboxFault
from autograder.kit.programs.watch import Stopped, out_of_memory
from autograder.kit.results import CheckResult, CheckStatus, Evidence, Location

_ERROR_ADVICE = {
    "SyntaxError": "Python cannot read this function.",
    "IndentationError": "Python cannot read this function: look at the spaces at the start of the line.",
    "RecursionError": "A function keeps calling itself without end.",
    "NameError": "It uses a name that does not exist: look for a typo, or an import that is missing or failed.",
    "ModuleNotFoundError": "It imports a package that is not installed for this assignment.",
    "EOFError": "It waits for someone to type: take the values from the arguments, not from `input()`.",
    "IndexError": "An index is out of range. Python counts from 0.",
    "PermissionError": "It tried something that is not allowed while grading, such as using the network.",
}


def conclude(attempt: CheckRun, error: BaseException | None) -> CheckResult:
    """`error` is what the check ended with, if anything."""
    check = attempt.check
    error = attempt.fatal or error
    if error is None:
        return CheckResult(check.id, check.title, check.public, "passed", check.points, check.points)
    failed = CheckResult(check.id, check.title, check.public, "failed", 0, check.points)
    if isinstance(error, SandboxFault):
        return as_our_fault(failed, str(error))
    call = blamed_call(attempt, error)
    status, cause, evidence = _explain(attempt, error, call)
    line = error.line if isinstance(error, Stopped) else None
    if call:
        line = line or (call.reply.line if call.reply else None)
        if status != "not_attempted":
            evidence = replace(evidence, call=_show_call(call))
    if status == "failed":
        changed, printed = attempt.sandbox.afterthoughts()
        evidence = replace(evidence, printed=printed)
        if changed:
            cause += " Your code also changes one of its arguments; the check compares with the original."
            evidence = replace(evidence, message=f"{evidence.message} The changed argument is `{changed}`.".strip())
    where = Location(attempt.sandbox.work.entry, line) if line else None
    return replace(failed, status=status, cause=Cause("recorded", {"text": cause}), where=where, evidence=evidence)


def as_our_fault(result: CheckResult, detail: str) -> CheckResult:
    evidence = Evidence(detail)
    return replace(
        result, status="grader_error", score=None, cause=Cause("our_fault"), hints=(), where=None, evidence=evidence
    )


def blamed_call(attempt: CheckRun, error: BaseException) -> Call | None:
    if attempt.unfinished and not attempt.fatal:
        return attempt.unfinished
    for call in reversed(attempt.calls):
        if call.error is error or (isinstance(error, Mismatch) and call.reply and call.reply.payload is error.actual):
            return call
    return attempt.calls[-1] if attempt.calls else None


def _show_call(call: Call) -> str:
    text = show_call(call.name, call.args, call.kwargs)
    return f"{text}  # the check's own function, which uses yours" if call.is_probe else text


def _explain(attempt: CheckRun, error: BaseException, call: Call | None) -> tuple[CheckStatus, str, Evidence]:
    if isinstance(error, Stopped):
        return error.status, error.cause, Evidence()
    reply = call.reply if call else None
    if (call and call is attempt.unfinished) or (isinstance(error, NotImplementedError) and not call):
        return "not_attempted", "Replace `raise NotImplementedError` with your code.", Evidence()
    if call and reply and reply.kind == "missing":
        return "not_attempted", f"Your file has no function called `{call.name}`.", Evidence(reply.payload.strip())
    if reply and reply.kind == "forbidden":
        return "failed", f"This assignment does not allow `{reply.payload}`: write that step yourself.", Evidence()
    if reply and reply.kind == "unsendable":
        reason, detail = reply.payload
        detail = detail[len(reason) + 2 :]
        return "failed", f"Your answer cannot be checked: {reason}.", Evidence(detail[:1].upper() + detail[1:])
    if call and reply and call.error is error:
        kind, message = reply.payload
        advice = out_of_memory(attempt.sandbox.config.limits) if kind == "MemoryError" else _ERROR_ADVICE.get(kind, "")
        return "failed", f"Your code raised {kind}. {advice}".strip(), Evidence(f"{kind}: {message}" if message else "")
    returned = reply is not None and reply.kind == "returned"
    got = show(reply.payload) if reply and returned else ""
    forgot = reply is not None and returned and reply.payload is None
    if isinstance(error, Mismatch):
        difference = error.difference
        if reply and reply.payload is error.actual:
            return "failed", difference.cause, Evidence(difference.detail, got=got, expected=show(error.expected))
        message = f"From your answer the check took {show(error.actual)}. {difference.detail}".strip()
        return "failed", difference.cause, Evidence(message, got=got, expected=show(error.expected))
    message = shorten(printable(_text_of(error)), 1000)
    if isinstance(error, pytest.fail.Exception) and message.startswith("DID NOT RAISE"):
        wanted = message.removeprefix("DID NOT RAISE").strip().removeprefix("<class '").removesuffix("'>")
        return "failed", "Your code should have raised an error, but did not.", Evidence(got=got, expected=wanted)
    if isinstance(error, (AssertionError, pytest.fail.Exception)):
        cause = "The answer is not what the check expects."
        return "failed", NO_RETURN if forgot else cause, Evidence(message.partition("\n +")[0], got=got)
    cause = "The check could not use your answer. Is it of the type and shape that the docstring asks for?"
    return "failed", NO_RETURN if forgot else cause, Evidence(f"{type(error).__name__}: {message}", got=got)


def _text_of(error: BaseException) -> str:
    if isinstance(error, pytest.FixtureLookupError):
        return f"there is no fixture called `{error.argname}`"
    try:
        return str(error)
    except ValueError:  # It quotes an integer too long to print.
        return ""
