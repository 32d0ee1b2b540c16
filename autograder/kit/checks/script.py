"""The `script` fixture, which runs the work as a program, and the explanation of a check that its run fails."""

from __future__ import annotations

import os
import shlex
import traceback
import weakref
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING, Any

from autograder.kit.causes import Cause
from autograder.kit.checks.check_run import CheckRun, NoAnswer
from autograder.kit.checks.compare import Mismatch
from autograder.kit.checks.output import Output, first_difference
from autograder.kit.checks.structure import is_untouched
from autograder.kit.errors import printable, shorten
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol import wire
from autograder.kit.protocol.replies import builtin_exception
from autograder.kit.results import CheckResult, Evidence, Location
from autograder.kit.untrusted.script import MAX_OUTPUT_BYTES
from autograder.kit.values.base import show

if TYPE_CHECKING:
    from autograder.kit.checks.fixtures import CheckPlugin

_FIELDS = {"stdout": bytes, "stderr": bytes, "exit_code": int, "files": dict}
_SHOWN = 1000


class _NoFile(KeyError):
    """The check asked for a file that the program did not leave."""


class _Untouched(NotImplementedError):
    """The work is still the starter."""


class _Files(dict[str, bytes]):
    def __missing__(self, name: str) -> bytes:
        raise _NoFile(name)


@dataclass(frozen=True)
class Done:
    """A finished run. `files` has those that the program was given or wrote, as it left them."""

    stdout: str
    stderr: str
    exit_code: int
    files: dict[str, bytes]
    # The error that ended it, and its line.
    error: str = field(default="", repr=False)
    where: Location | None = field(default=None, repr=False, compare=False)
    command: str = field(default="", repr=False, compare=False)

    def __repr__(self) -> str:
        return "done"  # pytest would otherwise quote all of it in each message.


# The last few runs of each check.
_RUNS: weakref.WeakKeyDictionary[CheckRun, list[Done]] = weakref.WeakKeyDictionary()


class Script:
    def __init__(self, plugin: CheckPlugin) -> None:
        self._plugin = plugin

    def __call__(
        self, stdin: str | bytes = "", args: Iterable[Any] = (), files: Mapping[str, str | bytes] | None = None
    ) -> Done:
        """Run the student's program in a new process, with this input, these arguments and these files beside it."""
        __tracebackhide__ = True
        run, arguments = self._plugin.check_run, _arguments(stdin, args, files)
        work = run.program.work
        if is_untouched(work, run.program.config.rules):
            raise _Untouched
        command = _command(work.entry, *arguments)
        try:
            done = _done(run.run_script(command, arguments), work.listing)
        except Stopped as stopped:
            run.fatal = run.fatal or stopped
            raise NoAnswer(str(stopped.cause)) from None
        done = replace(done, stdout=Output(done.stdout), stderr=Output(done.stderr, "stderr"), command=command)
        _RUNS[run] = [*_RUNS.get(run, [])[-3:], done]
        return done

    def reference(
        self, stdin: str | bytes = "", args: Iterable[Any] = (), files: Mapping[str, str | bytes] | None = None
    ) -> Done:
        """Run the reference in the same way. Only a hidden check may."""
        __tracebackhide__ = True
        return _done(self._plugin.check_run.run_script("", _arguments(stdin, args, files), of_reference=True), {})


