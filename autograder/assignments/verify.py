"""`verify`: has a worker prove each assignment, as many at a time as there are cores."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from autograder.assignments.cache import ProofCache
from autograder.assignments.forbidden_names import known_names
from autograder.assignments.mutate import Mutant, mutation_test
from autograder.assignments.proof import Proven, prove
from autograder.course.model import Assignment, Course
from autograder.grading.examiner import ChecksExaminer
from autograder.grading.pool import Worker, core_count
from autograder.grading.solution import Solution
from autograder.isolation.confinement import why_unavailable
from autograder.kit.errors import UserError

Value = TypeVar("Value")


def verify(course: Course, assignments: list[Assignment], *, again: bool = False) -> Iterator[Proven | UserError]:
    """Prove each assignment, in order."""

    def verify_one(solution: Solution, worker: Worker) -> Proven:
        cache = ProofCache(course, solution)
        if not again and (proven := cache.load()):
            return replace(proven, remembered=True)
        proven = worker.ask(with_grader, prove, course, known_names(solution))
        cache.store(proven)
        return proven

    return for_each(course, assignments, verify_one)


def mutate(course: Course, assignments: list[Assignment]) -> Iterator[tuple[int, list[Mutant]] | UserError]:
    return for_each(course, assignments, lambda _, worker: worker.ask(with_grader, mutation_test))


def with_grader(examiner: ChecksExaminer, function: Callable[..., Value], *args: object) -> Value:
    """A request that calls a function of the worker's Grader."""
    return function(examiner.grader, *args)


def for_each(
    course: Course, assignments: list[Assignment], task: Callable[[Solution, Worker], Value]
) -> Iterator[Value | UserError]:
    """Run the task with a worker for each assignment. An author's own code is confined only if this machine can."""
    confined = why_unavailable() is None
    workers: list[Worker] = []

    def run(assignment: Assignment) -> Value | UserError:
        try:
            solution = Solution.read(course, assignment.id)
            with Worker(solution, confined) as worker:
                workers.append(worker)
                return task(solution, worker)
        except UserError as error:
            return error

    with ThreadPoolExecutor(core_count()) as executor:
        try:
            yield from executor.map(run, assignments)
        finally:
            for worker in workers:
                worker.abandon()
