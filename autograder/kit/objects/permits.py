"""What the checks do with the reference's objects, which is all that they may do with a student's.

Otherwise `abs(student.f(x) - expected) < 1e-6` would hand `expected` to any object that a student returns.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from _pytest.outcomes import Failed


class Unlearnt(Failed):
    """An object has to cross, and the checks must first be run on the reference."""


class Permits:
    """The facts of each check's run on the reference. An origin says how a value came, as in `Account()` or `.take`.

    "object ORIGIN"     the reference gave an object there, and "handle ORIGIN" if that was in no way data
    "class NAME"        one of its objects is an instance of that class of a library
    "OPERATION ORIGIN"  this check gave data to that operation of such an object
    "lent"              a check lent something
    """

    def __init__(self, facts: Mapping[str, Iterable[str]] | None = None, *, is_learning: bool = False) -> None:
        self.by_check = {check: set(own) for check, own in (facts or {}).items()}
        self._anywhere = {fact for own in self.by_check.values() for fact in own}
        self._is_learning, self._is_known = is_learning, is_learning or facts is not None
        self.check = ""

    def anywhere(self, fact: str) -> bool:
        """Return whether the fact holds in any check."""
        return self._learn(fact) or fact in self._anywhere

    def here(self, fact: str) -> bool:
        """Return whether the fact holds in the running check."""
        return self._learn(fact) or fact in self.by_check.get(self.check, ())

    def knows(self, fact: str) -> bool:
        """Return whether the fact has been learnt, without learning it."""
        return fact in self._anywhere

    @property
    def is_learning(self) -> bool:
        return self._is_learning

    def _learn(self, fact: str) -> bool:
        if not self._is_known:
            raise Unlearnt
        if self._is_learning:
            self.by_check.setdefault(self.check, set()).add(fact)
            self._anywhere.add(fact)
        return self._is_learning
