"""Passes the gradients of torch through a function that the reference answers. Runs on the confined side."""

from __future__ import annotations

import contextlib
import sys
from typing import Any, Callable

# The keyword of a further call with the same arguments, which `retrace` answers. It holds that function's `slopes`.
RETRACE = "__retrace__"


def attach(answer: Any, arguments: Any, ask: Callable[[list[Any]], list[Any]]) -> None:
    """Put the answer's tensors in the graph of the arguments' tensors. `ask` has the reference `retrace` the call."""
    inputs, outputs = _floats_in(arguments), _floats_in(answer)
    if not (outputs and any(tensor.requires_grad for tensor in inputs) and sys.modules["torch"].is_grad_enabled()):
        return
    tracked = []
    with contextlib.suppress(Exception):  # A function that works on `x.numpy()` has no gradient.
        tracked = [output for output, has_gradient in zip(outputs, ask([])) if has_gradient]

    class Borrowed(sys.modules["torch"].autograd.Function):  # type: ignore[misc]
        @staticmethod
        def forward(context: Any, *tensors: Any) -> tuple[Any, ...]:
            context.save_for_backward(*tensors)
            return tuple(tracked)

        @staticmethod
        def backward(context: Any, *slopes: Any) -> tuple[Any, ...]:
            _ = context.saved_tensors  # Raises if one has been changed in place since.
            return tuple(ask(list(slopes)))

    if tracked:
        Borrowed.apply(*inputs)


def retrace(function: Callable[..., Any], args: Any, kwargs: dict[str, Any], slopes: list[Any]) -> list[Any]:
    """Return whether each tensor of the answer has a gradient or, given those gradients, that of each argument's."""
    inputs = [tensor.requires_grad_() for tensor in _floats_in((args, kwargs))]
    outputs = _floats_in(function(*args, **kwargs))
    if not slopes:
        return [output.requires_grad for output in outputs]
    tracked = (output for output in outputs if output.requires_grad)
    total: Any = sum((output * slope).sum() for output, slope in zip(tracked, slopes))
    total.backward()
    return [tensor.grad for tensor in inputs]


def _floats_in(value: Any) -> list[Any]:
    if "torch" not in sys.modules:
        return []
    if isinstance(value, (dict, list, tuple)):
        return [found for item in (value.values() if isinstance(value, dict) else value) for found in _floats_in(item)]
    return [value] if isinstance(value, sys.modules["torch"].Tensor) and value.is_floating_point() else []
