"""Refuses the ready-made calls that a course forbids. Runs on the confined side.

A forbidden name gives a stand-in when the student's own code looks it up, so it does not matter how it was imported.
Libraries and the course's given files still get the real thing.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import sys
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any, Callable

from autograder.kit.statements import DEFINITIONS, dotted_parts
from autograder.kit.untrusted.imports import AfterImport

# torch offers most functions in four places.
_TORCH_HOMES = ("torch", "torch.Tensor", "torch.special", "torch.nn.functional")


class Forbidden(BaseException):
    """Its argument is the rule, as `course.yml` spells it."""


class Guard:
    def __init__(self, rules: list[str], is_students: Callable[[str], bool]) -> None:
        """`is_students` says whether the code of a file is held to the rules."""
        self._is_students = is_students
        self._rules = {name: rule for rule in rules for name in _spellings(rule)}
        self._builtins = {name: rule for name, rule in self._rules.items() if hasattr(builtins, name)}

    def cover_builtins(self, namespace: dict[str, Any]) -> None:
        """Put stand-ins for the forbidden built-ins into one of the work's modules."""
        namespace.update({name: _stand_in(rule) for name, rule in self._builtins.items()})

    def cover_libraries(self) -> None:
        if self._rules:
            packages = {name.partition(".")[0] for name in self._rules}
            AfterImport(lambda name: name.partition(".")[0] in packages, self._cover)
            parents = {name.rsplit(".", levels)[0] for name in self._rules for levels in (0, 1, 2)}
            inside = tuple(f"{name}." for name in self._rules if name in sys.modules)
            for name in sorted(parents.union(n for n in sys.modules if inside and n.startswith(inside))):
                if name in sys.modules:
                    self._cover(sys.modules[name])

    def uses(self, statements: Iterable[ast.stmt]) -> Iterator[tuple[int, str]]:
        """Lines that plainly use a forbidden name, so that students hear of those that no public check reaches."""
        nodes = [node for statement in statements for node in ast.walk(statement)] if self._rules else []
        own = {node.name for node in nodes if isinstance(node, DEFINITIONS)}
        own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        own |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        aliases = {name: name for name in self._builtins.keys() - own}
        for node in nodes:
            if isinstance(node, ast.Import):
                for alias in node.names:
                    package = alias.name.partition(".")[0]
                    aliases[alias.asname or package] = alias.name if alias.asname else package
            elif isinstance(node, ast.ImportFrom):
                aliases.update({alias.asname or alias.name: f"{node.module}.{alias.name}" for alias in node.names})
        for node in nodes:
            if isinstance(node, ast.Call):
                first, *rest = dotted_parts(node.func) or [""]
                if first in aliases and (rule := self._rule_for(".".join([aliases[first], *rest]))):
                    yield node.lineno, rule

    def _rule_for(self, name: str) -> str | None:
        while name and name not in self._rules:
            name = name.rpartition(".")[0]
        return self._rules.get(name)

    def _cover(self, module: ModuleType) -> None:
        prefix, contents = f"{module.__name__}.", vars(module)
        whole = self._rule_for(module.__name__)
        rules = {name: whole for name in contents if not name.startswith("__")} if whole else {}
        rules.update({name.removeprefix(prefix): rule for name, rule in self._rules.items() if name.startswith(prefix)})
        self._cover_names(module, rules)
        for path, rule in rules.items():
            name, _, method = path.partition(".")
            value = contents.get(name)
            if isinstance(value, type) and method and hasattr(value, method):
                with contextlib.suppress(TypeError):  # A class written in C cannot be changed.
                    setattr(value, method, _Method(value, method, rule, self._is_students))
            elif not (method or whole) and (home := sys.modules.get(getattr(value, "__module__", ""))):
                self._cover_names(home, {name: rule} if home is not module and vars(home).get(name) is value else {})

    def _cover_names(self, module: ModuleType, rules: dict[str, str]) -> None:
        guards = {
            name: _Name(name, rule, self._is_students)
            for name, rule in rules.items()
            if callable(vars(module).get(name))
        }
        if guards:
            # Not by assignment, which some of torch's modules intercept.
            ModuleType.__setattr__(module, "__class__", type("module", (type(module),), guards))


class _Name:
    """Stands before a name in a module."""

    def __init__(self, name: str, rule: str, is_students: Callable[[str], bool]) -> None:
        self.name, self.rule, self.is_students = name, rule, is_students

    def __get__(self, owner: Any, kind: Any = None) -> Any:
        if self.is_students(sys._getframe(1).f_code.co_filename):
            return _stand_in(self.rule)
        return self.real(owner, kind)

    def real(self, owner: Any, kind: Any) -> Any:
        return self if owner is None else vars(owner)[self.name]

    def __set__(self, owner: Any, value: Any) -> None:
        vars(owner)[self.name] = value


class _Method(_Name):
    def __init__(self, kind: type, name: str, rule: str, is_students: Callable[[str], bool]) -> None:
        super().__init__(name, rule, is_students)
        self.method = next(vars(base)[name] for base in kind.__mro__ if name in vars(base))

    def real(self, owner: Any, kind: Any) -> Any:
        return self.method.__get__(owner, kind)


def _stand_in(rule: str) -> type:
    """A class, so that it can still be imported, named in a type hint or derived from."""

    class Refusing(type):
        def __call__(cls, *args: Any, **kwargs: Any) -> None:
            raise Forbidden(rule)

        def __getattr__(cls, name: str) -> type:
            if name.startswith("_"):
                raise AttributeError(name)
            return cls

    return Refusing("Forbidden", (), {})


def _spellings(rule: str) -> list[str]:
    home, _, name = rule.rpartition(".")
    if home in ("", "builtins") and hasattr(builtins, name):
        return [name, f"builtins.{name}"]
    return [f"{other}.{name}" for other in _TORCH_HOMES] if home in _TORCH_HOMES else [rule]
