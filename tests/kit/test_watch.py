"""Watch mode in a real bundle."""

import signal
import subprocess
import sys

import pytest

from autograder.kit.files import write_whole

pytestmark = pytest.mark.slow


def test_the_checks_run_again_when_the_work_is_saved(course):
    course.run("release")
    bundle = course / "assignments/interest"
    # A background job of a shell starts with Ctrl-C ignored.
    options = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "handin.py", "--watch"], cwd=bundle, text=True, **options) as watcher:
        try:
            counts = (line.split() for line in watcher.stdout if line.rstrip().endswith("passed."))
            assert next(counts)[0] == "0"
            (bundle / "interest.py").unlink()
            assert any("press Ctrl-C" in line for line in watcher.stdout)
            assert "interest.py" in next(line for line in watcher.stdout if line.strip())
            write_whole(bundle / "interest.py", (course / "solutions/interest/interest.py").read_bytes())
            passed, _, total, *_ = next(counts)
            assert passed == total != "0"
            assert any("press Ctrl-C" in line for line in watcher.stdout)
            watcher.send_signal(signal.SIGINT)
            assert watcher.wait(30) == 0 and not list(bundle.glob("*.zip"))
        finally:
            watcher.kill()
