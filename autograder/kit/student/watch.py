"""`python handin.py --watch`: runs the public checks again each time that the work is saved."""

from __future__ import annotations

import contextlib
import importlib.util
import time
from pathlib import Path
from typing import Any

from autograder.kit.errors import UserError
from autograder.kit.student.folder import read_work
from autograder.kit.student.standby import Standby
from autograder.kit.work import Work

_LOOK_SECONDS = 0.1
# Some editors save by removing the file and writing another.
_PATIENT_LOOKS = 10


def watch(folder: Path, settings: dict[str, Any]) -> int:
    """Check until Ctrl-C. Each run is a new pytest, so that it gives what `python -m pytest` would."""
    if not importlib.util.find_spec("pytest"):
        raise ImportError("No module named 'pytest'")
    checked: Work | None = None
    misses = 0
    with contextlib.suppress(KeyboardInterrupt), contextlib.closing(Standby(folder)) as standby:
        while True:
            try:
                work, misses = read_work(folder, settings), 0
            except (UserError, OSError) as error:
                if not checked:
                    raise
                if (misses := misses + 1) == _PATIENT_LOOKS:
                    print(f"\n{error}", flush=True)
            else:
                if work != checked:
                    checked = work
                    print(f"\n{time.strftime('%H:%M:%S'):-^60}", flush=True)
                    standby.run(list(settings["checks"]))
                    print("\nSave your work to check it again, or press Ctrl-C to stop.", flush=True)
            time.sleep(_LOOK_SECONDS)
    print("\nNothing was packed. To pack your work, run: python handin.py")
    return 0
