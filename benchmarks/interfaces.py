"""Times one submission at a time through the interfaces other than a batch. Each function returns seconds."""

import json
import shutil
import statistics
import sys
import time
import zipfile
from functools import partial

from hand_ins import PATIENCE_SECONDS, hand_in, serving
from harness import BIN, our_scores, run, seconds_to_grade, write

from autograder.gradebook.store import open_gradebook
from autograder.kit.files import zip_bytes


def late_upload(course, submissions):
    """Grade each into a course whose class has been graded."""
    times = []
    for number, submission in enumerate(submissions):
        write(course / f"late{number}/late{number}", submission.files)
        grade = partial(our_scores, course, "work", f"late{number}")
        times.append(seconds_to_grade("a late upload", grade, [submission.deserved]))
    return [statistics.median(times)]


def site(course, submissions):
    """The first hand-in finds no warm worker. The others each come when the one before has been graded."""
    with serving(course, "work", len(submissions)) as (client, tokens):
        hand_ins = []
        for token, submission in zip(tokens, submissions):
            files = {name: text.encode() for name, text in submission.files.items()}
            name, content = files.popitem() if len(files) == 1 else ("work.zip", zip_bytes(files))
            hand_ins.append(sent := hand_in(client, token, "work", name, content, pause=0.02))
            seconds_to_grade("the site", partial(_scores, course, sent), [submission.deserved])
    cold, *warm = hand_ins
    return [cold.result, statistics.median(h.receipt for h in warm), statistics.median(h.result for h in warm)]


def _scores(course, sent):
    with open_gradebook(course / "grades") as gradebook:
        while not gradebook.history(sent.number) and time.monotonic() < sent.sent + PATIENCE_SECONDS:
            time.sleep(0.02)
        return [gradebook.attempt(sent.number).score]


def gradescope(course, submissions):
    """Run the zip's own script as Gradescope does, with this environment in place of the one that setup.sh builds."""
    root, times = course / "container", []
    run(course, BIN / "autograder", "gradescope", "work", "--output", "work.zip", "--memory-mb", 2048)
    with zipfile.ZipFile(course / "work.zip") as archive:
        archive.extractall(root / "source")
    (root / "runtime").mkdir()
    (root / "runtime/python").symlink_to(sys.prefix)
    # Building the image ends with a run too, which leaves compiled modules behind.
    run(root, BIN / "python", "-m", "compileall", "-q", "-x", "templates", "source/engine")

    def grade():
        run(root, "/bin/bash", "source/run_autograder", AUTOGRADER_ROOT=str(root))
        return [json.loads((root / "results/results.json").read_text())["score"]]

    for submission in submissions:
        shutil.rmtree(root / "submission", ignore_errors=True)
        write(root / "submission", submission.files)
        times.append(seconds_to_grade("the Gradescope zip", grade, [submission.deserved]))
    return [statistics.median(times)]
