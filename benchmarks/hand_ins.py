"""Serves a course on loopback, and hands work in as a student's computer does."""

import contextlib
import csv
import io
import re
import subprocess
import time
from typing import NamedTuple

import httpx
from harness import BIN, run

PATIENCE_SECONDS = 180


class HandIn(NamedTuple):
    number: int
    # When it was sent, and the seconds from then until its receipt and until its public results.
    sent: float
    receipt: float
    result: float


@contextlib.contextmanager
def serving(course, assignment, students):
    """Release the assignment and start the site. Yield a client of the assignment's API, and each student's token."""
    (course / "roster.csv").write_text("id\n" + "".join(f"s{number}\n" for number in range(students)))
    with (course / "course.yml").open("a") as settings:
        settings.write("roster: roster.csv\n")
    run(course, BIN / "autograder", "release", assignment)
    sheet = csv.DictReader(io.StringIO(run(course, BIN / "autograder", "links")))
    command = [BIN / "autograder", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=course, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            with httpx.Client(base_url=url, timeout=60, trust_env=False, limits=httpx.Limits()) as client:
                client.get("/sign-in")
                client.base_url = f"{url}/api/assignments"
                yield client, [row["link"].partition("#")[2] for row in sheet]
        finally:
            server.terminate()


def hand_in(client, token, assignment, name, content, pause):
    """Send one file, and ask for its public results every `pause` seconds until they are there."""
    headers, sent = {"Authorization": f"Bearer {token}"}, time.monotonic()
    response = client.post(f"/{assignment}?name={name}", content=content, headers=headers)
    if response.status_code == 409:  # An untouched starter is turned back, and sending it again confirms it.
        response = client.post(f"/{assignment}?name={name}", content=content, headers=headers)
    receipt = response.raise_for_status().json()
    received = time.monotonic()
    while receipt["waiting"] and time.monotonic() < sent + PATIENCE_SECONDS:
        time.sleep(pause)
        receipt = client.get(f"/{assignment}/receipts/{receipt['id']}", headers=headers).json()
    return HandIn(receipt["id"], sent, received - sent, time.monotonic() - sent)
