"""Shows work in R as a Python module, so that questions, probes and imported names reach it as they reach any other."""

from __future__ import annotations

import builtins
import functools
import json
import os
import re
from dataclasses import replace
from types import ModuleType
from typing import Any, Callable

import numpy as np

from autograder.kit.forms import SCALARS, Signature
from autograder.kit.programs.scratch import TRACE_FILE
from autograder.kit.protocol.messages import Denied, Load, LoadProblem, LoadStep, Start
from autograder.kit.r import rds
from autograder.kit.r.from_r import OBJECT, answer_from_r, from_r
from autograder.kit.r.rds import NA_INTEGER, Vector, named_list, text
from autograder.kit.r.to_r import answer_to_r, arguments_to_r, to_r
from autograder.kit.results import Location
from autograder.kit.untrusted.denials import DENIALS
from autograder.kit.untrusted.loader import Loader, message_of
from autograder.kit.untrusted.r.session import Session, start
from autograder.kit.work import module_name

__all__ = ["RLoader", "redefine", "start"]

# The keyword of a call from one R program to another, whose values need no translating. See `RLoader._exported`.
_NATIVE = "__r__"
_UNKNOWN, _TRUE = Signature(), Vector("logical", [1])
_PROBLEMS = {"syntax": "SyntaxError", "error": "Error", "work_input": "EOFError", "work_exit": "SystemExit"}


