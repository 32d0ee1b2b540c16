"""R's serialization format, version 2, for data alone. R reads it with `unserialize` or `readRDS`. None is NULL."""

from __future__ import annotations

import functools
import struct
from dataclasses import dataclass, field
from typing import Any

import numpy as np

NA_INTEGER = -(2**31)
NA_DOUBLE = np.frombuffer(struct.pack("<Q", 0x7FF00000000007A2))[0]
_INT, _TWO_INTS = struct.Struct("<i"), struct.Struct("<ii")
_HEADER = b"B\n" + struct.pack("<iii", 2, 0x40100, 0x20300)
_CODES = {"logical": 10, "integer": 13, "double": 14, "complex": 15, "character": 16, "list": 19, "raw": 24}
_KINDS = {code: kind for kind, code in _CODES.items()}
_DTYPES = {"logical": "<i4", "integer": "<i4", "double": "<f8", "complex": "<c16", "raw": "u1"}
_CELLS = {kind: np.dtype(code) for kind, code in _DTYPES.items()}
_SYMBOL, _PAIR, _STRING, _NULL, _SEEN = 1, 2, 9, 254, 255
_IS_OBJECT, _HAS_ATTRIBUTES, _HAS_TAG, _LATIN_1, _UTF_8 = 1 << 8, 1 << 9, 1 << 10, 1 << 14, 1 << 15
_ATTRIBUTE = _TWO_INTS.pack(_PAIR | _HAS_TAG, _SYMBOL)


@dataclass
class Vector:
    """`values` is a list for the kinds "character" (None is NA) and "list", and otherwise a flat array, by column."""

    kind: str
    values: Any
    attributes: dict[str, Any] = field(default_factory=dict)

    def attribute(self, name: str) -> list[Any]:
        """Return the values of an attribute, or an empty list."""
        if (found := self.attributes.get(name)) is None:
            return []
        return found.values.tolist() if isinstance(found.values, np.ndarray) else list(found.values)


def text(*values: str | None) -> Vector:
    return Vector("character", list(values))


def named_list(**items: Vector | None) -> Vector:
    return Vector("list", list(items.values()), {"names": text(*items)})


def dumps(value: Vector | None) -> bytes:
    parts = [_HEADER]
    _write(value, parts)
    return b"".join(parts)


def loads(content: bytes) -> Any:
    """Return the Vector, or None. Raises ValueError for anything that is not data, such as code."""
    try:
        return _Reader(content).item()
    except (struct.error, LookupError, RecursionError) as error:
        raise ValueError(f"not R data: {error}") from None


def _write(value: Vector | None, parts: list[bytes]) -> None:
    if value is None:
        parts.append(_INT.pack(_NULL))
        return
    kind, values, attributes = value.kind, value.values, value.attributes
    flags = _CODES[kind] | (_HAS_ATTRIBUTES | _IS_OBJECT * ("class" in attributes) if attributes else 0)
    parts.append(_TWO_INTS.pack(flags, len(values)))
    if kind == "list":
        for item in values:
            _write(item, parts)
    elif kind == "character":
        parts += map(_string, values)
    else:
        parts.append(np.asarray(values, _CELLS[kind]).tobytes())
    if attributes:
        for name, attribute in attributes.items():
            parts += _ATTRIBUTE, _string(name)
            _write(attribute, parts)
        parts.append(_INT.pack(_NULL))


@functools.lru_cache(maxsize=256)
def _string(value: str | None) -> bytes:
    if value is None:
        return struct.pack("<ii", _STRING, -1)
    content = value.encode(errors="replace")
    return struct.pack("<ii", _STRING | _UTF_8, len(content)) + content


class _Reader:
    def __init__(self, content: bytes) -> None:
        self._content, self._at = content, len(_HEADER)
        self._symbols: list[str] = []

    def item(self) -> Vector | None:
        flags = self._int()
        if flags == _NULL:
            return None
        kind, length = _KINDS[flags & 255], self._int()
        if length < 0:
            raise ValueError("the vector is too long")
        values: Any
        if kind in _CELLS:
            values = np.frombuffer(self._content, _CELLS[kind], length, self._at)
            self._at += values.nbytes
        else:
            read = self.item if kind == "list" else self._string
            values = [read() for _ in range(length)]
        vector = Vector(kind, values)
        while flags & _HAS_ATTRIBUTES and self._int() != _NULL:
            name = self._symbol()
            vector.attributes[name] = self.item()
        return vector

    def _int(self) -> int:
        self._at += 4
        return _INT.unpack_from(self._content, self._at - 4)[0]  # type: ignore[no-any-return]

    def _string(self) -> str | None:
        flags, size = self._int(), self._int()
        if size < 0:
            return None
        self._at += size
        return self._content[self._at - size : self._at].decode("latin-1" if flags & _LATIN_1 else "utf-8", "replace")

    def _symbol(self) -> str:
        if (flags := self._int()) & 255 == _SEEN:
            return self._symbols[(flags >> 8) - 1]
        self._symbols.append(self._string() or "")
        return self._symbols[-1]
