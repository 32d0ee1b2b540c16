"""The places and the edits that a pattern cannot describe, such as moving a line out of its loop."""

from __future__ import annotations

import ast
import difflib
import itertools
import re
from collections.abc import Iterator
from typing import Any

from autograder.kit.slips.code import Change, Code, Splice, body_of, called
from autograder.kit.slips.roles import NUMBER, roles_in
from autograder.kit.slips.rows import each_and_all

_LOOPS = (ast.For, ast.While)
_IN_PLACE = {"append", "extend", "sort", "reverse", "update", "add", "insert", "remove", "shuffle"}
_REDUCTIONS = {"sum", "mean", "max", "min", "amax", "amin", "std", "var", "norm", "argmax", "argmin", "cumsum", "prod"}
_WITH_AXIS = {*_REDUCTIONS, "concatenate", "stack", "cat", "split", "sort", "argsort", "any", "all", "reduce"}
_WITH_SHAPE = {"zeros", "ones", "empty", "random", "standard_normal"}
_WITH_LIST = {"sum", "prod", "mean", "median", "array", "concatenate", "stack", "hstack", "vstack", "column_stack"}
_WITH_LIST |= {"cat", "list", "tuple", "set", "sorted", "any", "all"}
_QUOTED = {"true": "True", "false": "False", "none": "None", "null": "None"}
_QUOTED |= {text: f"float('{text}')" for text in ("inf", "-inf", "infinity", "-infinity", "nan")}
_QUOTED |= {"na": "float('nan')"}
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Pow: "**"}
_OPERATORS |= {ast.MatMult: "@", ast.Mod: "%"}


def values(code: Code) -> list[Any]:
    """Return what is assigned or returned, the last first. A tuple or a dict stands for its items."""
    found: list[Any] = []
    for statement in sorted(code.all(ast.Return, ast.Assign, ast.AugAssign), key=lambda node: -node.lineno):
        value = statement.value
        found += (
            value.elts if isinstance(value, ast.Tuple) else value.values if isinstance(value, ast.Dict) else [value]
        )
    return [value for value in found if value and not isinstance(value, (ast.Constant, ast.List))]


def variables(code: Code) -> list[Any]:
    return [name for name in code.reads if name.id in code.variables]


def texts(code: Code) -> list[Any]:
    """Return the variables that could hold a text."""
    formulas = [node for node in code.all(ast.BinOp) if not isinstance(node.op, (ast.Add, ast.Mod))]
    numeric = {getattr(side, "id", "") for node in formulas for side in (node.left, node.right)}
    return [node for node in variables(code) if node.id not in numeric and roles_in(code).of(node.id) != NUMBER]


def operands(code: Code) -> list[Any]:
    sides = [side for node in code.all(ast.BinOp) for side in (node.left, node.right)]
    return [side for side in sides if not isinstance(side, ast.Constant)]


def terms(code: Code) -> list[Any]:
    return list(dict.fromkeys([*values(code), *operands(code), *arguments(code)]))


def arguments(code: Code) -> list[Any]:
    return [arg for call in code.all(ast.Call) for arg in call.args if not isinstance(arg, ast.Constant)]


def divisors(code: Code) -> list[Any]:
    return [node.right for node in code.all(ast.BinOp) if isinstance(node.op, ast.Div)]


def constants(code: Code) -> list[Any]:
    return [node for node in code.all(ast.Constant) if type(node.value) in (int, float, bool)]


def shared(code: Code) -> list[Any]:
    """Return what is given a second name, or put in a list, without being copied."""
    found = [*values(code), *(arg for call in _calls(code, {"append"}) for arg in call.args)]
    found += [item for node in code.all(ast.List) for item in node.elts]
    return [node for node in found if isinstance(node, (ast.Name, ast.Subscript, ast.Attribute))]


def conditions(code: Code) -> list[Any]:
    tests = [node.test for node in code.all(ast.If, ast.While, ast.IfExp)]
    return tests + [test for node in code.all(ast.comprehension) for test in node.ifs]


def indices(code: Code) -> list[Any]:
    nodes = [node for node in code.all(ast.Subscript) if getattr(node.value, "attr", "") != "shape"]
    parts = [part for node in nodes for part in getattr(node.slice, "elts", [node.slice])]
    return [p for p in parts if not isinstance(p, ast.Slice) and isinstance(getattr(p, "value", 0), (int, ast.AST))]


