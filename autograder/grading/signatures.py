"""Learns the forms of the reference's arguments and answers, by watching it take the checks."""

from __future__ import annotations

import contextlib
import copy
import re
from collections.abc import Mapping, Sequence
from typing import Any

from autograder.kit.checks.steps import shown_value
from autograder.kit.forms import Form, Signature, by_place, learn
from autograder.kit.protocol.messages import Call, Get, Question, Reply, Returned


class Learner:
    def __init__(self, declared: Mapping[str, Signature], starter: str) -> None:
        self.signatures = copy.deepcopy(dict(declared))
        # The forms go to the student's process, so they may name only the keys that students are told of.
        self._keys = set(re.findall(r"\w+", starter))

    def watch(self, question: Question, reply: Reply, effects: Sequence[bytes]) -> None:
        """Note one of the reference's answers. `effects` are as in `Link.effects`."""
        if not isinstance(question, (Call, Get)):
            return
        signature = self.signatures.setdefault(question.name.rpartition(":")[2], Signature())
        if isinstance(reply, Returned):
            learn(signature.answer, shown_value(reply.encoded), self._keys)
        if isinstance(question, Call):
            self._learn_call(signature.arguments, *shown_value(question.arguments))
            for effect in effects:
                with contextlib.suppress(ValueError, TypeError):
                    if type(call := shown_value(effect)) is tuple:
                        self._learn_call(signature.callback, call[0][1:], call[1])

    def _learn_call(self, forms: dict[str, Form], args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        for place, value in by_place(args, kwargs).items():
            learn(forms.setdefault(place, {}), value, self._keys)