class RObject:
    """A function or other object that stays in R."""

    def __init__(self, loader: RLoader, value: Vector, name: str = "") -> None:
        self._loader, self._value, self._name = loader, value, name
        self._number, self._where = Vector("integer", value.values), _location(value.attributes.get("place"))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._loader.call(self, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        loader = self._loader
        return from_r(loader.ask("member", number=self._number, member=text(name)), {}, loader.borrow)


class _Module(ModuleType):
    """Holds the work's functions. Its variables are read from R when they are asked for."""

    _loader: RLoader

    def __getattr__(self, name: str) -> Any:
        found = None if name.startswith("_") else self._loader.ask("get", name=text(name))
        if not found or not found.values:
            raise AttributeError(name)
        (value,) = found.values
        if value and value.kind == "logical" and not value.attributes and value.values.tolist() == [NA_INTEGER]:
            return ...  # As in the stub.
        return answer_from_r(self._loader.signature(name), value, self._loader.borrow)

    def __setattr__(self, name: str, value: Any) -> None:
        loader = self._loader
        if value is ...:
            value = Vector("logical", [NA_INTEGER])
        else:
            value = answer_to_r(loader.signature(name), value, functools.partial(loader.lend, _UNKNOWN))
        loader.ask("set", name=text(name), value=value)
        vars(self).pop(name, None)
        loader.take(loader.ask("get", name=text(name)))

    def __delattr__(self, name: str) -> None:
        self._loader.ask("remove", name=text(name))
        vars(self).pop(name, None)


class RLoader(Loader):
    def __init__(self, start: Start, announce: Callable[[LoadStep], None]) -> None:
        super().__init__(replace(start, forbid=()), announce)
        self.module = _Module(module_name(start.entry))
        vars(self.module).update(_loader=self, __file__=self.path)
        self._signatures = {name: Signature(**own) for name, own in json.loads(start.signatures or "{}").items()}
        self._stand_ins = start.stand_ins
        self._session = Session.current
        self._seed: Vector | None = Vector("integer", [0])
        self._session.listener = self._answer
        self._lent: list[Callable[[Vector], Vector | None]] = []
        self._errors: list[BaseException] = []
        self._borrowed = ModuleType("reference")
        self._source, self._has_lent = "", False

    def signature(self, name: str) -> Signature:
        return self._signatures.get(name, _UNKNOWN)

    def seed(self, seed: int | None) -> None:
        """Have the next request seed R's generator, or leave it as it is."""
        self._seed = None if seed is None else Vector("integer", [seed % 2**31])

    def load(self, source: str, request: Load) -> None:
        self._request, self._source = request, source
        self._session.settle(self._scratch)
        self.replacements.bind(self._borrowed, self.entry)
        names = [path.rpartition(":")[2] for path in self._stand_ins]
        stand_ins = named_list(**{name: text(*self.signature(name).parameters) for name in names})
        files = text(*self.sources.values())
        problems, functions = self.ask("load", files=files, scratch=text(self._scratch), stand_ins=stand_ins).values
        for problem in from_r(problems, {"list": {}}):
            kind, where = problem["kind"], self.at(int(problem["line"]))
            self.problems.append(
                LoadProblem("raised" if kind in _PROBLEMS else kind, problem["text"], where, _PROBLEMS.get(kind, ""))
            )
        self.take(functions)
        self._request = None

    def take(self, found: Vector) -> None:
        """Put the functions of a named list in the module."""
        for name, value in zip(found.attribute("names"), found.values):
            if value and OBJECT in value.attribute("class") and not name.startswith("_"):
                vars(self.module)[name] = RObject(self, value, name)

    def locate(self, error: BaseException) -> Location | None:
        return vars(error).get("where")

    def first_line(self, function: Any) -> Location | None:
        return function._where if isinstance(function, RObject) else None

    def ask(self, operation: str, **fields: Vector | None) -> Any:
        """Return the value of one of the operations in serve.R, or raise its error."""
        if self._seed:
            fields["seed"], self._seed = self._seed, None
        value, *trouble = self._session.ask(named_list(operation=text(operation), **fields)).values
        if len(trouble) > 1:
            DENIALS.report(Denied(*trouble[1].values, None))  # type: ignore[call-arg]
        if not (trouble and trouble[0]):
            return value
        kind, message, place, cause = trouble[0].values
        error = self._errors[from_r(cause)] if cause else getattr(builtins, kind.values[0])(message.values[0])
        vars(error)["where"] = _location(place)
        raise error

    def call(self, function: RObject, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        run = functools.partial(self.ask, "call", number=function._number, name=text(function._name))
        if _NATIVE in kwargs:
            return self._exported(run(arguments=self._imported(*kwargs[_NATIVE]), has_objects=_TRUE))
        signature = self.signature(function._name)
        arguments = arguments_to_r(signature, args, kwargs, functools.partial(self.lend, signature))
        answer = run(arguments=arguments, has_objects=_TRUE) if self._has_lent else run(arguments=arguments)
        return answer_from_r(signature, answer, self.borrow)

    def borrow(self, value: Vector) -> RObject:
        return RObject(self, value)

    def lend(self, signature: Signature, function: Any) -> Vector:
        """Return what R gets for a check's function, or for one of R's own objects."""

        def call(arguments: Vector) -> Vector | None:
            names = arguments.attribute("names") or [""] * len(arguments.values)
            args, kwargs, vectors = list[Any](), {}, []
            for place, (name, item) in enumerate(zip(names, arguments.values)):
                form = signature.callback.get(name) or signature.callback.get(str(place), {})
                value = from_r(item, form, self.borrow)
                if not form and item and item.kind in ("double", "integer") and type(value) is list:
                    value = np.array(value)  # A check's function is likelier to calculate with it than to append.
                elif form and form.keys() <= SCALARS and type(value) is list and value and not name:
                    vectors.append(len(args))
                kwargs.update({name: value}) if name else args.append(value)
            answer = _for_each(function, args, kwargs, vectors) if vectors else function(*args, **kwargs)
            return to_r(answer, {}, functools.partial(self.lend, signature))

        self._has_lent = True
        if isinstance(function, RObject):
            return function._value
        if not callable(function):
            raise TypeError(f"R has no value for the check's {type(function).__name__}")
        return self._as_function(call)

    def _as_function(self, call: Callable[[Vector], Vector | None]) -> Vector:
        self._lent.append(call)
        return Vector("integer", [-len(self._lent)], {"class": text(OBJECT)})

    def _exported(self, value: Vector | None) -> tuple[bytes, list[RObject]]:
        """Return a value for another R program: its bytes, and the objects that it holds, in order."""
        return rds.dumps(value), [RObject(self, replace(part)) for part in _objects_in(value)]

    def _imported(self, content: bytes, functions: list[Any]) -> Any:
        """Return what `_exported` has made. R never reads the other program's bytes, which could hold code."""
        value, remaining = rds.loads(content), iter(functions)
        for part in _objects_in(value):
            part.values = self._as_function(functools.partial(self._call_natively, next(remaining))).values
        return value

    def _call_natively(self, function: Any, arguments: Vector) -> Any:
        return self._imported(*function(**{_NATIVE: self._exported(arguments)}))

    def _answer(self, request: Vector) -> Vector:
        """Answer R's `tell`. No exception may pass through R's frames."""
        operation, *arguments = request.values
        try:
            return named_list(value=getattr(self, f"_on_{operation.values[0]}")(*arguments))
        except BaseException as error:
            self._errors.append(error)
            return named_list(cause=Vector("integer", [len(self._errors) - 1]), message=text(message_of(error)))

    def _on_call(self, number: Vector, arguments: Vector) -> Vector | None:
        return self._lent[int(from_r(number)) - 1](arguments)

    def _on_borrow(self, name: Vector, arguments: Vector) -> Any:
        return self._call_natively(getattr(self._borrowed, from_r(name)), arguments)

    def _on_step(self, *facts: Vector | None) -> Vector | None:
        """Announce a statement that could hang, and say whether to run it."""
        step, line, is_import, name, called = map(from_r, facts)
        request = self._request or Load()
        is_wanted = step not in request.skip
        if request.essentials_from is not None and step >= request.essentials_from:
            is_used = name and len(re.findall(rf"(?<![\w.]){re.escape(name)}(?![\w.])", self._source)) > 1
            is_wanted &= bool(is_used) or called in ("library", "require", "source")
        if is_wanted:
            self.announce(LoadStep(step, is_import, self.at(line)))
        return to_r(is_wanted)

    def _on_stopped(self, place: Vector | None) -> None:
        """Write down where the work is, as faulthandler does for Python, and end."""
        if where := _location(place):
            with open(os.path.join(self._scratch, TRACE_FILE), "w", encoding="utf-8") as trace:
                trace.write(f'File "{self._scratch}/{where.file}", line {where.line} in R\n')
        os._exit(1)


def _for_each(function: Any, args: list[Any], kwargs: dict[str, Any], vectors: list[int]) -> list[Any]:
    """Call a function of single values on the items of the arguments at these places, as R's own functions do."""
    rounds = range(max(len(args[place]) for place in vectors))
    calls = ([arg[n % len(arg)] if place in vectors else arg for place, arg in enumerate(args)] for n in rounds)
    return [function(*call, **kwargs) for call in calls]


def _location(place: Vector | None) -> Location | None:
    return Location(from_r(place.values[0]), int(from_r(place.values[1]))) if place else None


def _objects_in(value: Vector | None) -> list[Vector]:
    if value and OBJECT in value.attribute("class"):
        return [value]
    return [part for item in value.values for part in _objects_in(item)] if value and value.kind == "list" else []


def redefine(module: _Module, name: str, source: str, line: int = 1) -> None:
    """Run the source of one definition, which starts at that line, in the loaded work. It is sent as a Probe."""
    module._loader.take(module._loader.ask("define", source=text(source), line=Vector("integer", [line])))
