"""An exercise of each kind, with its checks and the pieces from which a simulated class is put together."""

from exercises import frames, functions, notebooks, objects, packages, r, scripts, suite

KINDS = {
    module.__name__.rpartition(".")[2]: module.EXERCISE
    for module in (functions, objects, frames, scripts, packages, suite, notebooks, r)
}
