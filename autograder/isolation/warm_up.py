"""Does once, in the fork server, what each fork would otherwise pay for on first use.

That is compiling patterns, specialising bytecode, filling caches, and looking up a library's compiled routines.
Nothing here may draw a random number or start a thread, so there is no `backward`.
"""

from __future__ import annotations

import contextlib
import sys
from typing import Any

from autograder.kit.protocol import messages, wire
from autograder.kit.untrusted.child import Child

_WORK = """import numpy as np
def same(x):
    import math
    return x
def wrong(x):
    raise ValueError
"""
# Python specialises a function after eight calls.
_ROUNDS = 10


def warm_up(child: Child) -> None:
    values: list[object] = [1.0, "a", [1], {"a": 1}]
    for name, use in (("numpy", _use_numpy), ("torch", _use_torch), ("pandas", _use_pandas)):
        if name in sys.modules:
            with contextlib.suppress(Exception):  # Another version may lack a function, which costs only time.
                values.append(use(sys.modules[name]))
    start = messages.encode(messages.Start("/", "_warm_up.py", ("_warm_up.py",), 0, (), ()))
    for seed in range(1, _ROUNDS + 1):
        child.use_loader(messages.decode(start, (messages.Start,)))
        child.loader.load(_WORK, messages.Load())
        for name, value in (("wrong", 0), *(("same", value) for value in values)):
            call = messages.encode(messages.Call(name, wire.encode(((value,), {})), seed))
            child.answer(messages.decode(call, messages.REQUESTS))
        del sys.modules["_warm_up"]
    child.forget()


def _use_numpy(np: Any) -> Any:
    x = np.arange(1.0, 7.0).reshape(2, 3)
    for method in (x.sum, x.max, x.min, x.mean, x.std, x.argmax):
        method(1, keepdims=True)
    for function in (np.exp, np.log, np.sqrt, np.abs, np.tanh, np.sort, np.cumsum):
        function(x)
    return np.where(x > 2, np.maximum(-x, 0), (x - x) * x + 1) ** 2 @ x.T / np.sqrt(2)


def _use_torch(torch: Any) -> Any:
    for x in (torch.ones(2, 3), torch.ones(2, 3).double()):
        for method in (x.sum, x.max, x.mean, x.std, x.var, x.argmax):
            method(1, keepdim=True)
        for function in (torch.exp, torch.log, torch.sqrt, torch.relu, torch.tanh, torch.tril):
            function(x)
        y = ((x - x) * x + 1).masked_fill(x > 2, 0).softmax(1) ** 2 @ x.T / 2
    return torch.cat([y[:1], y.reshape(-1, 2).transpose(0, 1)])


def _use_pandas(pd: Any) -> Any:
    table = pd.DataFrame({"key": ["a", "b", "a"], "x": [1.0, 2.0, 3.0], "n": [1, 2, 3]})
    table = table.assign(y=table["x"] * table.n).dropna().sort_values("y")
    totals = table.groupby("key").agg(total=("x", "sum"), mean=("y", "mean")).reset_index()
    table["total"] = table["key"].map(table.groupby("key")["x"].sum()) / table["n"].sum()
    return table.loc[table["n"] >= 1, ["key", "n"]].merge(totals, on="key", how="left")
