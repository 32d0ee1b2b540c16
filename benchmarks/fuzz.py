"""Fuzzes our own parsers under a memory cap. Linux; needs `pip install atheris`.

    python benchmarks/fuzz.py [--seconds 20] [--seed 1] [TARGET ...]

Each target gets two searches, each in its own process. Atheris looks for exceptions that the parser does not promise.
Then a piece of a sample is repeated, to look for time that grows faster than the input.
Keep each finding as a test in tests/submissions/test_hostile_input.py.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib.util
import json
import os
import random
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

MEMORY_BYTES = 2 * 2**30
PATIENCE_SECONDS = 5
SMALL_BYTES, GROWTH = 4000, 8

REFERENCE = "import math\n\ndef f(x):\n    ### BEGIN SOLUTION\n    return x  # end it\n    ### END SOLUTION\n"
STUB = "import math\n\ndef f(x):\n    raise NotImplementedError\n"
CODE = [
    STUB,
    "@a\ndef f(x):\n    return (x,\n1)\n def g():\n  y = [\nx = 1 + \\\n2\nelse:\n",
    'ANSWER_WHY = r"""\nSo.\n"""\nfrom a import b, c\nclass A:\n """\nx = f"{x}"\n',
    "@a\nclass A:\n\tx = 1\n\t@b\n\tdef f(x:\n\t\tpass\n\tasync def g(y):\n\tdef h(): 'a\n",
    "%time x = 1\n  y = !ls\nf?\nrun_checks()\n# Cell 1\ndef f(x): display(x)\n",
]
LMS_NAMES = [
    "quillada_LATE_41_977_work-1.py",
    "LATE_anon_a1B2c_text.html",
    "Ada Quill_55_assignsubmission_file_work.py",
    "41-77 - Ada Quill - May 27, 2027 1159 PM - work.py",
    "41-77 - Ada Quill- 27 May 2027 23_59",
    "Week 1_ada_attempt_2027-05-27-23-59-00_work.py",
]
Target = tuple[Callable[[bytes], object], list[bytes]]


def on_text(parse: Callable[[str], object], samples: list[str]) -> Target:
    return lambda data: parse(data.decode(errors="replace")), [sample.encode() for sample in samples]


def wire() -> Target:
    import numpy as np

    from autograder.kit.protocol.wire import LENGTH, Malformed, decode, encode

    def parse(data: bytes) -> None:
        """The length is put right, else nearly every mutation would be refused at the door."""
        tree, _, arrays = data.partition(b"\n")
        with contextlib.suppress(Malformed):
            decode(LENGTH.pack(len(tree)) + tree + arrays)

    def sample(value: object) -> bytes:
        message = encode(value)
        end = LENGTH.size + LENGTH.unpack_from(message)[0]
        return message[LENGTH.size : end] + b"\n" + message[end:]

    plain = [[1, 2.5, None, "a", (2**70, 1j)], {"a": {1, 2}, (1,): frozenset([b"x"])}]
    arrays = [np.eye(2), np.array(["ab"]), np.float16(1), np.array([1], "M8[s]")]
    generators = [np.random.Generator(kind(1)) for kind in (np.random.PCG64, np.random.Philox, np.random.SFC64)]
    return parse, [sample(value) for value in [*plain, *arrays, *generators]]


