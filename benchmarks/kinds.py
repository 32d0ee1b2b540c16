"""Times each kind of exercise through each interface, checks the scores, and prints tables in Markdown."""

import argparse
import importlib.util
import shutil
import sys
import tempfile
from pathlib import Path

import interfaces
from exercises import KINDS
from exercises.model import CLASSES
from harness import compile_engine, our_scores, seconds_to_grade, two_at_a_time, write

# The limit of a check. An endless loop costs whole limits, so the class that has some gets a short one.
SECONDS, SECONDS_WITH_LOOPS = 10, 1
# The interfaces that take one submission at a time, with the figures that each gives.
COLUMNS = {
    "late": ["a late upload"],
    "site": ["site: first results, cold", "site: receipt", "site: results"],
    "gradescope": ["Gradescope"],
}


def batch(folder, exercise, sort, size, scale):
    """Return our seconds for each submission, with everything counted."""
    submissions = [exercise.submission(number, sort) for number in range(size)]
    write(folder, exercise.course(scale, SECONDS_WITH_LOOPS if sort == "loops" else SECONDS))
    for number, submission in enumerate(submissions):
        write(folder / f"in/s{number:05}", submission.files)
    deserved = [submission.deserved for submission in submissions]
    return seconds_to_grade(f"autograder in {folder}", lambda: our_scores(folder, "work", "in"), deserved) / size


def new_process_for_each(folder, exercise, sort, size, scale):
    """Return the peer's seconds for each submission."""
    submissions = {folder / str(number): exercise.submission(number, sort) for number in range(size)}
    for own, submission in submissions.items():
        write(own, exercise.peer_folder(submission.files, scale))
    deserved = [submission.deserved for submission in submissions.values()]
    label = f"{exercise.peer} in {folder}"
    return seconds_to_grade(label, lambda: two_at_a_time(exercise.peer_score, submissions), deserved) / size


def batch_row(root, exercise, scale, options):
    """The peer has no follow-through or limits, so a class that needs those is compared with a perfect one."""
    cells, perfect = [], None
    for sort in options.classes:
        ours = batch(root / sort, exercise, sort, options.size, scale)
        cells.append(f"{1000 * ours:.1f} ms")
        perfect = ours if sort == "perfect" else perfect
        if sort in ("perfect", "imports") and options.sample:
            peer = new_process_for_each(root / f"peer_{sort}", exercise, sort, options.sample, scale)
            cells[-1] += f"; {exercise.peer} {1000 * peer:.0f} ms, {peer / ours:.1f} times ours"
        elif sort in ("slips", "loops") and perfect:
            cells[-1] += f", {ours / perfect:.1f} times perfect"
    return cells


def single_row(root, exercise, scale, options):
    """Three simulated students take turns, and a fourth on the site. All have a slip."""
    submissions, seconds = [exercise.submission(5 * number + 100_000, "slips") for number in range(4)], []
    if "late" in options.interfaces:
        if not (root / "perfect").exists():
            batch(root / "perfect", exercise, "perfect", options.size, scale)
        seconds += interfaces.late_upload(root / "perfect", submissions[1:])
    if "site" in options.interfaces:
        write(root / "site", exercise.course(scale, SECONDS))
        seconds += interfaces.site(root / "site", submissions)
    if "gradescope" in options.interfaces:
        write(root / "site", exercise.course(scale, SECONDS))  # The same folder, so that it is verified only once.
        seconds += interfaces.gradescope(root / "site", submissions[1:])
    return [f"{figure:.2f} s" for figure in seconds]


def print_table(title, columns, cells_of, root, options):
    print(f"\n{title}\n\n| kind | inputs | {' | '.join(columns)} |\n{'| --- ' * (len(columns) + 2)}|", flush=True)
    for kind in options.kinds:
        for scale in options.scales:
            cells = cells_of(root / f"{kind}_{scale}", KINDS[kind], scale, options)
            print(f"| {kind} | {'usual' if scale == 1 else f'{scale} times'} | {' | '.join(cells)} |", flush=True)


def leave_out_what_is_missing(options):
    if "r" in options.kinds and not shutil.which("Rscript"):
        print("R is left out. Install R with testthat and dplyr.", file=sys.stderr)
        options.kinds.remove("r")
    if "imports" in options.classes and not importlib.util.find_spec("sklearn"):
        print("The class with imports is left out. Install scikit-learn.", file=sys.stderr)
        options.classes.remove("imports")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--interfaces", nargs="+", choices=["batch", *COLUMNS], default=["batch", *COLUMNS])
    parser.add_argument("--classes", nargs="+", choices=CLASSES, default=list(CLASSES), help="that a batch grades")
    parser.add_argument("--scales", nargs="+", type=int, default=[1], help="of the inputs: 1 is usual, and 10 large")
    parser.add_argument("--size", type=int, default=100, help="of the class")
    parser.add_argument("--sample", type=int, default=10, help="how much of it the peer grades, or 0 for none")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write the courses to this new folder")
    options = parser.parse_args()
    compile_engine()
    leave_out_what_is_missing(options)
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        if options.keep:
            (root := options.keep.absolute()).mkdir()
        if "batch" in options.interfaces:
            title = f"A batch of {options.size} simulated submissions, two at a time. Times are for each submission."
            print_table(title, options.classes, batch_row, root, options)
        if columns := [column for name in COLUMNS if name in options.interfaces for column in COLUMNS[name]]:
            title = "One simulated submission with a slip. Times are medians of three, except for the cold site."
            print_table(title, columns, single_row, root, options)
    print("\nAll scores are as deserved.")


if __name__ == "__main__":
    main()
