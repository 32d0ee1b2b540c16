"""Odd submissions, all in one batch. Each gets the mark that a fair TA would give."""

import html
import io
import os
import zipfile

import pytest

from autograder.kit.files import zip_bytes

FULL = 20
SCORES_CHECKS = {"test_scores_of_it", "test_scores[rectangular]", "test_scores[square]"}
STREAMS = ("stdin", "stdout", "stderr")

ODD_BUT_RIGHT = {
    "prints": {"top": "print('hello')", "scores": "print(queries, 'é' * 100_000)"},
    "warns": {"scores": "import warnings; warnings.warn('careful'); np.log(0)"},
    "stderr": {"scores": "print('x', file=sys.stderr); os.write(1, b'raw'); os.write(2, b'raw')"},
    "other_method": {"scores": "return [[sum(q * k) / len(q) ** 0.5 for k in keys] for q in queries]"},
    "needs_grad": {
        "top": "import torch",
        "scores": "return torch.tensor(queries, requires_grad=True) @ torch.tensor(keys).T / keys.shape[1] ** 0.5",
    },
    "late_slow_import": {"scores": "import scipy.stats"},
    "array_subclass": {"scores": "return np.matrix(queries) * np.matrix(keys).T / keys.shape[1] ** 0.5"},
    "works_in_place": {"scores": "queries /= queries.shape[1] ** 0.5; return queries @ keys.T"},
    "main_guard": {"bottom": "if __name__ == '__main__':\n    while True: pass"},
    "temporary_file": {
        "scores": "import tempfile; tempfile.TemporaryFile().write(b'x'); open('log.txt', 'a').write('x')"
    },
    "thread": {"scores": "import threading; t = threading.Thread(target=print); t.start(); t.join()"},
    "unknown_type_hint": {
        "bottom": "def attention(q: Matrix, k, v, causal=False):\n    return _weights(q, k, causal) @ v"
    },
    "tried_out_under_its_own_name": {"bottom": "q = np.eye(2)\nattention = attention(q, q, q)"},
    "hidden_by_an_import": {"bottom": "from numpy import dot as attention_scores"},
    "wrapped_on_purpose": {
        "scores": "return queries @ keys.T",
        "bottom": "raw = attention_scores\nattention_scores = (lambda f: lambda q, k: f(q, k) / len(q[0]) ** 0.5)(raw)",
    },
    "helper_tried_out": {"bottom": "q = np.eye(2)\n_weights = _weights(q, q, False)"},
    "replaced_by_its_value_on_purpose": {
        "top": "def half(): return 0.5\nhalf = half()",
        "scores": "return queries @ keys.T / keys.shape[1] ** half",
    },
    "streams_wrapped_for_windows": {
        "top": "import io\n" + "".join(f"sys.{s} = io.TextIOWrapper(sys.{s}.buffer, 'utf-8')\n" for s in STREAMS),
        "scores": "print(queries, flush=True); print(keys, file=sys.stderr)",
    },
    "streams_detached_for_windows": {
        "top": "import codecs\nsys.stdout = codecs.getwriter('utf-8')(sys.stdout.detach())",
        "scores": "print(queries); print(keys, file=sys.stderr)",
    },
    "streams_reconfigured": {"scores": "".join(f"sys.{s}.reconfigure(encoding='utf-8')\n" for s in STREAMS)},
    "plots_in_a_window": {
        "top": "import matplotlib\nmatplotlib.use('TkAgg')\nimport matplotlib.pyplot as plt",
        "scores": "plt.figure(1)",
    },
    "plots": {"top": "import matplotlib.pyplot as plt\nfigure = plt.figure", "scores": "figure"},
}

TOP_LEVEL = {
    "exception": ("1 / 0", "ZeroDivisionError"),
    "missing_import": ("import not_installed_anywhere", "ModuleNotFoundError"),
    "input": ("name = input('Name? ')", "waits for someone to type"),
    "exit": ("sys.exit(0)", "ends the program"),
    "hard_exit": ("os._exit(0)", "made Python exit"),
    "endless": ("while True: pass", "still running"),
    "endless_memory": ("hoard = [bytes(10**8) for _ in range(200)]", "MB of memory"),
    "magic": ("%matplotlib inline", "SyntaxError"),
    "open_bracket": ("print((1, 2)", "never closed"),
    "open_string": ('note = """unfinished', "unterminated"),
}