def objects() -> Target:
    """Handles, the descriptions of their classes, and calls of what a check has lent."""
    from types import SimpleNamespace
    from unittest import mock

    from autograder.kit.objects.handles import Running
    from autograder.kit.objects.link import Link
    from autograder.kit.objects.permits import Permits
    from autograder.kit.protocol import messages, wire

    def framed(text: bytes) -> bytes:
        return wire.LENGTH.pack(len(text)) + text

    def parse(data: bytes) -> None:
        Running.run = SimpleNamespace(permits=Permits(is_learning=True), apply=lambda *_: 1, describe=lambda _: "")
        link = Link()
        wire.encode([lambda x: x, mock.Mock(), SimpleNamespace(items=[]), iter([1])], objects=link)
        link.expect("f()", True)
        link.wants_copies = False
        link.shared.marked([[1], {}])
        for line in data.split(b"\n"):
            operation, _, tree = line.partition(b" ")
            with contextlib.suppress(wire.Malformed):
                if line.startswith(b"{"):
                    link.note(messages.decode(framed(line), (messages.Class,)))
                elif operation == b"changed":
                    link.note(messages.Changed(framed(tree)))
                elif operation == b"value":
                    wire.decode(framed(tree), objects=link)
                else:
                    link.lender.answer(messages.Apply(operation.decode(errors="replace"), framed(tree)))

    classes = [
        messages.Class(0, "A", True, "", (), ("json.decoder:JSONDecoder",), ("eq", "hash", "len")),
        messages.Class(1, "E", True, "ValueError", (), ("json.decoder:JSONDecodeError",), ()),
        messages.Class(2, "P", True, "tuple", (), ("enum:Enum",), ("add", "index")),
        messages.Class(3, "B", True, "", (0,), (), ("call",)),
    ]
    known = b"".join(messages.encode(one)[wire.LENGTH.size :] + b"\n" for one in classes)
    lines = [
        b'value ["set",["object","handle",4,3],["object","class",0]]',
        b'value ["list",["object","error",5,1,["tuple","a"],"a"],["object","rich",6,2,["tuple",1]]]',
        b'value ["list",["object","rich",6,0,["dict"]],["object","lent",1],["object","part",-1,["list"]]]',
        b'changed ["list",["tuple",-1,["list",2]]]',
        b'call ["tuple",["tuple",0,["object","handle",4,0]],["dict"]]\nnext ["tuple",["tuple",3],["dict"]]',
        b'getattr ["tuple",["tuple",1,"a"],["dict"]]\nupdate ["tuple",["tuple",2,"items",["list",1]],["dict"]]',
    ]
    return parse, [known + line for line in lines]


def statements() -> Target:
    from autograder.kit.statements import split

    return on_text(split, CODE)


def markers() -> Target:
    from autograder.kit.errors import UserError
    from autograder.languages.python.starter import make_stub

    def parse(text: str) -> None:
        with contextlib.suppress(UserError):
            make_stub(text, "work.py")

    return on_text(parse, [REFERENCE, "### BEGIN SOLUTION\nx = 1\n### END SOLUTION\nclass A:\n    pass\n"])


def names() -> Target:
    from autograder.integrations.lms import blackboard, brightspace, canvas, moodle
    from autograder.languages.other_files import is_named_for

    def parse(text: str) -> None:
        for lms in (blackboard, brightspace, canvas, moodle):
            lms.parse_name(text)
        is_named_for(text, "work")

    return on_text(parse, [*LMS_NAMES, "Copy of work (1) - copy 2 final.py.txt"])


def _upload(name: str, content: bytes) -> None:
    """What the coordinator does with a student's file."""
    from autograder.course.settings import Question
    from autograder.languages.by_hand import unmarked
    from autograder.languages.found import Wanted, work_hash
    from autograder.languages.release import Release
    from autograder.languages.runtime import runtime_for
    from autograder.languages.unusable import Unusable
    from autograder.submissions.entries import Reader

    runtime, wanted = runtime_for("work.py"), Wanted("work.py", [Release({"work.py": STUB.encode()}, "work.py")])
    with contextlib.suppress(Unusable):
        files = Reader().unzip({name: content, "stub.py": STUB.encode()})
        found = runtime.find_work(files, wanted)
        writing = runtime.find_writing(files, found, wanted)
        unmarked([Question(id="why", title="Why", rubric={"Right": 1}, prompt="Say why.")], found, writing)
        work_hash(found, writing)


def _notebook(text: str) -> bytes:
    cells = [
        {"cell_type": "raw" if part[:1] == "~" else "code", "source": part.lstrip("~")} for part in text.split("|")
    ]
    return json.dumps({"cells": cells}).encode()


def upload() -> Target:
    return lambda data: _upload("work.py", data), [code.encode() for code in CODE]


