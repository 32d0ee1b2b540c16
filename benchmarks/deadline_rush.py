"""300 simulated students hand in `attention` within one minute, on loopback, and each waits for their results."""

import csv
import io
import random
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
from class_of_300 import copy_course, simulated_sources

STUDENTS, SECONDS, PATIENCE = 300, 60, 180
AUTOGRADER = [sys.executable, "-m", "autograder"]


def rush(url: str, tokens: list[str], sources: list[bytes], course: Path) -> None:
    client = httpx.Client(base_url=f"{url}/api/assignments", timeout=60, trust_env=False, limits=httpx.Limits())

    def hand_in(token: str, source: bytes, at: float) -> tuple[int, float, float, float]:
        time.sleep(max(0, at - time.monotonic()))
        headers, sent = {"Authorization": f"Bearer {token}"}, time.monotonic()
        response = client.post("/attention?name=attention.py", content=source, headers=headers)
        if response.status_code == 409:  # An untouched starter is turned back, and sending it again confirms it.
            response = client.post("/attention?name=attention.py", content=source, headers=headers)
        receipt = response.raise_for_status().json()
        received = time.monotonic()
        while receipt["waiting"] and time.monotonic() < sent + PATIENCE:
            time.sleep(0.3)
            receipt = client.get(f"/attention/receipts/{receipt['id']}", headers=headers).json()
        return receipt["id"], sent, received - sent, time.monotonic() - sent

    print(f"On an idle server with no warm worker, public results after {hand_in(tokens[0], sources[0], 0)[3]:.1f} s")
    rng, start = random.Random(0), time.monotonic() + 2
    # Twice as dense at the deadline as on average.
    moments = sorted(start + SECONDS * rng.random() ** 0.5 for _ in range(STUDENTS))
    with ThreadPoolExecutor(STUDENTS) as pool:
        numbers, sent, receipts, results = zip(*pool.map(hand_in, tokens[1:], sources[1:], moments))
    with sqlite3.connect(course / "grades/gradebook.sqlite") as db:
        while time.monotonic() < max(sent) + PATIENCE:
            graded = [number for (number,) in db.execute("SELECT submission FROM results WHERE status = 'graded'")]
            if set(numbers) <= set(graded):
                break
            time.sleep(0.1)
    print(f"{sum(graded.count(number) == 1 for number in set(numbers))} of {STUDENTS} graded exactly once")
    print(f"All graded {time.monotonic() - max(sent):.1f} s after the last upload")
    for label, times in (("Receipt", receipts), ("Public results", results)):
        print(f"{label}: 95% within {statistics.quantiles(times, n=20)[-1]:.2f} s, all within {max(times):.2f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        course = copy_course(Path(name))
        (course / "roster.csv").write_text("id\n" + "".join(f"s{number}\n" for number in range(STUDENTS + 1)))
        with (course / "course.yml").open("a") as settings:
            settings.write("roster: roster.csv\n")
        subprocess.run([*AUTOGRADER, "release", "attention"], cwd=course, check=True, capture_output=True)
        sheet = subprocess.check_output([*AUTOGRADER, "links"], cwd=course, text=True)
        tokens = [row["link"].partition("#")[2] for row in csv.DictReader(io.StringIO(sheet))]
        with subprocess.Popen(
            [*AUTOGRADER, "serve", "--port", "0"], cwd=course, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                url = re.search(r"http://\S+", server.stdout.readline())[0]
                httpx.get(f"{url}/sign-in", trust_env=False)
                rush(url, tokens, simulated_sources(STUDENTS + 1), course)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
