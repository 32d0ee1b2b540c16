"""Work of several files, in other encodings, with slow trial lines or with unseeded randomness."""

from contextlib import closing

import pytest

from autograder.isolation.forker import Forker
from autograder.kit.checks.check import Check
from autograder.kit.checks.check_run import CheckRun
from autograder.kit.checks.verdict import conclude
from autograder.kit.files import decode_source
from autograder.kit.programs import program as programs
from autograder.kit.programs.limits import Limits
from autograder.kit.programs.program import Program
from autograder.kit.programs.spawner import Spawner
from autograder.kit.protocol import wire
from autograder.kit.protocol.messages import Call, Forbidden
from autograder.kit.results import Location
from autograder.kit.student.folder import read_work
from autograder.kit.work import RunConfig, Work

F = Call("f", wire.encode(((), {})))
SLOW = "trial{} = sum(i for i in range(10**10))\n"


@pytest.fixture(scope="module")
def forker():
    with closing(Forker()) as forker:
        yield forker


def start(launcher, source, beside=(), seconds=5, forbid=()):
    work = Work.of("work", source, {name: text.encode() for name, text in dict(beside).items()})
    return Program(launcher, work, RunConfig(Limits(seconds=seconds), forbid=forbid))


def answer(*args, seed=1, **options):
    with start(*args, **options) as program:
        program.begin_check(seed)
        reply = program.ask(F)
        return getattr(reply, "value", reply)


def result_of(program, name="f"):
    run = CheckRun(Check(name, name, name, True, 1), program, 0)
    with pytest.raises(BaseException) as caught:
        run.call(name, (), {})
    return conclude(run, caught.value)


@pytest.mark.parametrize("name", ["yaml", "cloudpickle", "numpy", "json", "random", "colorsys"])
@pytest.mark.parametrize("file", ["{}.py", "{}/__init__.py"])
def test_an_own_module_comes_before_a_library(forker, name, file):
    source = f"""import {name}, importlib, pickle, tempfile, helper
from {name} import Mine
def f():
    tempfile.mkdtemp()
    same = {name} is helper.{name} is importlib.import_module({name!r})
    return same and type(pickle.loads(pickle.dumps(Mine()))) is Mine
"""
    assert answer(forker, source, {file.format(name): "class Mine: pass", "helper.py": f"import {name}"}) is True


def test_an_own_package_imports_its_own_parts(forker):
    beside = {"yaml/__init__.py": "from yaml.a import A", "yaml/a.py": "from .b import A", "yaml/b.py": "A = 3"}
    assert answer(forker, "import yaml.b\ndef f(): return yaml.A + yaml.b.A", beside) == 6


@pytest.mark.parametrize("stray", ["import random\nroll = random.randint(1, 6)", "guess = input()"])
def test_a_stray_random_py_leaves_the_library_usable(forker, stray):
    assert answer(forker, "import random\ndef f(): return random.choice([4])", {"random.py": stray}) == 4


def test_a_laptop_finds_own_modules_first_too():
    assert answer(Spawner(), "def f():\n    import json\n    return json.A", {"json.py": "A = 2"}) == 2


def test_a_helper_keeps_its_docstring_and_future_imports(forker):
    helper = "'first'\nfrom __future__ import annotations\n'second'\ndef g(x: Unknown): pass"
    assert answer(forker, "import helper\ndef f(): return helper.__doc__", {"helper.py": helper}) == "first"


@pytest.mark.parametrize(
    ("encoding", "word"), [("shift_jis", "不可能"), ("gbk", "学"), ("koi8-r", "да"), ("latin-1", "é"), ("utf-8", "é")]
)
def test_a_coding_line_is_obeyed_in_every_file_and_once(forker, tmp_path, encoding, word):
    top = f"#!/usr/bin/python\r\n# -*- coding: {encoding} -*-\r\nA = {word!r}\r\n"
    (tmp_path / "work.py").write_bytes(f"{top}import helper\ndef f(): return A + helper.A".encode(encoding))
    (tmp_path / "helper.py").write_bytes(top.encode(encoding))
    work = read_work(tmp_path, {"entry": "work.py"})
    assert decode_source(work.files["work.py"]) == work.source
    assert answer(forker, work.source, work.listing) == 2 * word


@pytest.mark.parametrize("encoding", ["latin-1", "ascii", "nonsense", "hex", "punycode", "utf-16"])
def test_utf8_under_a_wrong_coding_line_is_still_read(encoding):
    assert decode_source(f"# coding: {encoding}\nA = 'é'".encode()) == "# coding: utf-8\nA = 'é'"


