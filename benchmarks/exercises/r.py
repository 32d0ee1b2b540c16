"""Functions on small matrices in R: 20 checks and 155 calls."""

from textwrap import indent

from harness import run

from exercises.model import CHECKS_OF_A_PART, Exercise, Part, against_reference

PARTS = [
    Part(
        "softmax",
        "x",
        right=[
            "e <- exp(x - apply(x, 1, max))\ne / rowSums(e)",
            "t(apply(x, 1, function(row) exp(row) / sum(exp(row))))",
            "for (i in seq_len(nrow(x))) x[i, ] <- exp(x[i, ]) / sum(exp(x[i, ]))\nx",
        ],
        slips=["e <- exp(x)\ne / sum(e)", "exp(x) / rowsums(exp(x))"],
    ),
    Part(
        "scores",
        "x, y",
        right=["x %*% t(y) / sqrt(ncol(x))", "d <- dim(x)[2]\nreturn(tcrossprod(x, y) / d^0.5)"],
        slips=["x %*% t(y)", "x %*% t(y) / ncol(x)"],
    ),
    Part(
        "attention",
        "x, y",
        right=["softmax(scores(x, y)) %*% y", "s <- scores(x, y)\nweights <- softmax(s)\nweights %*% y"],
        slips=["scores(x, y) %*% y", "softmax(scores(x, y)) %*% x"],
    ),
    Part(
        "layer_norm",
        "x",
        right=[
            "centred <- x - rowMeans(x)\ncentred / sqrt(rowMeans(centred^2))",
            "centred <- sweep(x, 1, rowMeans(x))\nsweep(centred, 1, sqrt(rowMeans(centred^2)), '/')",
        ],
        slips=["(x - rowMeans(x)) / apply(x, 1, sd)", "x - rowMeans(x)"],
    ),
    Part(
        "feed_forward",
        "x, y",
        right=["pmax(x %*% t(y), 0) %*% y", "h <- x %*% t(y)\nh[h < 0] <- 0\nh %*% y"],
        slips=["x %*% t(y) %*% y", "abs(x %*% t(y)) %*% y"],
    ),
]
HEAD = """
import numpy as np
import pytest

from autograder import assert_close

X = np.array([[2.0, -2.0, 2.0, -2.0], [-2.0, 2.0, -2.0, 2.0]])
Y = np.array([[1.0, 0.0, 1.0, 0.0], [0.0, 1.0, 0.0, 1.0]])
HIGH = 1 / (1 + np.exp(-4))


class Draw:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def matrix(self):
        return self.rng.normal(size=(4 * SCALE, 8))
"""
ONE, TWO = "draw.matrix()", "draw.matrix(), draw.matrix()"
CHECKS = [
    against_reference("softmax", "np.zeros((2, 4))", "np.full((2, 4), 0.25)", ONE, 10),
    against_reference("scores", "X, Y", "[[2.0, -2.0], [-2.0, 2.0]]", TWO, 10),
    against_reference("attention", "X, Y", "Y * HIGH + (1 - Y) * (1 - HIGH)", TWO, 10),
    against_reference("layer_norm", "X", "X / 2", ONE, 10),
    against_reference("feed_forward", "X, Y", "4 * Y", TWO, 10),
]
COUNT = 'r <- as.data.frame(testthat::test_file("test-work.R", reporter = "silent")); cat(sum(!r$failed & !r$error))'


class InR(Exercise):
    endless = ("done <- 0\nwhile (done < 5) left <- 5 - done", "step <- 1\nwhile (step != 0) step <- step + 2")
    peer = "Rscript"

    def definition(self, name: str, parameters: str, body: str) -> str:
        return f"{name} <- function({parameters}) {{\n{indent(body, '  ')}\n}}\n"

    def signed(self, number: int) -> str:
        return f'author <- "s{number:05}"\n'

    def mistakes(self) -> dict[str, str]:
        known = (
            f"#' @mistake {part.name}\n#' @hint Read what {part.name} must do once more.\n"
            + self.definition(f"slip_in_{part.name}", part.parameters, part.slips[0])
            for part in self.parts
        )
        return {"mistakes.R": "\n".join(known)}

    def peer_folder(self, upload: dict[str, str | bytes], scale: int) -> dict[str, str | bytes]:
        """As many checks and calls, written for testthat."""
        tests = 'source("work.R")\nright <- new.env()\nsource("right.R", local = right)\n'
        for part in self.parts:
            draws = ", ".join(f"matrix(rnorm({32 * scale}), ncol = 8)" for _ in part.parameters.split(","))
            compare = f"expect_equal(do.call({part.name}, args), do.call(right${part.name}, args))"
            for calls in [1] + [10] * (CHECKS_OF_A_PART - 1):
                tests += (
                    f'test_that("{part.name}", {{ for (i in 1:{calls}) {{ args <- list({draws}); {compare} }} }})\n'
                )
        return upload | {"right.R": self.reference()["work.R"], "test-work.R": tests}

    def peer_score(self, folder) -> int:
        return int(run(folder, "Rscript", "-e", COUNT))


WORK = "$top\n" + "".join(f"\n${part.name}\n" for part in PARTS)
IMPORTS = {"dplyr": "library(dplyr)\nnotes <- summarise(tibble(a = 1:2), mean(a))\n"}
EXERCISE = InR({"work.R": WORK}, PARTS, HEAD + "".join(CHECKS), imports=IMPORTS)
