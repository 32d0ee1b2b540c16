import ast
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.kit.statements import Broken, split

GOOD = [
    "def {name}(x):\n    return x\n",
    "@staticmethod\n@staticmethod\ndef {name}(\n    x,\n):\n    return x\n",
    'def {name}(x):\n    """Text\nat the margin.\n"""\n# comment\n    return [\nx,\n]\n',
    "def {name}(x):\n    return 1 + \\\nx\n",
]
BAD = [
    "def {name}(x)\n    return x\n",
    "def {name}(x):\n    return (x\n",
    "def {name}(x):\n    return x)\n",
    "def {name}(x):\n    y = 1\n  return y\n",
    "def {name}(x):\n    return 'x\n",
    "def {name}(x):\n",
    "def {name}(x):\n    y <- c(1, 2) %*% x\n",
]


@given(st.lists(st.sampled_from(GOOD + BAD), max_size=8))
def test_each_good_function_survives_its_broken_neighbours(templates):
    source = "".join(template.format(name=f"f{index}") for index, template in enumerate(templates))
    pieces = split(source)
    assert [piece.name for piece in pieces] == [f"f{index}" for index in range(len(templates))]
    assert [isinstance(piece, Broken) for piece in pieces] == [template in BAD for template in templates]
    for piece in pieces:
        if isinstance(piece, ast.FunctionDef):
            assert source.split("\n")[piece.lineno - 1].startswith(f"def {piece.name}(")


@given(st.lists(st.sampled_from(GOOD[:2] + BAD), min_size=1, max_size=6))
def test_each_good_method_survives_its_broken_neighbours(templates):
    methods = [textwrap.indent(template.format(name=f"f{n}"), "    ") for n, template in enumerate(templates)]
    pieces = split("x = 1\nclass Model:\n    size = 3\n" + "".join(methods) + "y = 2\n")
    faults, names = [piece for piece in pieces if isinstance(piece, Broken)], {}
    exec(compile(ast.Module([piece for piece in pieces if piece not in faults], []), "work.py", "exec"), names)
    assert (names["x"], names["Model"].size, names["y"]) == (1, 3, 2)
    line = 4
    for number, template in enumerate(templates):
        method, after = getattr(names["Model"], f"f{number}"), line + template.count("\n")
        if template in BAD:
            with pytest.raises(SyntaxError) as caught:
                method(5)
            assert line <= faults.pop(0).line == caught.traceback[-1].lineno + 1 < after
        else:
            assert method(5) == 5
        line = after
    assert not faults


@given(st.text("def x(:)\n \t'\"\\@#=[\0\f", max_size=60))
def test_any_text_is_split_into_lines_that_exist(source):
    for piece in split(source):
        assert 1 <= (piece.line if isinstance(piece, Broken) else piece.lineno) <= source.count("\n") + 1


def test_an_unclosed_docstring_does_not_swallow_the_next_function():
    pieces = split('def a():\n    """Open\n    return 1\n\ndef b():\n    """Closed."""\n    return 2\n')
    assert [(piece.name, isinstance(piece, Broken)) for piece in pieces] == [("a", True), ("b", False)]
