"""The work that every grader in `peers.py` gets: 20 checks of 10 small numpy or torch calls."""

IMPORTS = "import numpy as np\nimport torch\n"
HEADS = {
    "softmax": "x",
    "attend": "x, y",
    "layer_norm": "x",
    "feed_forward": "x, y",
}
RIGHT = {
    "softmax": "e = np.exp(x - x.max(1, keepdims=True))\n    return e / e.sum(1, keepdims=True)",
    "attend": "return x @ y.T / np.sqrt(x.shape[1])",
    "layer_norm": "return (x - x.mean(1, keepdim=True)) / torch.sqrt(x.var(1, correction=0, keepdim=True) + 1e-5)",
    "feed_forward": "return torch.relu(x @ y.T) @ y",
}
ON_TENSORS = ("layer_norm", "feed_forward")
RIGHT_IN_NUMPY = RIGHT | {
    "layer_norm": "return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)",
    "feed_forward": "return np.maximum(x @ y.T, 0) @ y",
}
WRONG = {
    "softmax": "e = np.exp(x)\n    return e / e.sum(0)",
    "attend": "return x @ y.T",
    "layer_norm": "return (x - x.mean(1, keepdim=True)) / x.std(1, keepdim=True)",
    "feed_forward": "return x @ y.T @ y",
}
CHECKS = [(f"test_{name}_{rows}", name, rows) for name in HEADS for rows in range(2, 7)]


def function(name: str, body: str, prefix: str = "") -> str:
    return f"def {prefix}{name}({HEADS[name]}):\n    {body}\n"


def marked(name: str) -> str:
    return function(name, f"### BEGIN SOLUTION\n    {RIGHT[name]}\n    ### END SOLUTION")


def wrong_function(number: int) -> str | None:
    """One student in three gets one function wrong."""
    return list(HEADS)[number // 3 % 4] if number % 3 == 0 else None


def submitted(name: str, number: int) -> str:
    """No two submissions are alike."""
    return function(name, f"student = {number}\n    {(WRONG if name == wrong_function(number) else RIGHT)[name]}")


def submission(number: int) -> str:
    return IMPORTS + "".join(submitted(name, number) for name in HEADS)


def deserved(number: int) -> float:
    return 15 if wrong_function(number) else 20


def loop(name: str, rows: int, comparison: str, *, tensors: bool = True) -> str:
    """Ten calls. It needs `rng`, and `comparison` gets `args`."""
    draw = f"rng.normal(size=({rows}, 8))"
    draw = f"torch.from_numpy({draw})" if tensors and name in ON_TENSORS else draw
    return f"for _ in range(10):\n    args = [{', '.join(draw for _ in HEADS[name].split(','))}]\n    {comparison}\n"


def own_check(name: str, rows: int) -> str:
    """For a grader whose checks run beside the student's function, and so bring their own reference."""
    comparison = f"assert np.allclose(np.asarray({name}(*args)), np.asarray(right_{name}(*args)))"
    return f"{function(name, RIGHT[name], 'right_')}rng = np.random.default_rng({rows})\n{loop(name, rows, comparison)}"
