import pytest

from ..simulated_term import RememberingWorkers, SimulatedTerm


@pytest.fixture(scope="session")
def workers(tmp_path_factory):
    workers = RememberingWorkers(tmp_path_factory.mktemp("checks"))
    yield workers
    workers.end()


@pytest.fixture
def new_term(tmp_path, workers):
    return lambda *settings, **options: SimulatedTerm(tmp_path / "course", workers, *settings, **options)


@pytest.fixture
def term(new_term):
    return new_term()
