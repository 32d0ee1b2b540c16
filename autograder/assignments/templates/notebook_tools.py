"""What a notebook's cells call. It writes the notebook's code to a file, and checks that as a bundle would."""

import ast
import importlib.metadata
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

from IPython import get_ipython
from IPython.display import Image, display

HERE = Path(__file__).parent
SETTINGS = json.loads((HERE / "checker.json").read_bytes())
NAME = SETTINGS["id"]
RESULTS = HERE / ".results.json"
STUB = ast.parse((HERE / f"{NAME}.py").read_text("utf-8")).body
# How IPython remembers a cell that starts with %%time or the like.
_RUNS_ITS_BODY = re.compile(r"get_ipython\(\)\.run_cell_magic\('(time|timeit|capture|prun|writefile|file)',")


def prepare():
    missing = []
    for requirement in (HERE / "requirements.txt").read_text().splitlines():
        try:
            importlib.metadata.version(re.match(r"[\w.-]+", requirement)[0])
        except importlib.metadata.PackageNotFoundError:
            missing.append(requirement)
    if missing:
        print("Installing", ", ".join(missing))
        _run("-m", "pip", "install", "--quiet", *missing)
    if (HERE / "data").is_dir():
        shutil.copytree(HERE / "data", "data", copy_function=_copy_if_absent, dirs_exist_ok=True)
    get_ipython().user_ns["__file__"] = os.path.abspath(f"{NAME}.py")
    print("Ready.")


def run_checks(*names):
    """Run these public checks, or all, on the cells that you have run."""
    _write_work()
    _run("-m", "pytest", "--color=no", *(f"test_{NAME}.py::{name}" for name in names))


def explore(*arguments):
    """See your finished work in action."""
    _write_work(skip_failures=True)
    for picture in HERE.glob("*.png"):
        picture.unlink()
    # The handout asks for changes to the script, so the one that runs is a copy within the student's reach.
    script = Path(f"{NAME}_files", "explore.py")
    script.parent.mkdir(exist_ok=True)
    _copy_if_absent(HERE / "explore.py", script)
    shutil.copy(script, HERE / "_explore.py")
    print(f"To change this script, open {script} in the file browser.\n")
    _run(str(HERE / "_explore.py"), *map(str, arguments), folder=".")
    for picture in sorted(HERE.glob("*.png")):
        display(Image(picture.read_bytes()))


def score_check(name, points, source=None, recorded=None):
    """For nbgrader: the points that one check earns. A hidden one brings its source and the reference's answers."""
    _write_work()
    RESULTS.unlink(missing_ok=True)
    kept = {path: path.read_bytes() for path in (HERE / f"test_{NAME}.py", HERE / "checker.json")}
    try:
        if source:
            (HERE / f"test_{NAME}.py").write_text(source, "utf-8")
            (HERE / "checker.json").write_text(json.dumps({**SETTINGS, "recorded": recorded}))
        _run("-m", "pytest", "--color=no", f"test_{NAME}.py::{name}")
    finally:
        for path, content in kept.items():
            path.write_bytes(content)
    statuses = [result["status"] for result in json.loads(RESULTS.read_bytes())]
    passed, cases = statuses.count("passed"), len(statuses)
    assert passed, "This check did not pass."
    return points if passed == cases else points * passed / cases


def _copy_if_absent(source, target):
    if not os.path.exists(target):
        shutil.copy(source, target)


def _run(*arguments, folder=HERE):
    environment = {**os.environ, "PYTHONUTF8": "1", "MPLBACKEND": "Agg", "PYTHONDONTWRITEBYTECODE": "1"}
    environment |= {"AUTOGRADER_NOTEBOOK": "1", "AUTOGRADER_RESULTS": str(RESULTS)}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8", "errors": "replace"}
    print(subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, **options).stdout)


def _write_work(skip_failures=False):
    """The imports, the latest version of each definition, and the variables that those use."""
    statements = {}
    for cell in get_ipython().user_ns["In"]:
        try:
            if _RUNS_ITS_BODY.match(cell):
                cell = get_ipython().transform_cell(ast.parse(cell).body[0].value.args[2].value)
            nodes = ast.parse(cell).body
        except SyntaxError:
            continue
        lines = cell.split("\n")
        for node in nodes:
            start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            text = "\n".join(lines[start - 1 : node.end_lineno]) if hasattr(node, "name") else ast.unparse(node)
            key = getattr(node, "name", text)
            statements.pop(key, None)
            if "_notebook_tools" not in cell:
                statements[key] = (node, text)
    is_import = {
        node: any(isinstance(n, (ast.Import, ast.ImportFrom)) for n in _outer(node)) for node, _ in statements.values()
    }
    given = {ast.unparse(node) for node in STUB}
    kept = {node for node in is_import if hasattr(node, "name") or is_import[node] or ast.unparse(node) in given}
    tasks = {node.name for node in STUB if hasattr(node, "name")}
    finished = {key for key, (_, text) in statements.items() if "raise NotImplementedError" not in text} & tasks
    # As in grading, `loss = loss(y)` in a trial does not cost the function.
    needed = {
        node
        for node in is_import
        if _sets(node) and (isinstance(node.value, (ast.Lambda, ast.Name)) or not _sets(node) & finished)
    }
    while True:
        used = tasks.union(*map(_uses, kept))
        more = {node for node in needed - kept if _sets(node) & used}
        if not more:
            break
        kept |= more
    # Imports first: running a cell again moves it to the end.
    ordered = sorted(statements.values(), key=lambda pair: ("__future__" not in pair[1], not is_import[pair[0]]))
    texts = [_guarded(node, text) if skip_failures else text for node, text in ordered if node in kept]
    (HERE / f"{NAME}.py").write_text("".join(f"{text}\n\n" for text in texts), "utf-8")


def _guarded(node, text):
    """The history holds failed statements too. The checker skips those itself, but a plain import would stop."""
    if hasattr(node, "name") or "__future__" in text:
        return text
    return f"try:\n{textwrap.indent(text, '    ')}\nexcept Exception:\n    pass"


def _outer(node):
    return node.body if isinstance(node, ast.Try) else [node]


def _uses(node):
    names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
    own = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
    own |= {name.id for name in names if isinstance(name.ctx, ast.Store) and isinstance(node, ast.FunctionDef)}
    return {name.id for name in names} - own


def _sets(node):
    if not isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
        return set()
    targets = getattr(node, "targets", None) or [node.target]
    return {part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)}