def with_script(lost: CheckResult, run: CheckRun, error: BaseException) -> CheckResult:
    """Return a failed check's result with the error that ended its program, or with where the output differs."""
    if isinstance(error, _Untouched):
        return replace(lost, status="not_attempted", cause=Cause("untouched"), where=None, evidence=Evidence())
    runs = _RUNS.get(run)
    if not runs or run.fatal or lost.status != "failed" or run.calls[-1].operation != "run":
        return lost
    done, cause, evidence = runs[-1], lost.cause, replace(lost.evidence or Evidence(), got="")
    for candidate in runs:
        for output in (candidate.stdout, candidate.stderr):
            if isinstance(output, Output) and (expected := _expected_of(output, error)) is not None:
                how, detail = first_difference(str(output), expected)
                done, cause = candidate, Cause("wrong_output", {"stream": output.stream, "how": how})
                evidence = Evidence(detail, got=show(str(output)), expected=show(expected))
    if isinstance(error, _NoFile):
        cause, evidence = Cause("file_missing"), Evidence(f"There is no file {error.args[0]!r}.")
    if done.error == "NotImplementedError":
        return replace(lost, status="not_attempted", cause=Cause("not_started"), where=done.where, evidence=Evidence())
    if done.error:
        cause = Cause("program_raised", {"error": done.error})
        evidence = replace(evidence, message=printable(done.stderr[-_SHOWN:].strip()))
    printed = "" if evidence.got else shorten(printable(done.stdout[: 2 * _SHOWN]), _SHOWN)
    return replace(lost, cause=cause, where=done.where, evidence=replace(evidence, call=done.command, printed=printed))


def _expected_of(output: Output, error: BaseException) -> str | None:
    """Return the text that the output was compared with, if that comparison is what failed the check."""
    if isinstance(error, Mismatch):
        return str(error.expected) if error.actual is output and isinstance(error.expected, str) else None
    if not (output.unequal and isinstance(error, AssertionError)):
        return None
    expected, code, line = output.unequal
    *_, (frame, failed_at) = traceback.walk_tb(error.__traceback__)
    return expected if frame.f_code is code and failed_at <= line else None


def _arguments(
    stdin: str | bytes, args: Iterable[Any], files: Mapping[str, str | bytes] | None
) -> tuple[bytes, list[str], dict[str, bytes]]:
    if isinstance(args, (str, bytes)):
        raise TypeError(f"`args` takes a list, such as {args.split()!r}")
    for name in files or ():
        if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts or name.startswith("data/"):
            raise ValueError(f"`files` takes names beside the script and outside data/, not {name!r}")
    contents = {PurePosixPath(name).as_posix(): _bytes(content) for name, content in (files or {}).items()}
    return _bytes(stdin), [os.fsdecode(arg) if isinstance(arg, bytes) else str(arg) for arg in args], contents


def _bytes(content: str | bytes) -> bytes:
    if not isinstance(content, (str, bytes)):
        raise TypeError(f"`stdin` and the contents of `files` are text or bytes, not {type(content).__name__}")
    return content.encode() if isinstance(content, str) else content


def _command(entry: str, stdin: bytes, args: list[str], files: dict[str, bytes]) -> str:
    lines = [shorten(printable(shlex.join(["python", entry, *args])), 300)]
    lines += [f"with the input {show(stdin.decode(errors='replace'))}"] if stdin else []
    lines += [f"with the file {name} holding {show(content)}" for name, content in list(files.items())[:5]]
    return "  # ".join([lines[0], ", ".join(lines[1:])]) if lines[1:] else lines[0]


def _done(value: Any, listing: Mapping[str, str]) -> Done:
    """Return the run that the confined side's data describes. Raises Stopped if honest code would not give that."""
    try:
        if type(value) is not dict or any(type(value[name]) is not kind for name, kind in _FIELDS.items()):
            raise TypeError
        if not 0 <= value["exit_code"] < 256 or any(
            (type(n), type(c)) != (str, bytes) for n, c in value["files"].items()
        ):
            raise TypeError
        error, (file, line) = value.get("error", ""), value.get("where") or ("", 0)
        if (type(error), type(file), type(line)) != (str, str, int):
            raise TypeError
        error = error and builtin_exception(error).__name__
    except (KeyError, TypeError, ValueError, wire.Malformed):
        raise Stopped("crashed", Cause("garbled")) from None
    where = Location(file, line) if file in listing and 1 <= line <= listing[file].count("\n") + 1 else None
    if max(len(value["stdout"]), len(value["stderr"])) > MAX_OUTPUT_BYTES:
        raise Stopped("crashed", Cause("output_limit", {"mb": MAX_OUTPUT_BYTES // 2**20}), where)
    stdout, stderr = (value[name].decode(errors="replace") for name in ("stdout", "stderr"))
    return Done(stdout, stderr, value["exit_code"], _Files(value["files"]), error, where)
