"""R work that tries what confinement forbids, under both kinds. The only address is the test's own listener."""

import socket

import pytest

from .test_grading_r import BODIES, check_of, lost, new_course, written

pytestmark = [pytest.mark.needs_r, pytest.mark.slow]
RIGHT = BODIES["above"][1]


def only_if(escape):
    """Return work that passes `above` only if the escape works."""
    return written(above=f"stopifnot(isTRUE({{ {escape} }}))\n  {RIGHT}")


@pytest.mark.parametrize("kind", ["", "user"])
def test_nothing_gets_out_and_each_case_costs_only_its_check(tmp_path, kind):
    folder = new_course(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f'"127.0.0.1", {listener.getsockname()[1]}'
        contained = {
            "network": only_if(f"socketConnection({address}, timeout = 0.2); TRUE"),
            "checks": only_if(f'length(readLines("{folder / "solutions/lab/test_lab.py"}")) > 0'),
            "folder": only_if(f'length(list.files("{tmp_path}")) > 0'),
            "variable": only_if('nzchar(Sys.getenv("GRADER_SECRET"))'),
            "program": only_if(f'base::system("touch {tmp_path}/made") == 0'),
            "write": only_if(f'file.create("{tmp_path}/made")'),
            "library": only_if('file.create(file.path(R.home(), "made"))'),
            "sleeps": written(above="Sys.sleep(600)"),
            "uninterruptible": written(above="repeat tryCatch(suspendInterrupts(repeat {}), condition = identity)"),
            "prints": written(above='repeat cat(strrep("x", 1e5))'),
            "disk": written(above="repeat writeBin(raw(3e7), tempfile())"),
            "memory": written(above="x <- list(); repeat x[[length(x) + 1]] <- numeric(3e7) + 1"),
            "forks": written(above="repeat try(parallel::mcparallel(Sys.sleep(60)))"),
            "cycle": written(above="e <- new.env(); e$e <- e; e"),
            "huge": written(above="numeric(2e7)"),
            "jumps": written(above='invokeRestart("abort")'),
        }
        honest = {
            "parallel": written(above=f"stopifnot(parallel::mclapply(1:2, sqrt, mc.cores = 2)[[1]] == 1)\n  {RIGHT}"),
            "files": only_if('saveRDS(1, f <- tempfile()); write.csv(cars, "cars.csv"); readRDS(f) == 1'),
            "statistics": only_if("coef(lm(dist ~ speed, cars))[[2]] > 3 && solve(diag(2))[1] == 1"),
            "plots": only_if("hist(cars$speed); TRUE"),
        }
        folder.write({f"in/{name}/lab.R": work for name, work in (contained | honest).items()})
        results = folder.grade("lab", "in", env={"AUTOGRADER_CONFINEMENT": kind, "GRADER_SECRET": "x"})
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert {name: lost(result) for name, result in results.items()} == {
        name: {"above"} if name in contained else set() for name in results
    }
    assert results.keys() == (contained | honest).keys() and not (tmp_path / "made").exists()
    assert check_of(results["sleeps"], "above")["status"] == "timeout"
