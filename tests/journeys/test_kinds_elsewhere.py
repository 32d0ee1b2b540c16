"""Each kind of exercise earns its marks on Gradescope and on a cluster."""

import os
import sys

import pytest

from ..conftest import Folder
from ..integrations.test_dask import running_cluster
from ..integrations.test_gradescope import Container

pytestmark = pytest.mark.slow
EXAMPLES = {"classes": "bank", "pandas": "sales", "script": "tip"}


@pytest.fixture(scope="module")
def courses(tmp_path_factory):
    courses = {name: Folder(tmp_path_factory.mktemp(example)) for example, name in EXAMPLES.items()}
    for example, name in EXAMPLES.items():
        courses[name].run("init", ".", "--example", example)
        courses[name].write({f"in/ada/{name}.py": courses[name].read(f"solutions/{name}/{name}.py")})
    return courses


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="Gradescope runs as root")
@pytest.mark.parametrize("name", EXAMPLES.values())
def test_on_gradescope(courses, name, tmp_path):
    container = Container(courses[name], name, tmp_path).borrow_python()
    results = container.grade({f"{name}.py": courses[name].read(f"in/ada/{name}.py").encode()})
    assert sum(test["score"] for test in results["tests"]) == pytest.approx(10)


def test_on_a_cluster(courses, tmp_path):
    with running_cluster(tmp_path, 1) as cluster:
        results = [course.grade(name, "in", "--scheduler", cluster.address) for name, course in courses.items()]
    assert [result["ada"]["score"] for result in results] == [10] * len(EXAMPLES)
