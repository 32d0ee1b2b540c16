import atexit
import functools
import gc
import json
import os
import re
import shutil
import textwrap
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from autograder.kit.r.installation import INSTALL, installation

from .warm_cli import WarmCli

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

collect_ignore = ["gradebook/format_2"]  # It holds a course, with checks of its own.

REPOSITORY = Path(__file__).parents[1]


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Keep the garbage collector off the millions of objects that torch and transformers make as they load."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_runtest_setup(item):
    if item.get_closest_marker("needs_r") and not installation():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"R is not installed: {INSTALL}")


@functools.cache
def warm_cli():
    cli = WarmCli()
    atexit.register(cli.close)
    return cli


class Folder:
    """A course folder, used through the command line as a person would."""

    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, name):
        return self.path / name

    def write(self, files):
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())

    def read(self, name):
        return (self.path / name).read_text("utf-8")

    def edit(self, name, old, new):
        assert old in self.read(name)
        (self.path / name).write_text(self.read(name).replace(old, new), "utf-8")

    def run(self, *args, succeeds=True, env=None):
        done = warm_cli().run(list(map(str, args)), self.path, os.environ | (env or {}))
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done

    def refusal(self, *args):
        return self.run(*args, succeeds=False).stderr

    def grade(self, assignment, path, *args, env=None):
        report = json.loads(self.run("grade", assignment, path, "--json", *args, env=env).stdout)
        return {result["student"]: result for result in report["results"]}


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    """Return a function that makes a course with `autograder init`. Its one assignment is `interest`."""
    from autograder.assignments.scaffold import start_course

    def make():
        folder = Folder(tmp_path_factory.mktemp("course"))
        start_course(folder.path)
        # `init` draws a seed, which would give the hidden checks other inputs in each run.
        folder.write({"course.yml": re.sub(r"(?m)^seed: \d+", "seed: 2650418309177541823", folder.read("course.yml"))})
        return folder

    return make


@pytest.fixture
def course(new_course):
    return new_course()


@pytest.fixture(scope="session")
def repository():
    return REPOSITORY


@pytest.fixture(scope="session")
def new_attention_course(tmp_path_factory):
    """Return a function that makes a course of the repository's `attention` alone, with a short time limit."""

    def make(settings=""):
        folder = Folder(tmp_path_factory.mktemp("attention"))
        shutil.copytree(REPOSITORY / "solutions/attention", folder / "solutions/attention")
        assignment = "  - {id: attention, title: Attention, limits: {seconds: 0.4}}\n"
        folder.write({"course.yml": f"title: Test\nseed: 8041755501\n{settings}\nassignments:\n{assignment}"})
        return folder

    return make


@pytest.fixture(scope="session")
def attention_source():
    """Return a function that writes a correct `attention.py`, with code added at the top or in one function."""

    def write(top="", scores="", weights="", attention="", bottom=""):
        top, bottom = textwrap.dedent(top), textwrap.dedent(bottom)
        scores, weights, attention = (textwrap.indent(textwrap.dedent(c), "    ") for c in (scores, weights, attention))
        return f"""import os, sys
import numpy as np
{top}

def _weights(q, k, causal):
    s = q @ k.T / q.shape[1] ** 0.5
    if causal:
        s[np.triu_indices(len(q), 1)] = -np.inf
    e = np.exp(s - s.max(1, keepdims=True))
    return e / e.sum(1, keepdims=True)

def attention_scores(queries, keys):
{scores}
    return queries @ keys.T / queries.shape[1] ** 0.5

def attention_weights(queries, keys, causal=False):
{weights}
    return _weights(queries, keys, causal)

def attention(queries, keys, values, causal=False):
{attention}
    return _weights(queries, keys, causal) @ values

question_1, question_2, question_3 = 0.73, "b", "c"
{bottom}
""".encode()

    return write


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
