"""IPython's shell, as a notebook's code finds it in a kernel. It is built on import, so that each fork has it ready."""

from __future__ import annotations

import ast
import atexit
import builtins
import contextlib
import re
import sys
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic_arguments import parse_argstring
from IPython.display import display
from IPython.utils.capture import capture_output
from IPython.utils.text import LSString, SList
from traitlets.config import Config

from autograder.kit.untrusted.denials import DENIALS

_INSTALLS = re.compile(r"[%!\s]*(\S*python\S* -m )?(pip3?|conda|mamba|uv|apt|apt-get|load_ext|reload_ext)\b")
_OUTPUT_NAME = re.compile(r"--(?:out|err)[ =]+([A-Za-z_]\w*)")
_REPETITIONS = re.compile(r"-[nr] *\d+")
# IPython is not typed throughout.
_Base: Any = InteractiveShell


class Shell(_Base):  # type: ignore[misc]
    """Touches no file of IPython's, opens no window, and starts no other program."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        atexit.unregister(self.atexit_operations)
        self.db: dict[str, Any] = {}
        # Each command or magic that was not run, other than those that install packages.
        self.skipped: list[str] = []
        # The last error that a magic such as %run caught. A kernel would show it as the cell's.
        self.caught: BaseException | None = None
        self._captures = contextlib.ExitStack()

    def begin_cell(self, text: str, count: int) -> None:
        """Add a cell to `In`. `count` is the number that Jupyter shows beside it."""
        self.end_capture()
        self.execution_count += count - self.displayhook.prompt_count
        inputs = self.history_manager.input_hist_parsed
        inputs += [""] * (count - len(inputs))
        self.history_manager.store_inputs(count, text)

    def end_cell(self, value: Any) -> None:
        """Add the value that a cell ends in to `Out` and `_`."""
        if value is not None:
            self.displayhook.update_user_ns(value)

    def begin_capture(self, line: str) -> None:
        """Do what `%%capture` does before the cell's body."""
        options = parse_argstring(self.find_cell_magic("capture"), line)  # type: ignore[no-untyped-call]
        capture = capture_output(not options.no_stdout, not options.no_stderr, not options.no_display)
        captured = self._captures.enter_context(capture)
        if options.output:
            self._captures.callback(self.user_ns.__setitem__, options.output, captured)

    def end_capture(self) -> None:
        self._captures.close()

    def system(self, cmd: str) -> None:
        self._skip(f"!{cmd}")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        self._skip(f"!{cmd}")
        DENIALS.needs(f"!{cmd}")
        return SList() if split else LSString()

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name == "timeit":  # IPython would repeat it for seconds. Only with -o can code read the timing.
            options = re.match(r"(\s*(-[nrp] *\d+|-[a-z]+)(?!\S))*", line)
            own = options[0] if options else ""
            line = f"-n1 -r{7 if 'o' in own else 1} {_REPETITIONS.sub('', own)}{line[len(own) :]}"
        if magic_name not in ("pip", "conda", "mamba", "uv") and self.find_line_magic(magic_name):
            with contextlib.suppress(*([ImportError] if magic_name.endswith("load_ext") else [])):
                return super().run_line_magic(magic_name, line, _stack_depth + 1)
        self._skip(f"%{magic_name} {line}")
        return None

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        magic = self.find_cell_magic(magic_name)
        if magic and magic.__module__ != "IPython.core.magics.script":
            return super().run_cell_magic(magic_name, line, cell)
        self._skip(command := f"%%{magic_name} {line}".strip())
        # A script sets only the names that it is given, but a magic that is not installed may set any.
        for setter in [f"{name} = ''" for name in _OUTPUT_NAME.findall(line)] if magic else ["from _ import *"]:
            with contextlib.suppress(SyntaxError), DENIALS.statement(ast.parse(setter).body[0]):
                DENIALS.needs(command)
        return None

    def _skip(self, command: str) -> None:
        DENIALS.skipped(command)
        if not _INSTALLS.match(command):
            self.skipped.append(command)

    def showtraceback(self, *args: Any, **options: Any) -> None:
        self.caught = sys.exc_info()[1]

    showsyntaxerror = showindentationerror = showtraceback

    def enable_matplotlib(self, gui: str | None = None) -> tuple[str, str]:
        return "inline", "agg"

    def ask_exit(self) -> None:
        raise SystemExit

    def init_profile_dir(self, profile_dir: Any) -> None:
        """IPython would make a folder in the user's home."""

    def init_sys_modules(self) -> None:
        """The shell gets its module in `use_ipython`."""

    def init_virtualenv(self) -> None:
        """The interpreter's own packages are the only ones."""

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no screen."""


_SETTINGS = {
    "HistoryManager": {"enabled": False, "hist_file": ":memory:"},
    "InteractiveShell": {"display_page": True},
    "DisplayFormatter": {"active_types": ["text/plain"]},
}
shell: Shell = Shell.instance(config=Config(_SETTINGS), ipython_dir=".")
# IPython imports its magics when they are first used.
for _name in ("time", "matplotlib", "cd", "config", "load_ext"):
    shell.find_line_magic(_name)


def use_ipython(module: str) -> None:
    """Make a module the shell's namespace, which gives it `get_ipython`, `display`, `In` and `Out`."""
    shell.user_module = sys.modules[module]
    shell.user_ns = vars(shell.user_module)
    own = dict(shell.user_ns)
    shell.init_user_ns()
    shell.user_ns.pop("open", None)
    shell.user_ns.update(own)
    vars(builtins).update(get_ipython=shell.get_ipython, display=display)
