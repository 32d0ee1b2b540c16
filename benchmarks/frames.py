"""Times a DataFrame of 100,000 rows as it is encoded, decoded and compared. Run: python benchmarks/frames.py"""

import contextlib
import timeit

import numpy as np
import pandas as pd

from autograder import assert_close
from autograder.kit.protocol import wire

ROWS = 100_000


def main() -> None:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "customer": [f"customer {number}" for number in rng.integers(0, 10**6, ROWS)],
            "shop": rng.choice(np.array(["Delft", "Leiden", "Gouda", None]), ROWS),
            "size": pd.Categorical(rng.choice(list("SML"), ROWS)),
            "time": pd.date_range("2024-01-01", periods=ROWS, freq="min", tz="Europe/Amsterdam"),
            "count": rng.integers(1, 9, ROWS),
            "price": rng.random(ROWS),
        }
    )
    shuffled, wrong = frame.sample(frac=1, random_state=0), frame.assign(price=frame.price * 2)

    def explain() -> None:
        with contextlib.suppress(AssertionError):
            assert_close(wrong, frame)

    jobs = {
        "encode and decode": lambda: wire.decode(wire.encode(frame)),
        "compare": lambda: assert_close(frame, frame),
        "compare in any order": lambda: assert_close(shuffled, frame, any_order=True),
        "explain a difference": explain,
    }
    for name, job in jobs.items():
        print(f"{name:22}{min(timeit.repeat(job, number=1, repeat=3)):.3f} s")


if __name__ == "__main__":
    main()
