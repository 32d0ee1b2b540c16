"""Repeats a failed check's last call on other arguments, so that one chance agreement with a mistake names nothing."""

from __future__ import annotations

from typing import Any

import numpy as np

from autograder.kit.checks.check_run import CheckRun
from autograder.kit.checks.summaries import summarise
from autograder.kit.values.tensors import without_torch

# The answer of a step that has no arguments to vary, such as reading a variable.
_ONLY_ONE = ["only one input"]


def second_answer(run: CheckRun) -> Any:
    """Return a summary of the answer, or None if the work answers no other input."""
    step = run.calls[-1] if run.calls else None
    if not (step and step.operation == "function" and (step.args or step.kwargs)):
        return _ONLY_ONE
    given = [*step.args, *(step.kwargs or {}).values()]
    # Whole numbers are often sizes, which must fit the other arguments, so they are varied last.
    for varied in ([_varied(value, step) for value in given] for step in (0, 2)):
        if summarise(varied) != summarise(given):
            args, kwargs = tuple(varied[: len(step.args)]), dict(zip(step.kwargs or {}, varied[len(step.args) :]))
            answer = run.if_there(lambda: run.call(step.name, args, kwargs), run)  # noqa: B023
            if answer is not run:
                return [summarise(answer)]
    return None


def _varied(value: Any, step: int) -> Any:
    """Return another value of the same kind and shape. Ids stay in their range, and probabilities sum to 1."""
    if type(value) is int:
        return value + step
    if isinstance(value, float):
        return value * 0.9
    if type(value) is str:
        first, space, rest = value.partition(" ")
        return rest + space + first
    if type(value) is dict:
        return {key: _varied(item, step) for key, item in value.items()}
    if type(value) in (list, tuple):
        if any(isinstance(without_torch(item), (dict, np.ndarray)) for item in value):
            return type(value)(_varied(item, step) for item in value)
        return value[1:] + value[:1] if type(value) is list else value
    if isinstance(value, np.random.Generator):
        return np.random.default_rng(0)  # Its state depends on how much the work has drawn.
    if isinstance(array := without_torch(value), np.ndarray) and array.ndim and array.size:
        if array.dtype.kind == "f" and not (array.shape[-1] > 1 and np.allclose(array.sum(-1), 1)):
            return value * 0.9
        return value[..., np.roll(np.arange(array.shape[-1]), 1)]
    if hasattr(type(value), "iloc") and len(value) > 1:
        return value.iloc[:-1]
    return value
