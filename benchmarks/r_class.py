"""Grades the same class in R with us and with a new Rscript and testthat for each, two at a time."""

import argparse
import statistics
from textwrap import indent

import workload as work
from peers import our_scores, run, seconds_each, two_at_a_time, write

RIGHT = {
    "softmax": "e <- exp(x - apply(x, 1, max))\n  e / rowSums(e)",
    "attend": "x %*% t(y) / sqrt(ncol(x))",
    "layer_norm": "centred <- x - rowMeans(x)\n  centred / sqrt(rowMeans(centred^2) + 1e-5)",
    "feed_forward": "pmax(x %*% t(y), 0) %*% y",
}
WRONG = {
    "softmax": "e <- exp(x)\n  e / sum(e)",
    "attend": "x %*% t(y)",
    "layer_norm": "(x - rowMeans(x)) / apply(x, 1, sd)",
    "feed_forward": "x %*% t(y) %*% y",
}
PYTHON = work.RIGHT | {
    "layer_norm": "return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)",
    "feed_forward": "return np.maximum(x @ y.T, 0) @ y",
}


def function(name, body, prefix=""):
    return f"{prefix}{name} <- function({work.HEADS[name]}) {{\n  {body}\n}}\n"


def submission(number):
    wrong = work.wrong_function(number)
    return "".join(function(n, f"student <- {number}\n  {(WRONG if n == wrong else RIGHT)[n]}") for n in work.HEADS)


def ours(folder, size):
    checks = "import numpy as np\nfrom autograder import assert_close\n"
    for test, name, rows in work.CHECKS:
        body = work.loop(name, rows, f"assert_close(student.{name}(*args), reference.{name}(*args))")
        checks += f"def {test}(student, reference, rng):\n{indent(body.replace('torch.from_numpy', ''), '    ')}"
    python = (work.function(name, f"### BEGIN SOLUTION\n    {PYTHON[name]}\n    ### END SOLUTION") for name in PYTHON)
    r = (function(name, f"### BEGIN SOLUTION\n  {RIGHT[name]}\n  ### END SOLUTION") for name in RIGHT)
    files = {"course.yml": "title: Benchmark\nseed: 41\nassignments: [{id: work, title: Work}]\n"}
    files |= {"solutions/work/work.py": "import numpy as np\n" + "".join(python), "solutions/work/work.R": "".join(r)}
    files |= {"solutions/work/test_work.py": checks}
    write(folder, files | {f"in/s{number:05}/work.R": submission(number) for number in range(size)})
    return lambda: our_scores(folder, "work", "in")


def new_rscript_for_each(folder, size):
    tests = "".join(function(name, body, "right_") for name, body in RIGHT.items()) + 'source("work.R")\n'
    for test, name, rows in work.CHECKS:
        draws = ", ".join(f"matrix(rnorm({rows} * 8), {rows})" for _ in work.HEADS[name].split(","))
        compare = f"expect_equal(do.call({name}, args), do.call(right_{name}, args), tolerance = 1e-5)"
        tests += f'test_that("{test}", {{ for (i in 1:10) {{ args <- list({draws}); {compare} }} }})\n'
    for number in range(size):
        write(folder / str(number), {"work.R": submission(number), "test-work.R": tests})
    count = 'r <- as.data.frame(testthat::test_file("test-work.R", reporter = "silent")); cat(sum(!r$failed))'
    return lambda: two_at_a_time(lambda n: int(run(folder / str(n), "Rscript", "-e", count)), range(size))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=300, help="of the class")
    parser.add_argument("--sample", type=int, default=30, help="how much of it Rscript grades")
    parser.add_argument("--rounds", type=int, default=3, help="the graders take turns, since a machine's speed drifts")
    options = parser.parse_args()
    rounds = [
        (seconds_each(ours, options.size), seconds_each(new_rscript_for_each, options.sample))
        for _ in range(options.rounds)
    ]
    fast, slow = map(statistics.median, zip(*rounds))
    print(f"\nAll scores agree. Medians: {slow:.4f} s / {fast:.4f} s = {slow / fast:.1f}")


if __name__ == "__main__":
    main()
