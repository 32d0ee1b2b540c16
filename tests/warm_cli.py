"""Runs the command line in forks of a process that has done the imports, which take most of a short command's time."""

import contextlib
import gc
import importlib
import os
import pickle
import pkgutil
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# An interpreter reads these as it starts, so a fork would miss a change.
READ_AT_START = ("PYTHON", "LD_", "LANG", "LC_", "DASK_", "HOME")
WARM_PACKAGES = ("cli", "workflows", "assignments", "grading", "reports")


def _settings(environment):
    return {name: value for name, value in environment.items() if name.startswith(READ_AT_START)}


class WarmCli:
    def __init__(self):
        self._settings = _settings(os.environ)
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._server = subprocess.Popen([sys.executable, "-P", __file__], stdin=theirs, stdout=subprocess.DEVNULL)

    def run(self, args, cwd, env):
        """Return what `subprocess.run` would for `python -m autograder`, with its output captured as text."""
        command = [sys.executable, "-m", "autograder", *args]
        if _settings(env) != self._settings:
            return subprocess.run(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        ours, theirs = socket.socketpair()
        with ours, tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
            with theirs:
                socket.send_fds(self._control, [b"."], [theirs.fileno(), stdout.fileno(), stderr.fileno()])
            umask = int(Path("/proc/self/status").read_text().partition("Umask:")[2].split()[0], 8)
            ours.sendall(pickle.dumps((args, str(cwd), dict(env), umask, os.sched_getaffinity(0))))
            code = int(ours.recv(16))
            stdout.seek(0)
            stderr.seek(0)
            return subprocess.CompletedProcess(command, code, stdout.read(), stderr.read())

    def close(self):
        self._control.close()
        self._server.wait()


def _serve():
    """Return only in a fork, which is then set up as the command's process."""
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for package in WARM_PACKAGES:
        for module in pkgutil.iter_modules(importlib.import_module(f"autograder.{package}").__path__):
            with contextlib.suppress(Exception):  # The command that needs it then shows the error.
                importlib.import_module(f"autograder.{package}.{module.name}")
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(control, 1, 3)[1]:
        if os.fork() == 0:
            control.close()
            return _start_command(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
    os._exit(0)


def _start_command(caller, stdout, stderr):
    """Fork again, so that one process can wait for the exit code while the server takes other commands."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if command := os.fork():
        os.write(caller, b"%d" % os.waitstatus_to_exitcode(os.waitpid(command, 0)[1]))
        os._exit(0)
    for stream, descriptor in ((1, stdout), (2, stderr)):
        os.dup2(descriptor, stream)
        os.close(descriptor)
    with open(caller, "rb") as request:
        sys.argv[1:], cwd, environment, umask, cores = pickle.load(request)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    os.umask(umask)
    os.sched_setaffinity(0, cores)
    time.tzset()
    tempfile.tempdir = None


if __name__ == "__main__":
    _serve()
    runpy.run_module("autograder", run_name="__main__", alter_sys=True)
