"""Turns how a check's run ended into a result with a cause."""

from __future__ import annotations

import re
import traceback
from dataclasses import replace

import pytest

from autograder.kit.causes import Cause
from autograder.kit.checks.check_run import CheckRun
from autograder.kit.checks.compare import Mismatch
from autograder.kit.checks.credit import Credit
from autograder.kit.checks.script import with_script
from autograder.kit.checks.steps import Step
from autograder.kit.checks.structure import with_rules
from autograder.kit.dialect import Dialect
from autograder.kit.errors import printable, shorten
from autograder.kit.objects.handles import Refused
from autograder.kit.programs.launcher import SandboxFault
from autograder.kit.programs.watch import Stopped, out_of_memory
from autograder.kit.protocol.messages import Denied, Forbidden, Missing, Raised, Returned, Unsendable
from autograder.kit.protocol.wire import UNSENDABLE
from autograder.kit.results import CheckResult, CheckStatus, Evidence


def conclude(run: CheckRun, error: BaseException | None) -> CheckResult:
    """Return the result of a check that ended with `error`, or with None."""
    return with_rules(_judge(run, error), run.program.work, run.program.config, run.reached)


def _judge(run: CheckRun, error: BaseException | None) -> CheckResult:
    check = run.check
    error = run.fatal or error
    if error is None or (isinstance(error, Credit) and error.share == 1):
        return CheckResult(check.id, check.title, check.public, "passed", check.points, check.points)
    failed = CheckResult(check.id, check.title, check.public, "failed", 0, check.points)
    if isinstance(error, SandboxFault):
        return as_our_fault(failed, str(error))
    if run.program.is_trial:
        return replace(failed, status=error.status if isinstance(error, Stopped) else "failed")
    if isinstance(error, Credit):
        cause = Cause("credit", {"share": error.share, "why": shorten(printable(error.why), 300)})
        return as_denied(replace(failed, score=check.points * error.share, cause=cause), run.program.denial)
    call = blamed_call(run, error)
    status, cause, evidence = _explain(run, error, call)
    cause, where = run.program.config.dialect.worded(cause), error.where if isinstance(error, Stopped) else None
    if call:
        where = where or (call.reply.where if call.reply else None)
        if status != "not_attempted":
            evidence = replace(evidence, call=run.code_for(call).text)
    if status == "failed":
        evidence = replace(evidence, printed=run.program.post_mortem().printed)
    lost = with_script(replace(failed, status=status, cause=cause, where=where, evidence=evidence), run, error)
    if cause.code == "unloadable":  # We gave up on the file, so nothing is known of its answers.
        return replace(lost, status="grader_error", score=None, evidence=Evidence(str(cause)))
    return lost if cause.code == "forbidden" else as_denied(lost, run.program.denial)


def as_denied(lost: CheckResult, denial: Denied | None) -> CheckResult:
    """Leave a lost check to a person, without a score, if the work was denied something that the check depends on."""
    if not denial:
        return lost
    cause, evidence = Cause("denied", {"what": denial.what}), lost.evidence or Evidence()
    what = denial.what.replace("network", "connection")
    message = f"The code {'lacks' if what == 'package' else 'was denied'} this {what}: {denial.detail}"
    evidence = replace(evidence, message=f"{message}\n{lost.cause} {evidence.message}".strip())
    where = denial.where or lost.where
    return replace(lost, status="grader_error", score=None, cause=cause, hints=(), where=where, evidence=evidence)


def blame(lost: CheckResult, own: CheckResult, whose: str = "reference") -> CheckResult:
    """Make a lost check our fault if the course's `own` solution earns nothing in it either."""
    if own.status == "passed" or own.score:
        return lost
    detail = f"{own.cause} {own.evidence.message if own.evidence else ''}".strip()
    return as_our_fault(lost, f"the {whose} fails this check too: {detail}")


def as_our_fault(result: CheckResult, detail: str) -> CheckResult:
    """Return the result without a score. `detail` is for staff."""
    evidence = Evidence(detail)
    return replace(
        result, status="grader_error", score=None, cause=Cause("our_fault"), hints=(), where=None, evidence=evidence
    )


def blamed_call(run: CheckRun, error: BaseException) -> Step | None:
    if run.unfinished and not run.fatal:
        return run.unfinished
    for call in reversed(run.calls):
        if call.error is error or (isinstance(error, Mismatch) and _returned(call, error.actual)):
            return call
    return run.calls[-1] if run.calls else None


def _returned(call: Step | None, value: object) -> bool:
    return call is not None and isinstance(call.reply, Returned) and call.reply.value is value


