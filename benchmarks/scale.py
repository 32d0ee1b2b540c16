"""How time and the coordinator's memory grow with the class, and how long reading a large gradebook takes."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import ours

from autograder.gradebook.attempts import Submission
from autograder.gradebook.store import open_gradebook

STUDENTS, ASSIGNMENTS = 10_000, 20
# Reports the peak memory of the command's own process, without its workers.
MEASURED = """import atexit, sys
peak_kb = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
atexit.register(lambda: print(peak_kb() // 1024, file=sys.stderr))
from autograder.cli import main
main()"""


def timed(folder, *arguments):
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", MEASURED, *arguments], cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - started, int(done.stderr.split()[-1])


def report(folder, *arguments):
    seconds, megabytes = timed(folder, *arguments)
    print(f"  autograder {' '.join(arguments):<40}{seconds:7.2f} s{megabytes:6} MB", flush=True)


def fill(folder, graded):
    """A whole term, made of copies of real results."""
    with open_gradebook(graded / "grades") as gradebook:
        attempts = gradebook.attempts("work")
        samples = [(gradebook.result(a.result_id), gradebook.listing(a.result_id)) for a in attempts]
    names = ["work", *(f"work{number}" for number in range(1, ASSIGNMENTS))]
    shutil.copytree(graded / "solutions", folder / "solutions")
    listed = "".join(f"  - {{id: {name}, title: {name}, due: 2020-01-01}}\n" for name in names)
    (folder / "course.yml").write_text(f"title: Large\nseed: 41\nroster: roster.csv\nassignments:\n{listed}")
    (folder / "roster.csv").write_text("id,name\n" + "".join(f"s{n},Simulated {n}\n" for n in range(STUDENTS)))
    with open_gradebook(folder / "grades", create=True) as gradebook:
        for name in names:
            with gradebook.transaction():
                for number in range(STUDENTS):
                    result, listing = samples[number % len(samples)]
                    submission = Submission(name, f"s{number}", {"work.py": listing["work.py"].encode()})
                    gradebook.record(gradebook.add(submission), result, listing)


def main(sizes):
    with tempfile.TemporaryDirectory() as name:
        for size in sizes:
            folder = Path(name, str(size))
            ours(folder, size)
            seconds, megabytes = timed(folder, "grade", "work", "in")
            print(
                f"{size} submissions: {seconds / size:.4f} s each; the coordinator's peak is {megabytes} MB", flush=True
            )
        small, large = Path(name, str(sizes[0])), Path(name, "large")
        print(f"{sizes[0]} students, one assignment:")
        for arguments in (["--help"], ["export"], ["grade", "work", "in"]):
            report(small, *arguments)
        fill(large, small)
        print(f"{STUDENTS} students, {ASSIGNMENTS} assignments:")
        for arguments in (["export"], ["final"], ["export", "work", "--format", "json"], ["report", "work"]):
            report(large, *arguments)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [300, 3000])
