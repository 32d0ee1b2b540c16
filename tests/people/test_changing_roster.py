"""A command or a thread can still hold the roster as it was before an edit."""

from autograder.gradebook.store import open_gradebook
from autograder.marks.term import Term
from autograder.workflows.courses import open_course


def test_an_old_roster_is_not_stored_over_a_newer_one(course):
    settings = "title: T\nroster: roster.csv\nassignments: [{id: interest, title: I}]\n"
    course.write({"course.yml": settings, "roster.csv": "id,name,email\na1,Ada Quill,ada@example.org\n"})
    old = open_course(course.path)
    with open_gradebook(old.course.grades, create=True) as gradebook:
        Term(old, gradebook)
        course.edit("roster.csv", "a1,", "a1001,")
        new = open_course(course.path)
        assert [Term(folder, gradebook).key_of(*folder.roster) for folder in (new, old, new, old)] == ["a1"] * 4
        assert [row.student.id for row in gradebook.roster_rows()] == ["a1", "a1001"]
