"""How long each page and each save of the site takes, in a term of 20 assignments with three attempts each.

The students, their results and their answers are simulated. Pass the sizes of the class; the default is 1000 and 10000.
"""

import csv
import html
import io
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

from autograder.assignments.scaffold import start_course
from autograder.gradebook.attempts import Submission
from autograder.gradebook.decisions import HAND_MARK, PUBLICATION, HandMark
from autograder.gradebook.store import open_gradebook
from autograder.submissions.arrival import Arrival
from autograder.workflows.courses import open_course

ASSIGNMENTS, ATTEMPTS, ROUNDS = 20, 3, 5
AUTOGRADER = [sys.executable, "-m", "autograder"]
QUESTIONS = "[{id: why, title: Why, prompt: Say why., rubric: {Says compounding: 2, Example: 1}}]"
FIRST_DUE = datetime(2020, 1, 6, 12, tzinfo=UTC)


def run(folder, *arguments):
    return subprocess.run([*AUTOGRADER, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def graded_sample(folder):
    """Make the course, and return one real result with its listing, from a gradebook that is then thrown away."""
    start_course(folder)
    listed = ""
    for week in range(ASSIGNMENTS):
        shutil.copytree(folder / "solutions/interest", own := folder / f"solutions/w{week}")
        (own / "interest.py").rename(own / f"w{week}.py")
        (own / "test_interest.py").rename(own / f"test_w{week}.py")
        (own / "mistakes.py").unlink()
        due = FIRST_DUE + timedelta(weeks=week)
        listed += f"- {{id: w{week}, title: Week {week}, due: {due:%Y-%m-%d %H:%M}, questions: {QUESTIONS}}}\n"
    shutil.rmtree(folder / "solutions/interest")
    settings = "title: Large\nseed: 41\nroster: roster.csv\nslip_days: 3\nlate: {penalty: 10, cutoff_days: 5}\n"
    (folder / "course.yml").write_text(f"{settings}assignments:\n{listed}")
    (folder / "roster.csv").write_text("id,name\ns0,Simulated 0\n")
    run(folder, "release")
    (folder / "in/s0").mkdir(parents=True)
    text = (folder / "assignments/w0/w0.py").read_text().replace("YOUR ANSWER HERE", "Because.")
    (folder / "in/s0/w0.py").write_text(text + (folder / "solutions/w0/w0.py").read_text())
    run(folder, "grade", "w0", "in")
    with open_gradebook(folder / "grades") as gradebook:
        (attempt,) = gradebook.attempts("w0")
        sample = gradebook.result(attempt.result_id), gradebook.listing(attempt.result_id)
    shutil.rmtree(folder / "grades")
    return sample


def fill(folder, students, result, listing):
    """All but the last assignment are marked. One student in ten is late with the last attempt."""
    shutil.rmtree(folder / "grades", ignore_errors=True)
    (folder / "roster.csv").write_text("id,name\n" + "".join(f"s{n},Simulated {n}\n" for n in range(students)))
    course, rng = open_course(folder), random.Random(0)
    with open_gradebook(folder / "grades", create=True) as gradebook, gradebook.transaction():
        for week, assignment in enumerate(course.course.assignments):
            version, name = course.checks_hash(assignment), assignment.id
            for number in range(students):
                answer = replace(result.checks[-1], answer=f"Reason {number}.", answer_hash=f"{number:012x}"[::-1])
                for attempt in range(ATTEMPTS):
                    moment = FIRST_DUE + timedelta(weeks=week, days=attempt - 3 + 2 * (rng.random() < 0.1))
                    files = {f"{name}.py": b"%d" % attempt}
                    submission = Submission(name, f"s{number}", files, Arrival(submitted_at=moment, by_student=True))
                    own = replace(
                        result, checks=(*result.checks[:-1], answer), checks_hash=version, work_hash=f"{attempt}"
                    )
                    gradebook.record(gradebook.add(submission), own, listing)
                if week < ASSIGNMENTS - 1:
                    where = {"assignment": name, "filed_under": f"s{number}", "item": f"why {answer.answer_hash}"}
                    gradebook.decisions.add(HAND_MARK, HandMark(2, "", out_of=3), "ta", **where)
            gradebook.decisions.add(PUBLICATION, True, "ta", assignment=name)


def form_with(page, field):
    """Return the address and the hidden fields of the form that holds some text."""
    form = next(form for form in re.findall(r"<form.*?</form>", page.text, re.DOTALL) if field in form)
    action = re.search(r'action="([^"]*)"', form)
    hidden = re.findall(r'type="hidden" name="([^"]*)" value="([^"]*)"', form)
    return html.unescape(action[1]) if action else str(page.url), {name: html.unescape(v) for name, v in hidden}


def measure(staff, student, work):
    """Return each step's times. Each round has saves, so that no page is served from an unchanged gradebook."""
    times, last = {}, f"/staff/assignments/w{ASSIGNMENTS - 1}"

    def timed(label, client, path, **form):
        started = time.perf_counter()
        response = client.post(path, **form) if form else client.get(path)
        times.setdefault(label, []).append(time.perf_counter() - started)
        assert response.status_code in (200, 303), (label, response.status_code)
        return response

    for turn in range(ROUNDS + 1):
        timed("one student: home", student, "/")
        address, fields = form_with(timed("one student: an assignment", student, "/assignments/w3/"), 'name="work"')
        files = {"work": ("w3.py", work + b"#%d" % turn)}
        receipt = timed("save: hand in", student, address, data=fields, files=files)
        if receipt.is_redirect:
            timed("one student: a receipt", student, receipt.headers["location"])
        time.sleep(3)  # It is graded meanwhile.
        timed("one student: their term, for staff", staff, f"/staff/student?id=s{turn}")
        page = timed("one student: their work, for staff", staff, f"/staff/assignments/w0/student?id=s{turn}")
        address, fields = form_with(page, 'value="extend"')
        timed("save: an extension", staff, address, data=fields | {"until": "2"})
        address, fields = form_with(timed("class: marking", staff, f"{last}/mark/why"), 'name="comment"')
        timed("save: a mark", staff, address, data=fields | {"points": "1", "comment": "Fine."})
        for label, path in {"overview": "", "inbox": "/inbox", "gradebook": "/gradebook", "links": "/links"}.items():
            timed(f"class: {label}", staff, f"/staff{path}")
        timed("class: record", staff, "/staff/log")
        timed("class: an assignment", staff, last)
        timed("class: all answers", staff, f"{last}/answers/why")
        timed("class: regrade", staff, f"{last}/regrade")
    fields = form_with(staff.get("/staff/gradebook"), 'action="/staff/final"')[1]
    timed("file: final grades", staff, "/staff/final", data=fields | {"format": "csv"})
    for name in ("report", "similarity"):
        timed(f"file: {name}", staff, f"{last}/{name}")
    return times


def serve_and_measure(folder):
    command = [*AUTOGRADER, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            url, clients = re.search(r"http://\S+", server.stdout.readline())[0], []
            for who in (["--staff", "ta"], ["s7"]):
                (row,) = csv.DictReader(io.StringIO(run(folder, "links", *who)))
                clients.append(httpx.Client(base_url=url, timeout=600, trust_env=False))
                clients[-1].post("/sign-in", data={"link": row["link"]})
            clients[0].get("/staff")  # The server works out all marks once as it starts.
            return measure(*clients, (folder / "solutions/w3/w3.py").read_bytes())
        finally:
            server.terminate()


def main(sizes):
    with tempfile.TemporaryDirectory() as name:
        sample = graded_sample(folder := Path(name, "course"))
        for size in sizes:
            fill(folder, size, *sample)
            print(f"{size} students{'first':>37}{'median':>9}{'slowest':>9}")
            for label, (first, *rest) in sorted(serve_and_measure(folder).items()):
                later = f"{statistics.median(rest):9.3f}{max(rest):9.3f}" if rest else ""
                print(f"  {label:<40}{first:8.3f}{later}", flush=True)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [1000, 10_000])
