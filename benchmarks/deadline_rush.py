"""300 simulated students hand in `attention` within one minute, on loopback, and each waits for their results."""

import random
import sqlite3
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
from class_of_300 import copy_course, simulated_sources
from hand_ins import PATIENCE_SECONDS, HandIn, hand_in, serving

STUDENTS, SECONDS = 300, 60


def rush(client: httpx.Client, tokens: list[str], sources: list[bytes], course: Path) -> None:
    def send(token: str, source: bytes, at: float) -> HandIn:
        time.sleep(max(0, at - time.monotonic()))
        return hand_in(client, token, "attention", "attention.py", source, pause=0.3)

    print(f"On an idle server with no warm worker, public results after {send(tokens[0], sources[0], 0).result:.1f} s")
    rng, start = random.Random(0), time.monotonic() + 2
    # Twice as dense at the deadline as on average.
    moments = sorted(start + SECONDS * rng.random() ** 0.5 for _ in range(STUDENTS))
    with ThreadPoolExecutor(STUDENTS) as pool:
        numbers, sent, receipts, results = zip(*pool.map(send, tokens[1:], sources[1:], moments))
    with sqlite3.connect(course / "grades/gradebook.sqlite") as db:
        while time.monotonic() < max(sent) + PATIENCE_SECONDS:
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
        with serving(course, "attention", STUDENTS + 1) as (client, tokens):
            rush(client, tokens, simulated_sources(STUDENTS + 1), course)


if __name__ == "__main__":
    main()