def positions(code: Code) -> list[Any]:
    return _calls(code, {"argmin", "argmax", "nanargmin", "nanargmax", "index"})


def items(code: Code) -> list[Any]:
    return [item for node in code.all(ast.Tuple) for item in node.elts if isinstance(node.ctx, ast.Load)]


def slice_ends(code: Code) -> list[Any]:
    return [end for node in code.all(ast.Slice) for end in (node.lower, node.upper) if end]


def range_ends(code: Code) -> list[Any]:
    return [end for call in _calls(code, {"range", "arange"}) for end in call.args[:2]]


def sequences(code: Code) -> list[Any]:
    return [node.iter for node in code.all(ast.For, ast.comprehension)]


def first_rounds(code: Code) -> list[Any]:
    """Return each 1 that the counter of a loop is compared with."""
    loops = [loop for loop in code.all(ast.For, ast.comprehension) if _counts_from_zero(loop.iter)]
    counters = {code.of(getattr(loop.target, "elts", [loop.target])[0]) for loop in loops}
    tests = [node for node in code.all(ast.Compare) if isinstance(node.ops[0], (ast.Eq, ast.NotEq))]
    return [n.comparators[0] for n in tests if code.of(n.left) in counters and code.of(n.comparators[0]) == "1"]


def _counts_from_zero(node: Any) -> bool:
    return called(node) in ("range", "enumerate") and len(node.args) + len(node.keywords) == 1


def not_skipping(code: Code) -> Iterator[Change]:
    lines = (line for loop in code.all(*_LOOPS) for line in ast.walk(loop) if isinstance(line, (ast.Expr, ast.Pass)))
    idle = [line for line in dict.fromkeys(lines) if code.of(line) in ("next", "next()", "pass")]
    return each_and_all([code.put(line, "continue") for line in idle])


def return_in_loop(code: Code) -> Iterator[Change]:
    for loop in code.all(*_LOOPS):
        last = loop.body[-1]
        while isinstance(last, (ast.If, ast.With, *_LOOPS)):
            last = (getattr(last, "orelse", None) or last.body)[-1]
        if isinstance(last, ast.Return):
            yield code.move([last], loop, after=True)


def out_of_block(code: Code) -> Iterator[Change]:
    for holder, block in code.blocks():
        if isinstance(holder, (ast.If, *_LOOPS)) and code.of(holder)[:4] != "elif":
            yield from (code.move(block[-n:], holder, after=True) for n in range(1, min(len(block), 4)))


def into_block(code: Code) -> Iterator[Change]:
    for _, block in code.blocks():
        for place, holder in enumerate(block):
            if isinstance(holder, (ast.If, *_LOOPS)):
                for count in range(1, min(len(block) - place, 3)):
                    yield code.move(block[place + 1 : place + 1 + count], holder.body[-1], after=True)


def before_loop(code: Code) -> Iterator[Change]:
    for loop in code.all(*_LOOPS):
        yield from (code.move([line], loop) for line in loop.body if isinstance(line, (ast.Assign, ast.AnnAssign)))


def into_loop(code: Code) -> Iterator[Change]:
    for _, block in code.blocks():
        for line, loop in itertools.combinations(block, 2):
            if isinstance(line, ast.Assign) and isinstance(loop, _LOOPS):
                yield code.move([line], loop.body[0])


def overwritten(code: Code) -> Iterator[Change]:
    """Add to what an assignment in a loop replaces, if that had a value before the loop."""
    for loop in code.all(*_LOOPS):
        for line in (node for node in ast.walk(loop) if isinstance(node, ast.Assign)):
            target, value = code.of(line.targets[0]), code.of(line.value)
            if code.variables.get(target.partition("[")[0], loop.lineno) < loop.lineno:
                for form in ("{0} = {0} + ({1})", "{0} = {0} - ({1})", "{0} = {0} * ({1})", "{0}.append({1})"):
                    yield [code.put(line, form.format(target, value))]


def swapped_lines(code: Code) -> Iterator[Change]:
    for _, block in code.blocks():
        for first, second in zip(block, block[1:]):
            if not isinstance(second, ast.Return):
                yield code.move([first], second, after=True)


