"""Starts a worker and its fork server as one process, so that the libraries are imported once for both.

It is started with the fork server's bare environment, and splits before it has read anything from the coordinator.
"""

from __future__ import annotations

import os
import pickle
import socket
import sys
import traceback

from autograder.isolation import fork_server


def main() -> None:
    libraries = tuple(sys.argv[1:])
    fork_server.preload(libraries)
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    stderr, their_stderr = os.pipe()
    server = os.fork()
    if server == 0:
        try:
            os.dup2(theirs.fileno(), 0)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            os.dup2(their_stderr, 2)
            os.close(their_stderr)
            os.close(stderr)
            ours.close()
            theirs.close()
            fork_server.serve()
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    theirs.close()
    os.close(their_stderr)
    environment, path = pickle.load(open(0, "rb", buffering=0, closefd=False))  # noqa: SIM115
    os.environ.clear()
    os.environ.update(environment)
    sys.path += [place for place in path if place not in sys.path]

    from autograder.grading import worker
    from autograder.isolation.forker import Server

    worker.main({libraries: Server(ours, server, stderr)})
