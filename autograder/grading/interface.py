"""Connects one of our pytest plugins to an assignment's reference."""

from __future__ import annotations

from typing import Any

from autograder.grading.purity import mentions
from autograder.grading.reference import Reference
from autograder.grading.running_reference import RunningReference
from autograder.grading.solution import Solution
from autograder.kit.objects.imports import names_in
from autograder.kit.programs.program import Program
from autograder.kit.programs.spawner import Spawner
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol import messages, wire

_MOST_KEPT_BYTES = 32 * 2**20


def interface_of(solution: Solution) -> dict[str, Any]:
    """Return what the checks need to know of the work before there is any, as JSON's types."""
    work = solution.work
    names = names_in(_modules(solution)) or {work.module: solution.runtime.names(work)}
    return {"entry": work.module, "names": names, "given": list(solution.work.given)}


def reference_of(solution: Solution) -> Reference | RunningReference:
    """Return what gives the reference's modules. One that cannot be imported runs unconfined, as an import would."""
    if not solution.runtime.is_importable:
        return RunningReference(lambda: Program(Spawner(), solution.work, solution.config))
    mistakes = {"mistakes.py": solution.files["mistakes.py"]} if "mistakes.py" in solution.files else {}
    return Reference(solution.folder, _modules(solution) | mistakes)


class ReferenceScript:
    """Runs the reference as a script, once for each input and seed unless it may read a clock."""

    def __init__(self, solution: Solution) -> None:
        self._work = solution.work
        self._room = 0 if mentions(solution.work, solution.config.dialect.clock) else _MOST_KEPT_BYTES
        self._runs: dict[tuple[int, bytes], bytes] = {}

    def run(self, beside: Program, arguments: tuple[Any, ...], *, may_reuse: bool = False) -> Any:
        """Return what the script gives. Its failure is the check's, and so is blamed on us."""
        sent = wire.encode((arguments, {}))
        if may_reuse and (known := self._runs.get((beside.check_seed, sent))):
            return wire.decode(known)
        try:
            reply = beside.run_once(messages.Run(sent), self._work)
        except Stopped as stopped:
            raise RuntimeError(f"the reference did not finish as a script: {stopped.cause}") from None
        if not isinstance(reply, messages.Returned):
            raise RuntimeError(f"the reference did not finish as a script: {reply}")
        if may_reuse and (size := len(sent) + len(reply.encoded)) < self._room:
            self._room -= size
            self._runs[beside.check_seed, sent] = reply.encoded
        return reply.value


def _modules(solution: Solution) -> dict[str, bytes]:
    """Return the modules that students write, and any given ones in the same packages."""
    tops = {file.partition("/")[0] for file in solution.written}
    return {f: code for f, code in solution.work.files.items() if f.endswith(".py") and f.partition("/")[0] in tops}