def test_any_number_of_slow_lines_costs_only_those_lines(forker):
    later = "B = list(range(3))\nB.append(7)\ndef setup():\n    global C\n    C = 100\nsetup()\n"
    slow = "".join(map(SLOW.format, range(30)))
    source = f"A = int('1000')\n{slow}{later}{slow}print(f())\ndef f(): return A + sum(B) + C\nlate = str(1)"
    with start(forker, source, seconds=0.05) as program:
        program.begin_check(0)
        assert program.ask(F).value == 1110
        assert [note.where.line for note in program.notes if note.cause.code == "line_skipped"] == [2, 3, 4, 5]
        assert result_of(program, "late").score is None


def test_a_slow_line_in_a_helper_costs_only_that_line(forker, monkeypatch):
    monkeypatch.setattr(programs, "IMPORT_SECONDS", 0.2)
    with start(forker, "from helper import f", {"helper.py": SLOW.format(1) + "def f(): return 1"}, 0.1) as program:
        assert program.ask(F).value == 1
        assert [note.where for note in program.notes] == [Location("helper.py", 1)]


def test_lines_that_are_slow_only_together_cost_nothing(forker, monkeypatch):
    monkeypatch.setattr(programs, "IMPORT_SECONDS", 0.05)
    source = "from time import process_time as now\n" + "t = now()\nwhile now() < t + 0.03: pass\n" * 100
    assert answer(forker, source + "A = int('1')\ndef f(): return A", seconds=0.2) == 1


def test_a_file_that_we_give_up_on_goes_to_a_person(forker):
    with start(forker, SLOW.format("") * 30 + "def f(): return trial", seconds=0.02) as program:
        result = result_of(program)
    assert (result.status, result.score, result.cause.code) == ("grader_error", None, "unloadable")


def test_the_work_is_loaded_before_a_check_can_start_its_clock(forker):
    with start(forker, "1 / 0") as program:
        program.begin_check(0)
        assert [note.cause.code for note in program.notes] == ["line_raised"]


DRAWS = """import os, random, secrets, uuid, numpy as np
def draw():
    random.seed()
    drawn = [np.random.default_rng().random(), np.random.RandomState().rand(), np.random.rand(), random.random()]
    return [*drawn, random.Random().random(), os.urandom(8), secrets.token_hex(), uuid.uuid4().hex]
AT_LOAD = draw()
def f(): return AT_LOAD + draw() + draw()
"""


def test_unseeded_randomness_repeats_and_still_varies(forker):
    first = answer(forker, DRAWS)
    assert first == answer(forker, DRAWS) == answer(Spawner(), DRAWS)
    assert len(set(first)) == 24
    assert not set(first[8:]) & set(answer(forker, DRAWS, seed=2))


def test_forks_draw_apart_and_repeat(forker):
    source = f"""{DRAWS}import multiprocessing
def f():
    with multiprocessing.Pool(1) as a, multiprocessing.Pool(1) as b:
        return [a.apply(draw)[0], b.apply(draw)[0], draw()[0]]
"""
    first = answer(forker, source)
    assert len(set(first)) == 3 and first == answer(forker, source)


@pytest.mark.slow
def test_torch_is_seeded_however_late_it_is_imported(forker):
    source = "def f():\n    t = __import__('torch')\n    return [t.rand(1).item(), t.seed(), t.rand(1).item()]"
    first = answer(forker, source, seconds=60)
    assert len(first) == 3 and first == answer(forker, source, seconds=60)


@pytest.mark.parametrize(
    ("rule", "call"), [("pow", "pow(2, 3)"), ("pow", "builtins.pow(2, 3)"), ("math.pow", "math.pow(2, 3)")]
)
@pytest.mark.parametrize(
    "source", ["from lib.helper import *", "import sys; sys.path.append('lib')\nfrom helper import f"]
)
def test_forbid_covers_a_helper_and_names_its_line(forker, rule, call, source):
    beside = {"lib/helper.py": f"import builtins, math\ndef f(): return {call}", "own.py": "def pow(): pass\npow()"}
    with start(forker, source, beside, forbid=(rule,)) as program:
        reply = program.ask(F)
        assert (type(reply), reply.where) == (Forbidden, Location("lib/helper.py", 2))
        assert [(note.cause.code, note.where) for note in program.notes] == [("line_forbidden", reply.where)]
