"""Embeds R in this process, so that a fork has it ready. Each request and reply is a value in R's own format."""

from __future__ import annotations

import ctypes
import json
import os
import signal
import sys
from pathlib import Path
from typing import Any, Callable

from autograder.kit.r import rds

_SEXP, _RAW = ctypes.c_void_p, 24
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "Rf_allocVector": (_SEXP, ctypes.c_int, ctypes.c_ssize_t),
    "Rf_protect": (_SEXP, _SEXP),
    "Rf_lang2": (_SEXP, _SEXP, _SEXP),
    "Rf_install": (_SEXP, ctypes.c_char_p),
    "Rf_defineVar": (None, _SEXP, _SEXP, _SEXP),
    "Rf_xlength": (ctypes.c_ssize_t, _SEXP),
    "RAW": (_SEXP, _SEXP),
    "R_tryEval": (_SEXP, _SEXP, _SEXP, _SEXP),
    "R_ParseEvalString": (_SEXP, ctypes.c_char_p, _SEXP),
    "R_PreserveObject": (None, _SEXP),
    "R_MakeExternalPtr": (_SEXP, _SEXP, _SEXP, _SEXP),
}
# With a larger heap, neither starting nor a short run collects. A fork would copy each page with a gap that it fills.
_ARGUMENTS = (b"R", b"--vanilla", b"--no-echo", b"--no-readline", b"--min-nsize=2M", b"--min-vsize=96M")
_ENVIRONMENT = {"LANGUAGE": "en", "TZ": "UTC", "R_ENABLE_JIT": "0", "CLI_NO_THREAD": "1"}


class Session:
    """The one R of this process."""

    current: Session

    def __init__(self, library: str, environment: dict[str, str], packages: list[str]) -> None:
        os.environ.update(environment | _ENVIRONMENT)
        for blas in Path(library).parent.glob("libRblas.*"):  # R's own start-up script puts it on the linker's path.
            ctypes.CDLL(str(blas), ctypes.RTLD_GLOBAL)
        self._r = r = ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
        for name, (result, *arguments) in _FUNCTIONS.items():
            getattr(r, name).restype, getattr(r, name).argtypes = result, arguments
        ctypes.c_int.in_dll(r, "R_SignalHandlers").value = 0
        r.Rf_initEmbeddedR(len(_ARGUMENTS), (ctypes.c_char_p * len(_ARGUMENTS))(*_ARGUMENTS))
        ctypes.c_int.in_dll(r, "R_Interactive").value = 0
        # Answers what R's `tell` asks.
        self.listener: Callable[[Any], rds.Vector] = lambda request: rds.named_list()
        self._callbacks = (
            ctypes.CFUNCTYPE(_SEXP, _SEXP)(lambda raw: self._to_raw(self.listener(self._from_raw(raw)))),
            ctypes.CFUNCTYPE(None, _SEXP, ctypes.c_int, ctypes.c_int)(_write_console),
            ctypes.CFUNCTYPE(None, ctypes.c_int)(self._interrupt),
        )
        listener, console, _ = (ctypes.cast(callback, _SEXP) for callback in self._callbacks)
        for name in ("R_Outputfile", "R_Consolefile", "ptr_R_WriteConsole"):
            _SEXP.in_dll(r, name).value = None
        _SEXP.in_dll(r, "ptr_R_WriteConsoleEx").value = console.value
        self._own = r.R_ParseEvalString(b"new.env(parent = baseenv())", _SEXP.in_dll(r, "R_BaseEnv"))
        r.R_PreserveObject(self._own)
        pointer = r.R_MakeExternalPtr(listener, r.Rf_install(b"native symbol"), _SEXP.in_dll(r, "R_NilValue"))
        r.Rf_defineVar(r.Rf_install(b"python"), r.Rf_protect(pointer), self._own)
        code = b"\n".join((Path(__file__).parent / name).read_bytes() for name in ("load.R", "serve.R"))
        r.R_ParseEvalString(b"{%b\nprepare(c(%b)); warm_up()}" % (code, json.dumps(packages)[1:-1].encode()), self._own)
        self._serve = r.Rf_install(b"serve")
        self._temp = ctypes.c_char_p.in_dll(r, "R_TempDir")
        os.rmdir(self._temp.value or b"")

    def settle(self, scratch: str) -> None:
        """Give this fork its own folder, and make the signal that stops it interrupt R."""
        self._temp.value = self._folder = os.fsencode(scratch)
        ctypes.CDLL(None).signal(int(signal.SIGUSR1), self._callbacks[2])

    def ask(self, request: rds.Vector) -> Any:
        r = self._r
        call = r.Rf_protect(r.Rf_lang2(self._serve, r.Rf_protect(self._to_raw(request))))
        raw = r.R_tryEval(call, self._own, ctypes.byref(ctypes.c_int()))
        r.Rf_unprotect(2)
        if not raw:
            raise RuntimeError("the code left R's evaluation without an answer")
        return self._from_raw(raw)

    def _to_raw(self, value: rds.Vector) -> Any:
        content = rds.dumps(value)
        raw = self._r.Rf_allocVector(_RAW, len(content))
        ctypes.memmove(self._r.RAW(raw), content, len(content))
        return raw

    def _from_raw(self, raw: Any) -> Any:
        return rds.loads(ctypes.string_at(self._r.RAW(raw), self._r.Rf_xlength(raw)))

    def _interrupt(self, number: int) -> None:
        ctypes.c_int.in_dll(self._r, "R_interrupts_pending").value = 1


def _write_console(content: Any, size: int, is_error: int) -> None:
    (sys.stderr if is_error else sys.stdout).write(ctypes.string_at(content, size).decode(errors="replace"))


def start(settings: str) -> None:
    """Start R. `settings` holds the arguments of Session, as JSON."""
    Session.current = Session(**json.loads(settings))
