"""`verify`: has a worker prove each assignment, as many at a time as there are cores."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from autograder.assignments.cache import ProofCache
from autograder.assignments.mutate import Mutant, mutation_test
from autograder.assignments.proof import Proven, prove
from autograder.course.model import Assignment, Course
from autograder.grading.pool import Worker, core_count
from autograder.grading.solution import Solution
from autograder.integrations.nbgrader.export import master_notebook
from autograder.isolation.confinement import why_unavailable
from autograder.kit.errors import UserError

Value = TypeVar("Value")


def verify(course: Course, assignments: list[Assignment], *, again: bool = False) -> Iterator[Proven | UserError]:
    """One for each assignment, in order."""

    def verify_one(worker: Worker) -> Proven:
        cache = ProofCache(course, worker.solution)
        if not again and (proven := cache.load()):
            return replace(proven, remembered=True)
        proven = worker.ask(prove, course)
        cache.store(proven)
        return proven

    return _for_each(course, assignments, verify_one)


def mutate(course: Course, assignments: list[Assignment]) -> Iterator[tuple[int, list[Mutant]] | UserError]:
    return _for_each(course, assignments, lambda worker: worker.ask(mutation_test))


def nbgrader_masters(
    course: Course, assignments: list[Assignment], bundles: dict[str, dict[str, bytes]]
) -> Iterator[bytes]:
    for master in _for_each(course, assignments, lambda w: w.ask(master_notebook, bundles[w.solution.id])):
        if isinstance(master, UserError):
            raise master
        yield master


def _for_each(
    course: Course, assignments: list[Assignment], task: Callable[[Worker], Value]
) -> Iterator[Value | UserError]:
    """An author's own code is confined only if this machine can."""
    confined = why_unavailable() is None
    workers: list[Worker] = []

    def run(assignment: Assignment) -> Value | UserError:
        try:
            with Worker(Solution.read(course, assignment.id), confined) as worker:
                workers.append(worker)
                return task(worker)
        except UserError as error:
            return error

    with ThreadPoolExecutor(core_count()) as executor:
        try:
            yield from executor.map(run, assignments)
        finally:
            for worker in workers:
                worker.abandon()
