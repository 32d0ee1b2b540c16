"""Times `autograder grade attention` on a simulated class whose submissions all differ."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from autograder.course.loading import load_course
from autograder.grading.solution import Solution
from autograder.kit.files import write_tree
from autograder.workflows.demo.simulate import simulate_uploads

REPOSITORY = Path(__file__).parents[1]


def simulated_sources(size: int) -> list[bytes]:
    uploads = simulate_uploads(Solution.read(load_course(REPOSITORY), "attention")).values()
    sources = [upload["attention.py"] for upload in uploads if "attention.py" in upload]
    return [sources[number % len(sources)] + b"\nNUMBER = %d\n" % number for number in range(size)]


def copy_course(folder: Path) -> Path:
    shutil.copy(REPOSITORY / "course.yml", folder)
    shutil.copytree(REPOSITORY / "solutions", folder / "solutions")
    return folder


def main(size: int = 300) -> None:
    with tempfile.TemporaryDirectory() as name:
        course = copy_course(Path(name))
        write_tree(
            course / "uploads", {f"s{n:04}/attention.py": text for n, text in enumerate(simulated_sources(size))}
        )
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "autograder", "grade", "attention", "uploads"], cwd=course, check=True)
        print(f"{size} submissions in {time.perf_counter() - started:.1f} s, start-up included")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
