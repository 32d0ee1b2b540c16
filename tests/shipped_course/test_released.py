import json
import re
import shutil

from autograder.kit.checks.summaries import same_summary
from autograder.kit.files import read_tree


def released_in(root):
    """Zips are kept out of git."""
    return {name: content for name, content in read_tree(root / "assignments").items() if "/" in name}


def differ(name, fresh, committed):
    if name.endswith("checker.json") and name in fresh and name in committed:
        # The last digit of a mistake's recorded answer can depend on the processor.
        ours, theirs = json.loads(fresh[name]), json.loads(committed[name])
        answers = [[list(pair) for pair in settings.pop("mistaken_answers").items()] for settings in (ours, theirs)]
        return ours != theirs or not same_summary(*answers)
    if name.endswith(".ipynb") and name in fresh and name in committed:
        # Its first code cell packs files that are compared above, that one among them.
        return len({re.sub(rb"b64decode\(.*", b"", files[name]) for files in (fresh, committed)}) > 1
    return fresh.get(name) != committed.get(name)


def test_the_committed_assignments_are_what_release_writes_today(repository, course):
    shutil.rmtree(course / "solutions")
    shutil.copytree(repository / "solutions", course / "solutions")
    shutil.copy(repository / "course.yml", course.path)
    course.run("release")
    fresh, committed = released_in(course.path), released_in(repository)
    stale = sorted(name for name in fresh.keys() | committed.keys() if differ(name, fresh, committed))
    assert fresh
    assert not stale, "assignments/ is stale. Run `autograder release` and commit the result."