def _explain(run: CheckRun, error: BaseException, call: Step | None) -> tuple[CheckStatus, Cause, Evidence]:
    if isinstance(error, Stopped):
        return error.status, error.cause, Evidence()
    reply = call.reply if call else None
    if (call and call is run.unfinished) or (isinstance(error, NotImplementedError) and not call):
        return "not_attempted", Cause("not_started"), Evidence()
    name = call.name.rpartition(":")[2] if call else ""
    if call and isinstance(reply, Missing):
        code = (
            "no_function"
            if call.operation == "function"
            else "no_class"
            if name[:1].isupper() and not name.isupper()
            else "no_value"
        )
        return "not_attempted", Cause(code, {"name": name}), Evidence(reply.suggestion)
    if call and call.operation == "get" and _returned(call, None):
        return "not_attempted", Cause("no_value", {"name": name}), Evidence()
    if isinstance(error, SystemExit):
        return "crashed", Cause("raised_exit", {"error": "SystemExit"}), Evidence()
    if isinstance(error, Refused):
        return "failed", UNSENDABLE["not_data"], Evidence(printable(str(error)))
    if isinstance(reply, Forbidden):
        return "failed", Cause("forbidden", {"rule": reply.rule}), Evidence()
    if isinstance(reply, Unsendable):
        return "failed", UNSENDABLE[reply.reason], Evidence(reply.detail[:1].upper() + reply.detail[1:])
    if call and isinstance(reply, Raised) and call.error is error:
        kind = shorten(printable(type(error).__name__), 100)
        # A built-in base such as ValueError tells a beginner more than a library's class does, but Exception does not.
        named = kind if reply.error == "Exception" else reply.error
        cause = Cause("raised", {"error": named})
        if reply.error == "MemoryError":
            cause = cause.because(out_of_memory(run.program.config.limits))
        return "failed", cause, Evidence(reply.message if kind == named else f"{kind}: {reply.message}")
    dialect = run.program.config.dialect
    cause, evidence = _explain_objection(error, call, dialect)
    if not (dialect.reads_checks or isinstance(error, Mismatch)):
        evidence = _in_own_words(run, error, call)
    if not isinstance(reply, Returned) or (call and call.operation == "run"):
        return "failed", cause, evidence
    return "failed", cause, replace(evidence, got=dialect.show(reply.value, name))


def _explain_objection(error: BaseException, call: Step | None, dialect: Dialect) -> tuple[Cause, Evidence]:
    """Explain an error that the check's own code raised."""
    if isinstance(error, Mismatch):
        whole = call.name if call and _returned(call, error.actual) else ""
        took = "" if _returned(call, error.actual) else f"From your answer the check took {dialect.show(error.actual)}."
        message = f"{took} {dialect.detail(error.difference)}".strip()
        evidence = Evidence(message, expected=dialect.show(error.expected, whole))
        return error.difference.cause, evidence
    message = shorten(printable(_text_of(error)), 1000)
    if isinstance(error, pytest.fail.Exception) and message.startswith("DID NOT RAISE"):
        wanted = message.removeprefix("DID NOT RAISE").strip().removeprefix("<class '").removesuffix("'>")
        return Cause("did_not_raise"), Evidence(expected=wanted)
    if isinstance(error, (AssertionError, pytest.fail.Exception)):
        code, message = "wrong_answer", _without_residue(message, error)
    else:
        code, message = "unusable_answer", f"{type(error).__name__}: {message}"
    is_call = call is not None and call.operation in ("function", "call", "probe")
    lacks_return = is_call and _returned(call, None) and not _compares_something_else(error)
    return Cause("no_return" if lacks_return else code), Evidence(message)


def _compares_something_else(error: BaseException) -> bool:
    """Return whether an `assert` failed on values that have no None, such as what was printed or changed in place."""
    text = _text_of(error)
    return "None" not in text and bool(re.search(r"(?m)^assert .* (==|in) ", text))


def _in_own_words(run: CheckRun, error: BaseException, call: Step | None) -> Evidence:
    """Return what a check objects to without quoting it, for a student who does not read Python."""
    show = run.program.config.dialect.show
    if type(error) is KeyError and error.args and not vars(error).get("from_student"):
        return Evidence(f"The check looked for the name {show(error.args[0])} in your answer.")
    if not isinstance(error, AssertionError):
        return Evidence()
    words = shorten(printable(f"\n{_text_of(error)}".partition("\nassert ")[0].strip()), 1000)
    if not (run.unequal and "assert " in _text_of(error)):
        return Evidence(words)
    actual, expected = run.unequal[::-1] if _returned(call, run.unequal[1]) else run.unequal
    expected = expected.expected if type(expected).__module__.startswith("_pytest") else expected  # From `approx`.
    if call and _returned(call, actual):
        return Evidence(words, expected=show(expected, call.name))
    return Evidence(f"{words} From your answer the check took {show(actual)}.".strip(), expected=show(expected))


def _without_residue(message: str, error: BaseException) -> str:
    """Return the author's words, and the claim that pytest adds to them if that shows any values."""
    words, _, rest = f"\n{message}".partition("\nassert ")
    claim, *details = rest.partition("\n +")[0].split("\n")
    claim = re.sub(r"np\.(True|False)_", r"\1", re.sub(r"np\.(?:float|u?int|str_)\d*\(([^()]*)\)", r"\1", claim))
    if re.fullmatch(r"[() ]*((not|and|or|True|False|None)[() ]*)+|.* at 0x.*", claim):
        # Without the author's words, the check's own line is all that says what is wanted.
        line = "".join(frame.line or "" for frame in traceback.extract_tb(error.__traceback__, limit=-1))
        claim = line[7:] if line.startswith("assert ") and line[-1] not in "([," and not words else ""
    details = [line for line in details if line.strip() and not re.match(r"\s*(Use -v|\.\.\.Full output)", line)]
    return "\n".join([words, f"This should be true: {claim}", *details] if claim else [words]).strip()


def _text_of(error: BaseException) -> str:
    if isinstance(error, pytest.FixtureLookupError):
        return f"there is no fixture called `{error.argname}`"
    try:
        return str(error)
    except ValueError:  # It quotes an integer too long to print.
        return ""