def notebook() -> Target:
    return lambda data: _upload("work.ipynb", data), [_notebook(code) for code in CODE]


def cells() -> Target:
    return on_text(lambda text: _upload("work.ipynb", _notebook(text)), [*CODE, "x = 1|~def f(): pass|%%bash\nls"])


TARGETS = {target.__name__: target for target in (wire, objects, statements, markers, names, upload, notebook, cells)}


def seek_crashes(name: str, seconds: int, seed: int) -> None:
    atheris = importlib.import_module("atheris")
    with atheris.instrument_imports(include=["autograder"]):
        parse, samples = TARGETS[name]()
        parse(samples[0])
    for number, sample in enumerate(samples):
        Path(f"sample-{number}").write_bytes(sample)
    options = [f"-max_total_time={seconds}", f"-seed={seed}", f"-timeout={PATIENCE_SECONDS}", "-max_len=2000"]
    atheris.Setup([name, ".", *options, "-verbosity=0", "-print_final_stats=1", "-print_funcs=0"], parse)
    atheris.Fuzz()


def seek_growth(name: str, seconds: int, seed: int) -> None:
    parse, samples = TARGETS[name]()
    parse(samples[0])
    chance, deadline, tried = random.Random(seed), time.monotonic() + seconds, 0
    signal.signal(signal.SIGPROF, lambda *_: sys.exit(f"over {PATIENCE_SECONDS} s"))

    def cost(data: bytes) -> float:
        signal.setitimer(signal.ITIMER_PROF, PATIENCE_SECONDS)
        started = time.thread_time()
        parse(data)
        signal.setitimer(signal.ITIMER_PROF, 0)
        return time.thread_time() - started

    while time.monotonic() < deadline:
        sample = chance.choice(samples)
        tokens = re.findall(chance.choice([rb"\w+|\W", rb".*\n|.+"]), sample)
        start = chance.randrange(len(tokens))
        end = start + chance.choice([1, 1, 2, 2, 3, 4, len(tokens)])
        before, piece, after = (b"".join(part) for part in (tokens[:start], tokens[start:end], tokens[end:]))
        after = chance.choice([after, after, b"", b"\n$"])
        small, large = (before + piece * (SMALL_BYTES // len(piece) * factor) + after for factor in (1, GROWTH))
        try:
            # Three times, since a busy machine can slow any one run.
            if all(cost(large) > max(0.05, 3 * GROWTH * cost(small)) for _ in range(3)):
                sys.exit("time grows faster than the input")
        except (Exception, SystemExit):
            print(f"input: {before!r} + {piece!r} * {SMALL_BYTES // len(piece) * GROWTH} + {after!r}", flush=True)
            raise
        tried += 1
    print(f"{tried} repetitions tried")


SEARCHES = {"crashes": seek_crashes, "growth": seek_growth}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=20, help="for each target")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--search", choices=SEARCHES, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {', '.join(unknown)}")
    if not importlib.util.find_spec("atheris"):
        parser.error("first run: pip install atheris")
    if options.search:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        SEARCHES[options.search](options.targets[0], max(1, options.seconds // 2), options.seed)
        return
    findings = 0
    for name in options.targets or TARGETS:
        for search in SEARCHES:
            with tempfile.TemporaryDirectory() as folder:
                settings = [f"--search={search}", f"--seconds={options.seconds}", f"--seed={options.seed}"]
                done = subprocess.run(
                    [sys.executable, Path(__file__).resolve(), name, *settings],
                    cwd=folder,
                    env=os.environ | {"OMP_NUM_THREADS": "1"},
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    text=True,
                    errors="replace",
                )
                if done.returncode:
                    findings += 1
                    inputs = [file.read_bytes() for file in Path(folder).glob("*-*") if "sample" not in file.name]
                    print(f"{name}, {search}: FOUND", done.stdout[-1500:], *inputs, sep="\n", flush=True)
                else:
                    runs = re.findall(r"executed_units: *(\d+)|(\d+) repetitions", done.stdout)
                    print(f"{name}, {search}: nothing in {''.join(runs[-1])} inputs", flush=True)
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()