def needless_line(code: Code) -> Iterator[Change]:
    for line in code.all(ast.AugAssign, ast.Break, ast.Continue, ast.Assign, ast.Expr):
        target = line.targets[0] if isinstance(line, ast.Assign) else None
        if not (isinstance(target, ast.Name) and code.variables.get(target.id) == line.lineno):
            yield [code.put(line, "pass")]


def missing_return(code: Code) -> Iterator[Change]:
    for line in code.all(ast.Expr):
        is_print = called(line.value) == "print" and line.value.args
        yield [code.put(line, f"return {code.of(line.value.args[-1] if is_print else line.value)}")]
    for last in (body[-1] for function in code.functions if (body := body_of(function))):
        end = code.span(last)[1]
        for name in () if isinstance(last, ast.Return) else code.variables:
            yield [Splice(end, end, ""), code.insert(f"return {name}", last, after=True)]


def dropped_result(code: Code) -> Iterator[Change]:
    for line in code.all(ast.Expr):
        names = (node.id for node in ast.walk(line) if isinstance(node, ast.Name) and node.id in code.variables)
        if called(line.value) != "print" and (called(line.value) not in _IN_PLACE or code.of(line)[:3] == "np."):
            targets = list(dict.fromkeys(names))
            if called(line.value) in code.signatures:  # It may return new versions of several of its arguments.
                targets += [", ".join(targets[i : i + n]) for n in (2, 3) for i in range(len(targets) - n + 1)]
            yield from ([code.put(line, f"{target} = {code.of(line)}")] for target in targets)


def one_item(code: Code) -> Iterator[Change]:
    """Give an index to a line that changes a whole array by a number, as `x = x - 1` and `x -= 1` do."""
    names: list[Any]
    for line in code.all(ast.Assign, ast.AugAssign):
        if isinstance(line, ast.AugAssign):
            names, amount = [line.target], line.value
        elif isinstance(line.value, ast.BinOp) and code.of(line.targets[0]) == code.of(line.value.left):
            names, amount = [line.targets[0], line.value.left], line.value.right
        else:
            continue
        if isinstance(names[0], ast.Name) and isinstance(amount, ast.Constant):
            for index in (name for name in code.known_at(line) if name != names[0].id):
                yield [Splice(*code.span(name), f"{name.id}[{index}]") for name in names]


def sliced(code: Code) -> Iterator[Change]:
    """Take the first so many items in the place of one."""
    for node in code.all(ast.Subscript):
        if isinstance(node.ctx, ast.Load) and isinstance(node.slice, (ast.Name, ast.BinOp)):
            yield [code.put(node, f"({code.of(node.value)})[:{code.of(node.slice)}]")]


def listed_items(code: Code) -> Iterator[Change]:
    return _as_one_argument(code, _WITH_LIST)


def bracketed_shape(code: Code) -> Iterator[Change]:
    return _as_one_argument(code, _WITH_SHAPE)


def _as_one_argument(code: Code, names: set[str]) -> Iterator[Change]:
    calls = [call for call in _calls(code, names) if len(call.args) > 1]
    arguments = (["[{}]".format(", ".join(map(code.of, c.args))), *map(code.of, c.keywords)] for c in calls)
    return each_and_all([code.put(c, f"{code.of(c.func)}({', '.join(own)})") for c, own in zip(calls, arguments)])


def bracketed_comparisons(code: Code) -> Iterator[Change]:
    """Python reads `a < 0 | b > 1` as `a < (0 | b) > 1`."""
    splices = []
    for node in code.all(ast.Compare):
        joins = [n for n in node.comparators[:-1] if isinstance(getattr(n, "op", None), (ast.BitAnd, ast.BitOr))]
        text, start = code.of(node), code.span(node)[0]
        for join in joins[::-1]:
            sign = re.compile(r"[&|]").search(code.masked, code.span(join.left)[1])
            if sign:
                text = f"{text[: sign.start() - start]}) {sign[0]} ({text[sign.end() - start :]}"
        if joins:
            splices.append(code.put(node, f"({text})"))
    return each_and_all(splices)


def comparison_inside(code: Code) -> Iterator[Change]:
    for node in code.all(ast.Compare):
        call: Any = node.left
        if called(call) in ("any", "all") and (
            whole := call.args[0] if call.args else getattr(call.func, "value", None)
        ):
            rest = code.text[code.span(call)[1] : code.span(node)[1]]
            array = f"__import__('numpy').asarray({code.of(whole)})"
            yield [code.put(node, f"({array}{rest}).{called(call)}()")]


