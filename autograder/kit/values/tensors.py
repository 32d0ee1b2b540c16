"""torch's tensors, which are compared and shown as arrays. torch is imported only to decode one."""

from __future__ import annotations

import importlib
import sys
from typing import Any

from autograder.kit.values.arrays import Array, as_call
from autograder.kit.values.base import TYPES, Printer, ValueType
from autograder.kit.values.encoding import MAX_BYTES, TOO_LARGE, Decoder, Encoder, Unsendable

_ARRAY = Array()


class Tensor(ValueType):
    tags = ("tensor",)

    def matches(self, cls: type) -> bool:
        return "torch" in sys.modules and issubclass(cls, sys.modules["torch"].Tensor)

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        if value.numel() * value.element_size() > MAX_BYTES:
            raise Unsendable(TOO_LARGE)
        array = _ARRAY.encode(self.as_numbers(value), encoder, depth)
        return "tensor", array, _is_bfloat(value), encoder.keep_grad and value.requires_grad

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        torch = sys.modules.get("torch") or importlib.import_module("torch")
        tensor = torch.from_numpy(_ARRAY.decode(node[1], decoder, depth))
        tensor = tensor.bfloat16() if node[2] else tensor
        return tensor.requires_grad_() if node[3] is True else tensor

    def plain(self, value: Any) -> Any:
        return _ARRAY.plain(self.as_numbers(value))

    def as_numbers(self, value: Any) -> Any:
        try:
            return value.numpy()
        except (RuntimeError, TypeError):  # It needs grad, or numpy cannot share its memory.
            dense = value.detach().to_dense()
            return (dense.float() if _is_bfloat(dense) else dense).numpy(force=True)

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        array = self.as_numbers(value)
        if not printer.as_code or array.size > printer.most_cells:
            return printer.show(array, depth)
        is_usual = array.size and str(value.dtype) in ("torch.float32", "torch.int64", "torch.bool")
        text = as_call("torch", "tensor", array, "" if is_usual else str(value.dtype), printer)
        return f"{text}.requires_grad_()" if value.requires_grad else text

    def copy(self, value: Any) -> Any:
        return value.detach().clone().requires_grad_() if value.requires_grad else value.clone()


def _is_bfloat(tensor: Any) -> bool:
    return tensor.dtype is sys.modules["torch"].bfloat16  # numpy has no such type.


def without_torch(value: Any) -> Any:
    """Return a tensor as an array, and any other value as it is."""
    value_type = TYPES[type(value)]
    return value_type.as_numbers(value) if type(value_type) is Tensor else value