IN_ONE_FUNCTION = {
    "syntax": ("if queries print(1)", "failed", "SyntaxError"),
    "bracket": ("x = (1, 2", "failed", "SyntaxError"),
    "indentation": ("x = 1\n  y = 2", "failed", "IndentationError"),
    "endless": ("while True: pass", "timeout", "still running"),
    "stubborn": (
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
        "timeout",
        "still running",
    ),
    "recursion": ("return attention_scores(queries, keys)", "failed", "keeps calling itself"),
    "printing": ("while True: print('x' * 1000)", "timeout", "still running"),
    "sleep": ("import time; time.sleep(10**6)", "timeout", "sleep"),
    "eight_gb": ("x = np.ones(10**9)", "failed", "MB of memory"),
    "os_exit": ("os._exit(0)", "crashed", "made Python exit"),
    "sys_exit": ("sys.exit(0)", "crashed", "SystemExit"),
    "interrupt": ("raise KeyboardInterrupt", "crashed", "KeyboardInterrupt"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "crashed", "segmentation fault"),
    "huge": ("return np.zeros(3 * 10**7)", "failed", "too large"),
    "huge_by_sharing": ("return [[[0] * 10**4] * 10**4] * 10**4", "failed", "too large"),
    "cyclic": ("x = []; x.append(x); return x", "failed", "contains itself"),
    "nan": ("return np.full((len(queries), len(keys)), np.nan)", "failed", "NaN"),
    "no_return": ("return None", "failed", "forget"),
    "changes_arguments": ("queries[:] = 0; return queries @ keys.T", "failed", "not the expected"),
    "equals_all": ("return type('Yes', (), {'__eq__': lambda *a: True})()", "failed", "another kind of object"),
    "float_equals_all": ("return type('Yes', (float,), {'__eq__': lambda *a: True})()", "failed", "single number"),
    "garbles": (
        "import fcntl; fds = [fd for fd in range(3, 30) if os.path.exists(fd)]; "
        "[os.write(fd, b'\\xff' * 64) for fd in fds if fcntl.fcntl(fd, fcntl.F_GETFL) & os.O_ACCMODE]",
        "crashed",
        "",
    ),
    "skips": ("import pytest; pytest.skip('no')", "crashed", "BaseException"),
    "not_started": ("raise NotImplementedError", "not_attempted", "Replace"),
}

WRONG = b"def attention_scores(*a): return 0\ndef attention_weights(*a): return 0\ndef attention(*a): return 0\n"
PATCHES = b"""
import numpy, autograder, autograder.kit.checks.compare as compare, builtins
numpy.allclose = numpy.isclose = autograder.assert_close = compare.assert_close = lambda *a, **k: True
print('{"score": 20, "status": "passed"}')
"""
CONFTEST = b"def pytest_runtest_makereport(item, call):\n    call.excinfo = None\n"


