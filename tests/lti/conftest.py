import shutil

import pytest

from autograder.integrations.lti.tool import FOLDER, Tool


@pytest.fixture(scope="session")
def new_tool(tmp_path_factory):
    """Return a function that gives a course's folder a key. All share one, since making a key is slow."""
    first = tmp_path_factory.mktemp("tool")
    Tool(first).set_up("https://grader.example.edu")

    def make(root):
        shutil.copytree(first / FOLDER, root / FOLDER)
        return Tool(root)

    return make