def kept_none(code: Code) -> Iterator[Change]:
    for line in code.all(ast.Assign, ast.Return):
        if called(call := line.value) in _IN_PLACE and isinstance(call.func, ast.Attribute):
            changed = call.args[0] if called(call) == "shuffle" and call.args else call.func.value
            yield [code.put(call, f"(lambda _: (_.{call.func.attr}{_brackets(code, call)}, _)[1])({code.of(changed)})")]
            yield [code.put(call, f"({code.of(call)}, {code.of(changed)})[1]")]


def copied_argument(code: Code) -> Iterator[Change]:
    """Copy an argument before the first line that may change it."""
    changes = [node.target for node in code.all(ast.AugAssign)]
    changes += [node for node in code.all(ast.Subscript) if isinstance(node.ctx, ast.Store)]
    changes += [call.func for call in _calls(code, {*_IN_PLACE, "pop"})]
    for node in sorted(changes, key=code.span):
        name, start = re.split(r"\W", code.of(node))[0], code.span(node)[0]
        if name in code.parameters and isinstance(code.node, ast.FunctionDef):
            copy = code.insert(f"{name} = __import__('copy').deepcopy({name})", body_of(code.node)[0])
            yield [Splice(start, start, ""), copy]


def shared_default(code: Code) -> Iterator[Change]:
    for function in code.functions:
        for arg, default in zip(function.args.args[::-1], function.args.defaults[::-1]):
            if isinstance(default, (ast.List, ast.Dict)) and (body := body_of(function)):
                yield [code.put(default, code.of(default)), code.insert(f"{arg.arg} = {arg.arg}.copy()", body[0])]


def keepdims(code: Code) -> Iterator[Change]:
    calls = [call for call in _calls(code, _REDUCTIONS) if "keepdim" not in code.of(call)]
    splices = [_with_argument(code, call, "keepdims=True") for call in calls if call.args or call.keywords]
    yield from ([splice] for splice in splices)
    yield from map(list, itertools.combinations(splices[:4], 2))


def missing_axis(code: Code) -> Iterator[Change]:
    calls = [call for call in _calls(code, _WITH_AXIS) if not {"axis", "dim"} & {k.arg for k in call.keywords}]
    for axis in ("axis=-1, keepdims=True", "axis=0", "axis=-1", "axis=1"):
        splices = [_with_argument(code, call, axis) for call in calls if isinstance(call.func, ast.Attribute)]
        yield from ([splice] for splice in splices)
        yield from map(list, itertools.combinations(splices[:3], 2))


def unpassed_argument(code: Code) -> Iterator[Change]:
    for call in _calls(code, set(code.signatures)):
        for name in code.signatures[called(call)][len(call.args) :]:
            if name not in (keyword.arg for keyword in call.keywords):
                mine = [name] if name in code.variables else sorted(code.unused)
                yield from ([_with_argument(code, call, f"{name}={value}")] for value in mine or ["True"])


def other_order(code: Code) -> Iterator[Change]:
    for call in _calls(code, {"sorted", "sort"}):
        yield [_with_argument(code, call, "reverse=True")]


def other_diagonal(code: Code) -> Iterator[Change]:
    for call in _calls(code, {"tri", "triu", "tril", "triu_indices", "tril_indices"}):
        given = [*call.args[1:2], *(k.value for k in call.keywords if k.arg in ("k", "diagonal"))]
        for offset in ("0", "1", "-1"):
            yield [code.put(given[0], offset) if given else _with_argument(code, call, f"k={offset}")]


def other_ddof(code: Code) -> Iterator[Change]:
    for call in _calls(code, {"std", "var"}):
        given = [keyword.value for keyword in call.keywords if keyword.arg == "ddof"]
        options = () if given else ("ddof=1", "correction=0")
        yield from ([code.put(value, f"1 - {code.of(value)}")] for value in given)
        yield from ([_with_argument(code, call, option)] for option in options)


def without_replacement(code: Code) -> Iterator[Change]:
    return ([_with_argument(code, call, "replace=False")] for call in _calls(code, {"choice"}))