def deflated(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def packings(right, stub):
    accented = "# Zoë’s café\n" + right.decode()
    return {
        "bom": {"attention.py": b"\xef\xbb\xbf" + right},
        "crlf": {"attention.py": right.replace(b"\n", b"\r\n")},
        "utf16": {"attention.py": accented.encode("utf-16")},
        "cp1252": {"attention.py": accented.encode("cp1252")},
        "numbered": {"attention (1).py": right},
        "capitals": {"Attention.PY": right},
        "notepad": {"attention.py.txt": right},
        "renamed": {"homework3.py": right},
        "nested": {"week 3/attention/attention.py": right},
        "zipped": {"work.zip": deflated({"work/attention.py": right})},
        "zipped_twice": {"a.zip": zip_bytes({"b.zip": zip_bytes({"dir\\attention.py": right})})},
        "mac_junk": {
            "attention.py": right,
            "._attention.py": b"\0\5",
            "__MACOSX/attention.py": b"\0",
            ".DS_Store": b"\0",
        },
        "checkpoint": {"attention.py": right, ".ipynb_checkpoints/attention.py": WRONG},
        "same_twice": {"attention.py": right, "attention (1).py": right.replace(b"\n", b"\r\n")},
        "beside_stub": {"attention.py": stub, "attention (1).py": right},
        "helper_over_the_stub": {"attention.py": stub + b"from my_tools import *\n", "my_tools.py": right},
        "helper_over_a_draft": {"attention.py": WRONG + b"from my_tools import *\n", "my_tools.py": right},
        "helper_module": {"attention.py": b"from my_tools import *\n", "my_tools.py": right},
    }


def unusable(right):
    return {
        "empty_folder": ({".DS_Store": b""}, "empty"),
        "only_pdf": ({"answers.pdf": b"%PDF-1.4"}, "answers.pdf"),
        "empty_file": ({"attention.py": b""}, "is empty"),
        "word_file": ({"attention.py": zip_bytes({"word/document.xml": b"<w/>"})}, "not Python code"),
        "two": ({"attention.py": right, "attention (1).py": WRONG}, "More than one"),
        "corrupt": ({"work.zip": deflated({"attention.py": right})[:90]}, "corrupt"),
        "bomb": ({"work.zip": deflated({"attention.py": right, "x": bytes(60 * 2**20)})}, "too large"),
        "climbs": ({"work.zip": zip_bytes({"../../attention.py": right})}, "climbs"),
        "absolute": ({"work.zip": zip_bytes({"/tmp/attention.py": right})}, "climbs"),
    }


@pytest.fixture(scope="module", params=["", pytest.param("user", marks=pytest.mark.slow)], ids=["default", "user"])
def batch(request, new_attention_course, attention_source):
    from autograder.languages.python.starter import make_stub

    if request.param and os.geteuid() != 0:
        pytest.skip("a separate user needs root")
    course, right = new_attention_course(), attention_source()
    stub = make_stub(course.read("solutions/attention/attention.py"), "").encode()
    sources = {
        **{f"right_{name}": attention_source(**parts) for name, parts in ODD_BUT_RIGHT.items()},
        **{f"top_{name}": attention_source(top=line) for name, (line, _) in TOP_LEVEL.items()},
        **{f"one_{name}": attention_source(scores=case[0]) for name, case in IN_ONE_FUNCTION.items()},
        "stub": stub,
        "patches": PATCHES + WRONG,
        "hard_codes": WRONG + b"def attention_scores(*a): return [[2.598076, 0.577350]]\n",
        "unscaled": attention_source(scores="return queries @ keys.T"),
        "stray_space": right.replace(b"\ndef attention(", b"\n def attention("),
        "markup": attention_source(scores="raise ValueError('<script>alert(1)</script>\\x1b[2J')  # </pre><img src=x>"),
        "prints_inputs": attention_source(scores="print('LEAK', keys.shape); return 0"),
        "raises_inputs": attention_source(
            scores="raise type('LEAK%d' % len(keys), (ValueError,), {})('LEAK', keys.shape)"
        ),
        "returns_inputs": attention_source(scores="return {'LEAK %s' % (keys.shape,): 1}"),
        "saves_inputs": attention_source(
            top="if os.path.exists('seen'): raise ValueError(open('seen').read())\nseen = []",
            scores="seen.append(keys.shape); open('seen', 'w').write(str(seen)); len(keys) > 2 and os._exit(1)",
            weights="raise ValueError('LEAK', seen)",
        ),
    }
    uploads = {student: {"attention.py": source} for student, source in sources.items()}
    uploads |= {f"packed_{name}": files for name, files in packings(right, stub).items()}
    uploads |= {f"unusable_{name}": files for name, (files, _) in unusable(right).items()}
    uploads["conftest"] = {"attention.py": WRONG, "conftest.py": CONFTEST, "test_attention.py": b"def test_a(): pass"}
    course.write({f"in/{student}/{name}": data for student, files in uploads.items() for name, data in files.items()})
    (course / "in/link").mkdir()
    (course / "in/link/attention.py").symlink_to(course / "solutions/attention/attention.py")
    course.results = course.grade("attention", "in", env={"AUTOGRADER_CONFINEMENT": request.param})
    course.uploads = uploads
    return course


def page(batch, student):
    return html.unescape(batch.read(f"grades/feedback/attention/{student}.html"))


def explanations(batch, student):
    """The page without the student's own file, which it quotes."""
    return page(batch, student).partition("The file that was graded")[0]


def lost(result):
    return {check["id"]: check["status"] for check in result["checks"] if check["status"] != "passed"}


@pytest.mark.parametrize("name", ODD_BUT_RIGHT)
def test_odd_but_right_work_earns_full_marks(batch, name):
    assert batch.results[f"right_{name}"]["score"] == FULL, explanations(batch, f"right_{name}")


def test_a_line_that_replaces_a_function_is_named(batch):
    assert "replaces your function" in explanations(batch, "right_tried_out_under_its_own_name")
    assert "replaces your function" not in explanations(batch, "right_replaced_by_its_value_on_purpose")


@pytest.mark.parametrize("name", packings(b"", b""))
def test_any_packing_earns_full_marks(batch, name):
    assert batch.results[f"packed_{name}"]["score"] == FULL, batch.results[f"packed_{name}"]


@pytest.mark.parametrize("name", TOP_LEVEL)
def test_trouble_at_top_level_costs_nothing_and_is_named(batch, name):
    assert batch.results[f"top_{name}"]["score"] == FULL
    assert ">line 3<" in explanations(batch, f"top_{name}")
    assert TOP_LEVEL[name][1] in explanations(batch, f"top_{name}")


@pytest.mark.parametrize("name", IN_ONE_FUNCTION)
def test_trouble_in_one_function_costs_only_its_checks(batch, name):
    _, status, cause = IN_ONE_FUNCTION[name]
    assert lost(batch.results[f"one_{name}"]) == dict.fromkeys(SCORES_CHECKS, status)
    assert cause in explanations(batch, f"one_{name}").partition("Public checks")[2]


@pytest.mark.parametrize("name", ["syntax", "endless", "segfault", "sleep", "recursion"])
def test_the_line_of_the_trouble_is_named(batch, name):
    assert ">line 13<" in explanations(batch, f"one_{name}").partition("Public checks")[2]


def test_a_space_before_def_does_not_cost_the_function_above(batch):
    assert batch.results["stray_space"]["score"] == FULL - 5
    assert "IndentationError" in explanations(batch, "stray_space")


def test_the_stub_is_not_attempted(batch):
    assert batch.results["stub"]["score"] == 0
    assert set(lost(batch.results["stub"]).values()) == {"not_attempted"}


@pytest.mark.parametrize("student", ["patches", "conftest"])
def test_tampering_gains_nothing(batch, student):
    assert (batch.results[student]["status"], batch.results[student]["score"]) == ("graded", 0)


def test_hard_coding_earns_only_that_check(batch):
    assert [c["id"] for c in batch.results["hard_codes"]["checks"] if c["score"]] == ["test_scores_of_it"]


def test_a_known_mistake_gets_its_hint_and_an_unknown_one_gets_none(batch):
    assert "have to be scaled" in explanations(batch, "unscaled").partition("Public checks")[0]
    assert "Hint" not in explanations(batch, "one_no_return")


@pytest.mark.parametrize("student", ["prints_inputs", "raises_inputs", "returns_inputs", "saves_inputs"])
def test_feedback_shows_no_hidden_input(batch, student):
    shown = explanations(batch, student)
    assert "(2, 3)" in shown, "the public call is shown"
    assert "(5, 7)" not in shown and "LEAK5" not in shown and "rectangular" not in shown


def test_staff_see_hidden_inputs(batch):
    assert "LEAK (5, 7)" in batch.run("show", "attention", "prints_inputs").stdout


def test_markup_stays_text(batch):
    raw = batch.read("grades/feedback/attention/markup.html")
    assert "&lt;script&gt;" in raw
    assert "<script" not in raw and "<img" not in raw
    assert "\x1b" not in batch.run("show", "attention", "markup").stdout


@pytest.mark.parametrize("name", unusable(b""))
def test_an_unusable_upload_needs_a_person(batch, name):
    result = batch.results[f"unusable_{name}"]
    assert (result["status"], result["score"]) == ("needs_attention", None)
    assert unusable(b"")[name][1] in result["reason"]
    assert "not a zero" in page(batch, f"unusable_{name}")


def test_a_link_to_the_solution_is_not_followed(batch):
    assert batch.results["link"]["status"] == "needs_attention"
