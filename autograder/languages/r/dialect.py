"""What the checks need to know of work in R."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from autograder.kit.causes import Cause
from autograder.kit.dialect import Dialect
from autograder.kit.errors import printable, shorten
from autograder.kit.programs.launcher import SandboxFault
from autograder.kit.r.causes import R_CAUSES
from autograder.kit.r.installation import INSTALL, Installation, installation
from autograder.kit.rules import Rules, Structure
from autograder.kit.work import Work
from autograder.languages.outline import own_name

if TYPE_CHECKING:
    from autograder.kit.checks.steps import Code, Step
    from autograder.kit.forms import Signature
    from autograder.kit.values.base import Difference

_LOADER = "autograder.kit.untrusted.r.loader"
# These take a third of a second to load, so work that names one gets a fork server that has them all.
_TIDYVERSE = ("dplyr", "tidyr", "purrr", "stringr", "tibble", "readr", "ggplot2")
_USES_TIDYVERSE = re.compile(rf"^[^#\n]*?\b(?:tidyverse|{'|'.join(_TIDYVERSE)})\b", re.MULTILINE)
_ANY_KIND = (ValueError, TypeError, KeyError, IndexError, ZeroDivisionError, OverflowError, FileNotFoundError)
# R's errors have no such kinds, so `stop()` is of all that a check may expect.
_Stop = type("RuntimeError", (RuntimeError, *_ANY_KIND), {"__str__": BaseException.__str__})
_SAME_IN_R = ("sum", "mean", "exp", "log", "sqrt", "sin", "cos", "tanh", "abs")
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^", ast.MatMult: "%*%"}


@dataclass(frozen=True)
class RDialect(Dialect):
    name = "r"
    loader = f"{_LOADER}:RLoader"
    stub_line = r"[^#]*\.NotYetImplemented\b"
    reads_checks = False
    clock = r"\b(Sys\.\w+|(proc|system)\.time|date|now|today|timestamp|tempfile|tempdir|getwd)\b"
    state = r"<<-|->>|:=|\b(assign|options|eval|file|write[\w.]*|save\w*|set[A-Z]\w*|R6\w*|parent\.frame)\b|[eE]nv"
    # Those that the course's own code uses, to be loaded before the fork.
    packages: tuple[str, ...] = ()

    def libraries(self, listing: Mapping[str, str]) -> list[str]:
        found = _installed()
        packages = self.packages + (_TIDYVERSE if any(map(_USES_TIDYVERSE.search, listing.values())) else ())
        settings = {"library": found.library, "environment": found.environment, "packages": packages}
        return [f"{_LOADER} {json.dumps(settings)}"]

    def readable(self) -> tuple[str, ...]:
        return _installed().folders

    def watched(self, forbid: Sequence[str]) -> tuple[str, ...]:
        return ()

    def given_digests(self, starter: Work) -> list[str]:
        from autograder.languages.r.rules import given_digests

        return given_digests(starter)

    def structure(self, work: Work, rules: Rules) -> Structure:
        from autograder.languages.r.rules import RStructure

        return RStructure(work, rules)

    def raised(self, error: BaseException) -> BaseException:
        if type(error) is not RuntimeError:
            return error
        stop: BaseException = _Stop(*error.args)
        vars(stop).update(vars(error))
        return stop

    def worded(self, cause: Cause) -> Cause:
        if "because" in cause.facts:
            cause = cause.because(self.worded(Cause(**cause.facts["because"])))
        return replace(cause, facts={**cause.facts, "dialect": self.name}) if cause.code in R_CAUSES else cause

    def show(self, value: Any, answer_of: str = "") -> str:
        from autograder.kit.r.notation import code, deparse
        from autograder.kit.r.to_r import answer_to_r
        from autograder.kit.values.base import Printer

        shown = answer_to_r(self._signature(answer_of), value, lambda part: code(repr(part)))
        return shorten(printable(deparse(shown, Printer())), Printer.most_characters)

    def detail(self, difference: Difference) -> str:
        return ""  # It counts from 0, and writes values as Python does.

    def code_for(self, step: Step, earlier: Sequence[Step], link: Any) -> Code:
        from autograder.kit.checks.steps import Code, shown_value
        from autograder.kit.r.notation import arguments, code, name_code
        from autograder.kit.r.to_r import arguments_to_r
        from autograder.kit.values.base import CodePrinter

        name, printer = own_name(step.name), CodePrinter()
        if step.operation == "get":
            return Code(name, False)
        if step.operation != "function":
            return Code("# The check's own steps with your functions.", False)

        def lend(shown: Any) -> Any:
            return code(_function_in_r(repr(shown)) or printer.cut("<the check's function>"))

        args, kwargs = shown_value(step.arguments, link)
        parts = arguments(arguments_to_r(self._signature(name), args, kwargs, lend), printer)
        inside = ", ".join(parts) if sum(map(len, parts)) + len(name) <= 70 else "\n  " + ",\n  ".join(parts) + "\n"
        text = f"{name_code(name)}({inside})"
        is_whole = printer.is_whole and len(text) <= printer.most_characters and step.fingerprint is not None
        return Code(shorten(printable(text), printer.most_characters), is_whole)

    def _signature(self, name: str) -> Signature:
        from autograder.kit.forms import Signature

        return (self.signatures or {}).get(own_name(name)) or Signature()


def _installed() -> Installation:
    if not (found := installation()):
        raise SandboxFault(f"R is not installed. On Debian and Ubuntu: {INSTALL}")
    return found


def _function_in_r(source: str) -> str:
    """Return a check's lambda as an R function, if it is plain arithmetic, and otherwise nothing."""

    def write(node: ast.AST) -> str:
        match node:
            case ast.Lambda(args, body):
                return f"function({', '.join(argument.arg for argument in args.args)}) {write(body)}"
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return f"{operand(left)} {_OPERATORS[type(op)]} {operand(right)}"
            case ast.UnaryOp(ast.USub(), value):
                return f"-{operand(value)}"
            case ast.Call(ast.Attribute(ast.Name("np"), name), [value], []) if name in _SAME_IN_R:
                return f"{name}({write(value)})"
            case ast.Call(ast.Attribute(ast.Name("np"), "array"), [ast.List(items)], []):
                return f"c({', '.join(map(write, items))})"
            case ast.Name() | ast.Constant(int() | float()):
                return ast.unparse(node)
        raise SyntaxError

    def operand(node: ast.AST) -> str:
        return f"({write(node)})" if isinstance(node, (ast.BinOp, ast.UnaryOp)) else write(node)

    try:
        return write(ast.parse(source, mode="eval").body)
    except SyntaxError:
        return ""