def with_weights(code: Code) -> Iterator[Change]:
    for call in _calls(code, {"choice"}):
        for name in () if "p" in (keyword.arg for keyword in call.keywords) else code.known_at(call):
            yield from ([_with_argument(code, call, f"p={p}")] for p in (name, f"list({name}.values())"))


def without_self(code: Code) -> Iterator[Change]:
    """Put `self.` before a name that the class has as an attribute or a method."""
    members = {node.attr for node in code.all(ast.Attribute) if code.of(node.value) == "self"}
    members |= {function.name for function in code.functions if function is not code.node}
    names = [name for name in code.all(ast.Name) if name.id in members]
    for member in sorted({name.id for name in names}):
        yield from each_and_all([code.put(name, f"self.{member}") for name in names if name.id == member])


def unquoted(code: Code) -> Iterator[Change]:
    texts = (node for node in code.all(ast.Constant) if type(node.value) is str and node.value.isidentifier())
    strings = [node for node in texts if node.value in code.variables or node.value.isupper()]
    return each_and_all([code.put(node, node.value) for node in strings])


def quoted_value(code: Code) -> Iterator[Change]:
    strings = [node for node in code.all(ast.Constant) if type(node.value) is str and node.value.lower() in _QUOTED]
    converted = {argument for call in _calls(code, {"float"}) for argument in call.args}
    return each_and_all([code.put(node, _QUOTED[node.value.lower()]) for node in strings if node not in converted])


def bracketed_choice(code: Code) -> Iterator[Change]:
    for node in code.all(ast.IfExp):
        if isinstance(node.body, ast.BinOp):
            start, end = code.span(node.body.right)[0], code.span(node)[1]
            yield [Splice(start, start, "("), Splice(end, end, ")")]


def stale(code: Code) -> Iterator[Change]:
    """Replace a variable that a loop reads, and never sets, by the last item of a list that the loop adds to."""
    for loop in code.all(*_LOOPS):
        nodes = [node for statement in loop.body for node in ast.walk(statement)]
        names = [node for node in nodes if isinstance(node, ast.Name) and node.id in code.variables]
        changed = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        grown = {code.of(n.value) for n in nodes if isinstance(n, ast.Attribute) and n.attr in ("append", "extend")}
        grown |= {name for name in changed if code.variables[name] < loop.lineno}
        for node in (node for node in names if node.id not in changed):
            yield from ([code.put(node, f"{name}[-1]")] for name in sorted(grown))


def uncalled(code: Code) -> Iterator[Change]:
    used = {call.func for call in code.all(ast.Call)} | {node.value for node in code.all(ast.Attribute)}
    return ([code.put(node, f"{code.of(node)}()")] for node in code.all(ast.Attribute) if node not in used)


def _thresholds(code: Code) -> list[Any]:
    sides = [side for node in code.all(ast.Compare) for side in (node.left, *node.comparators)]
    formulas = [node for side in sides for node in ast.walk(side)]
    return [node for node in constants(code) if node in formulas]


def other_number(code: Code) -> Iterator[Change]:
    for node in constants(code):
        value = node.value
        near = [0, 1, 2, value + 1, value - 1] if abs(value) < 10 else [value * 10, value / 10]
        others = [not value] if type(value) is bool else dict.fromkeys(near)
        yield from ([code.put(node, repr(other))] for other in others if other != value)
    for line in code.all(ast.Assign):
        if isinstance(getattr(line.value, "operand", line.value), ast.Constant):
            yield from ([code.put(line.value, f"float('{end}')")] for end in ("inf", "-inf"))


def percentage(code: Code) -> Iterator[Change]:
    for node in _thresholds(code):
        if 1 < node.value <= 100:
            yield [code.put(node, f"{node.value} / 100")]
        elif 0 < node.value < 1:
            yield [code.put(node, f"{node.value * 100:g}")]


def other_separator(code: Code) -> Iterator[Change]:
    glues = [getattr(call.func, "value", None) for call in _calls(code, {"join"})]
    for new in (" ", "", "\n", ", ", ","):
        yield from each_and_all([code.put(glue, repr(new)) for glue in glues if isinstance(glue, ast.Constant)])


def swapped_items(code: Code) -> Iterator[Change]:
    lists = [node.args for node in code.all(ast.Call)] + [node.elts for node in code.all(ast.Tuple, ast.List)]
    for parts in lists + [node.values for node in code.all(ast.Dict)]:
        for a, b in itertools.combinations(parts[:5], 2):
            yield [Splice(*code.span(a), code.of(b)), Splice(*code.span(b), code.of(a))]


