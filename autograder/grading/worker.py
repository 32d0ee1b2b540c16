"""A trusted process that holds one assignment's checks and serves the coordinator's requests."""

from __future__ import annotations

import os
import pickle
import select
import signal
import sys
import threading
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autograder.grading.answer_key import AnswerKey, Examiner
from autograder.kit.errors import UserError
from autograder.kit.programs.launcher import Launcher, SandboxFault, take_streams
from autograder.kit.programs.scratch import remove_folder
from autograder.kit.programs.spawner import Spawner

if TYPE_CHECKING:
    from autograder.isolation.forker import Server


def main(servers: dict[tuple[str, ...], Server] | None = None) -> None:
    """Both ends are ours, so pickle is safe. A request is a function of an Examiner, and its arguments."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The coordinator decides what Ctrl-C means.
    requests, replies = take_streams()

    def reply(kind: str, value: Any) -> None:
        replies.write(pickle.dumps((kind, value)))
        replies.flush()

    def serve(examiner: Examiner) -> None:
        while requests.peek(1):
            function, args = pickle.load(requests)
            try:
                reply("done", function(examiner, *args))
            except UserError as error:
                reply("refused", str(error))
            except SandboxFault as error:
                reply("fault", str(error))

    key, confined, scratch_root = pickle.load(requests)
    if sys.platform != "win32":
        threading.Thread(target=_end_on_hang_up, args=(requests.fileno(), scratch_root), daemon=True).start()
    try:
        key.open(_launcher(key, confined, scratch_root, servers), serve)
    except UserError as error:
        reply("refused", str(error))
    except SandboxFault as error:
        reply("fault", str(error))
    except BaseException:
        reply("fault", traceback.format_exc(limit=-3))
    finally:
        _end(scratch_root)


def _end_on_hang_up(requests: int, scratch_root: Path) -> None:
    """If the coordinator is killed, nobody else would stop a check that is under way."""
    hang_up = select.poll()
    hang_up.register(requests, select.POLLHUP)
    hang_up.poll()
    _end(scratch_root)


def _end(scratch_root: Path) -> None:
    """With all that it started. Fork servers end when their sockets close."""
    try:
        remove_folder(scratch_root)
    finally:
        if sys.platform != "win32" and os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)
        os._exit(0)  # Unloading torch takes a second.


def _launcher(
    key: AnswerKey, confined: bool, scratch_root: Path, servers: dict[tuple[str, ...], Server] | None
) -> Launcher:
    if not confined:
        return Spawner(scratch_root)
    from autograder.isolation.forker import Forker

    forker = Forker(scratch_root, servers)
    forker.warm(key.config.libraries)  # It imports while pytest collects.
    return forker