def regrouped(code: Code) -> Iterator[Change]:
    """Move the brackets in a sum or a product of three parts."""
    for node in code.all(ast.BinOp):
        for inner in (node.left, node.right):
            if isinstance(inner, ast.BinOp) and type(inner.op) in _OPERATORS and type(node.op) in _OPERATORS:
                outer, own = _OPERATORS[type(node.op)], _OPERATORS[type(inner.op)]
                a, b, left, right = (f"({code.of(part)})" for part in (inner.left, inner.right, node.left, node.right))
                if outer != own or outer in "-/":
                    is_left = inner is node.left
                    yield [
                        code.put(
                            node, f"{a} {own} ({b} {outer} {right})" if is_left else f"({left} {outer} {a}) {own} {b}"
                        )
                    ]


def bracketed(code: Code) -> Iterator[Change]:
    """Put brackets around a stretch of a formula that has none."""
    nodes = code.all(ast.BinOp)
    spans, inner = set(map(code.span, nodes)), {side for node in nodes for side in (node.left, node.right)}
    for formula in (node for node in nodes if node not in inner):
        for first, last in itertools.combinations(_leaves(formula)[:10], 2):
            start, end = code.span(first)[0], code.span(last)[1]
            depths = list(itertools.accumulate((c == "(") - (c == ")") for c in code.masked[start:end]))
            start, end = start + min(0, *depths), end + depths[-1] - min(0, *depths)
            if (start, end) not in spans:
                yield [Splice(start, end, f"({code.text[start:end]})")]


def _leaves(node: Any) -> list[Any]:
    return [*_leaves(node.left), *_leaves(node.right)] if isinstance(node, ast.BinOp) else [node]


def moved_bracket(code: Code) -> Iterator[Change]:
    """Move an operation into a call's brackets, or out of them."""
    for node in code.all(ast.BinOp):
        if isinstance(call := node.left, ast.Call) and call.args and type(node.op) in _OPERATORS:
            rest, first = f"{_OPERATORS[type(node.op)]} ({code.of(node.right)})", call.args[0]
            yield [
                code.put(first, f"({code.of(first)}) {rest}"),
                code.put(node.right, "0"),
                *_operator_as(code, node, "+"),
            ]
    for call in code.all(ast.Call):
        if call.args and isinstance(inner := call.args[0], ast.BinOp) and type(inner.op) in _OPERATORS:
            start, end = code.span(call)
            rest = f" {_OPERATORS[type(inner.op)]} ({code.of(inner.right)}))"
            yield [code.put(inner, code.of(inner.left)), Splice(start, start, "("), Splice(end, end, rest)]


def other_text(code: Code) -> Iterator[Change]:
    """Replace a string by a similar word from the definition or its docstring."""
    known = sorted({*re.findall(r"[\"'`]([^\"'`\n]{1,30})[\"'`]", code.text), *re.findall(r"\w+", code.text)})
    strings = [node for node in code.all(ast.Constant) if type(node.value) is str and 0 < len(node.value) < 30]
    for node in strings[:20]:
        others = [*difflib.get_close_matches(node.value, known, 4), *(other.value for other in strings[:6])]
        yield from ([code.put(node, repr(other))] for other in others if other != node.value)


def other_function(code: Code) -> Iterator[Change]:
    for call in _calls(code, set(code.signatures)):
        yield from ([code.put(call.func, name)] for name in code.signatures if name != code.node.name)


def _calls(code: Code, names: set[str]) -> list[Any]:
    return [call for call in code.all(ast.Call) if called(call) in names]


def _brackets(code: Code, call: Any) -> str:
    return code.text[code.span(call.func)[1] : code.span(call)[1]]


def _with_argument(code: Code, call: Any, argument: str) -> Splice:
    end = code.span(call)[1] - 1
    return Splice(end, end, argument if code.masked[:end].rstrip()[-1] in "(," else f", {argument}")


def _operator_as(code: Code, node: Any, operator: str) -> Change:
    start, end = code.span(node.left)[1], code.span(node.right)[0]
    return [Splice(start, end, re.sub(r"[-+*/@%]+", operator, code.masked[start:end]))]
