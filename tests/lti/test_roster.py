"""The LMS's students, joined to the people and work that we have."""

import re
from dataclasses import replace

import pytest

from autograder.integrations.lti.memberships import NoList
from autograder.kit.errors import UserError
from autograder.workflows.courses import open_course
from autograder.workflows.lms_members import LmsMembers
from autograder.workflows.passback import Passback

from ..waiting import until
from .conftest import ADA, BO, TEACHER, post, refusal
from .grade_service import Grades
from .lms import INSTRUCTOR, LEARNER, Reply, User


def unmatched(folder):
    return [member.user_id for member in folder.enrolment.unmatched]


def test_a_roster_file_is_joined_by_number_login_or_address_and_keeps_its_columns(new_school):
    roster = (
        "id,name,email,Section\n2200481,A. Lovelace,,Lab A\nbchen,Bo Chen,,\nc3,Cy Ode,CY@example.edu,\nd4,Di Ng,,\n"
    )
    cy, new = User("9", "Cy Ode", "cy@example.edu"), User("10", "Ed New", "ed@example.edu", sections=["Lab A", "B"])
    users = [replace(ADA, sections=["Other"]), replace(BO, sections=["B"]), cy, new]
    school = new_school("canvas", roster, users)
    school.lms.page_size = 2
    school.fetch()
    folder = open_course(school.course.path)
    assert folder.enrolment.user_ids == {"2200481": "7", "bchen": "8", "c3": "9", "ed@example.edu": "10"}
    assert folder.sections == {"Lab A": {"2200481", "ed@example.edu"}, "B": {"bchen", "ed@example.edu"}}
    assert folder.roster["2200481"].name == "A. Lovelace" and "d4" in folder.roster
    school.course.edit("roster.csv", "c3,", "c33,")
    assert school.site.current().enrolment.user_ids["c33"] == "9"
    with school.staff() as staff:  # This stores the new id, which the site does only in the background.
        assert staff.term.key_of("c33") == "c3"
    school.course.edit("course.yml", "roster: roster.csv", "")
    assert set(school.site.current().roster) == {"2200481", "bchen", "c33", "ed@example.edu"}


def test_doubts_go_to_staff_who_settle_them(new_school):
    roster = "id,name,email\n2200481,Ada Lovelace,\nb2,Bo Chen,\nc3,Cy Ode,cy@example.edu\nd4,Di Ng,\n"
    roster += "e5,Ed Po,\nf6,Flo Ra,\n"
    users = [
        replace(ADA, email="cy@example.edu"),  # Her number is one student's, and her address another's.
        BO,  # Only his name fits.
        User("9", "Mal Lory", number="d4"),  # The number fits, but not the name.
        *(User(user, "Ed Po", number="e5") for user in ("10", "11")),
        User("12"),
        User("13", "Flo Ra", login="f6"),
    ]
    school = new_school(roster=roster, users=users)
    assert unmatched(school.fetch()) == ["7", "8", "9", "10", "11", "12"]
    assert refusal(school.launch(BO)) == "unmatched"
    assert refusal(school.launch(User("14", "Flo Ra", number="f6"))) == "unmatched"
    teacher = school.launch(TEACHER).browser
    assert post(teacher, "/staff/lms/match", users="8", student="f6").status_code == 400
    assert post(teacher, "/staff/lms/match", users="8", student="b2").status_code == 200
    assert post(teacher, "/staff/lms/match", users="9\r\n12", new="1").status_code == 200
    folder = school.fetch()
    assert unmatched(folder) == ["7", "10", "11"] and folder.enrolment.user_ids["b2"] == "8"
    assert folder.roster["d4"].name == "Di Ng" and "d4" not in folder.enrolment.user_ids
    assert [s.id for s in folder.roster.values() if "d4" in (s.id, *s.keys)] == ["d4"]
    assert "Bo Chen" in school.launch(BO).text
    assert teacher.get("/staff/log").status_code == 200


def test_correcting_a_match_ends_all_that_the_wrong_one_gave(new_school):
    school = new_school(roster="id,name\n2200481,Ada Lovelace\na2,Ada Byron\n")
    wrong = school.launch(ADA).browser
    link = re.search(r'value="(https://\S+#[\w-]+)"', post(wrong, "/link").text)[1]
    with school.staff() as staff:
        LmsMembers(staff.folder, staff.gradebook).match("7", "a2", "Tess")
    assert wrong.get("/").url.path == "/sign-in" and wrong.post("/sign-in", data={"link": link}).status_code == 401
    assert "Ada Byron" in school.launch(ADA).text
    assert "Ada Lovelace" in school.launch(User("20", "Ada Lovelace", login="2200481")).text


def test_a_server_fetches_the_roster_by_itself_also_after_a_failure(new_school, monkeypatch):
    monkeypatch.setattr("autograder.workflows.lti._ROSTER_SECONDS", 0.05)
    school = new_school(users=[ADA])
    school.lms.upsets["/members/12"] = [Reply(503)]
    school.site.lti.start()
    try:
        until(lambda: "2200481" in school.site.current().roster)
    finally:
        school.site.lti.stop()


def test_leavers_are_out_but_a_failed_or_empty_list_removes_nobody(new_school):
    school = new_school(roster="id,name\n2200481,Ada Lovelace\n", users=[ADA, BO])
    lms, everyone = school.lms, set(school.fetch().roster)
    ada, lms.page_size = school.launch(ADA).browser, 2
    whole = lms.routes["/members/"]
    another = {"context": {"id": "13"}, "members": [{"user_id": "5", "roles": ["Learner"]}]}
    for upsets in ([whole, Reply(500)], [Reply(200, {"members": []})], [Reply(200, {})], [Reply(200, another)]):
        lms.upsets["/members/12"] = upsets
        with pytest.raises(UserError):
            school.fetch()
        assert set(school.site.current().roster) == everyone == {"2200481", "2200482"}
    lms.users[1].status = "Inactive"
    assert set(school.fetch().roster) == {"2200482"} and ada.get("/").url.path == "/sign-in"
    lms.users[1].status = "Active"
    assert school.fetch().enrolment.user_ids == {"2200481": "7", "2200482": "8"}


def test_hidden_people_get_an_id_that_lasts(new_school):
    school = new_school(users=[ADA, BO])
    school.lms.hides_people = True
    ids = school.fetch().enrolment.user_ids
    assert sorted(ids.values()) == ["7", "8"] and school.launch(ADA).url.path == "/"
    with school.staff() as staff:
        LmsMembers(staff.folder, staff.gradebook).forget("Tess")
    assert school.site.current().roster == {}
    school.connect()
    school.lms.hides_people = False
    folder = school.fetch()
    assert folder.enrolment.user_ids == ids and {s.name for s in folder.roster.values()} == {ADA.name, BO.name}


def test_moodles_non_editing_teacher_is_listed_as_a_learner_but_stays_staff(new_school):
    school = new_school(users=[ADA, BO])
    school.fetch()
    bo = school.launch(replace(BO, roles=[INSTRUCTOR])).browser
    assert set(school.fetch().roster) == {"2200481"} and bo.get("/staff").url.path == "/staff"


def test_moodles_list_is_fetched_before_the_course_has_an_activity(new_school):
    school = new_school(users=[ADA], connected=False)
    school.connect(choosing=True)
    assert set(school.fetch().roster) == {"2200481"}
    school.lms.has_members = False
    with pytest.raises(NoList):
        school.fetch()
    assert school.launch(User("30", "New Teacher", roles=[INSTRUCTOR])).url.path == "/staff"


def test_moodles_managers_are_staff_only_where_they_are_enrolled(new_school):
    school, manager = new_school(users=[ADA]), User("30", "Man Ager", roles=[INSTRUCTOR])
    assert refusal(school.launch(manager)) == refusal(school.launch(manager, choosing=True)) == "not_enrolled"
    school.lms.upsets["/members/12"] = [Reply(503)]
    assert school.launch(manager).status_code == 502
    school.lms.users.append(manager)
    assert school.launch(manager).url.path == "/staff"


def test_a_teacher_who_switches_roles_in_moodle_does_not_become_a_student(new_school):
    school = new_school(users=[ADA])
    school.fetch()
    teacher = school.launch(TEACHER).browser
    assert refusal(school.launch(replace(TEACHER, roles=[LEARNER]))) == "role"
    assert set(school.site.current().roster) == {"2200481"} and teacher.get("/staff").url.path == "/staff"


@pytest.mark.slow
def test_a_listed_learner_whom_moodle_will_not_grade_leaves_the_roster_unless_we_know_better(new_school):
    ned = User("9", "Ned Tutor", login="ned")
    school = new_school(roster="id,name\n2200481,Ada Lovelace\n", users=[ADA, BO, ned])
    course, grades = school.course, Grades(school.lms)
    grades.ungradable = {"7", "8", "9"}
    course.edit("course.yml", "# due: ", "due: 2020-01-01 12:00 # ")
    school.fetch()
    course.write({"in/bchen/interest.py": course.read("solutions/interest/interest.py")})
    course.grade("interest", "in")
    course.run("publish", "interest")
    with school.staff() as staff:
        Passback(school.site.current, school.site.lti).send(staff.gradebook, staff.course.assignments)
    assert {score["userId"] for score in grades.scores} == grades.ungradable
    assert set(school.fetch().roster) == {"2200481", "2200482"}
    assert school.launch(ned).url.path == "/" and "ned" in school.site.current().roster


@pytest.mark.slow
def test_the_command_line_joins_work_that_came_before_any_roster(new_school):
    school = new_school(users=[ADA, BO, User("9", "Cy Ode", "cy@example.edu")])
    course, work = school.course, school.course.read("solutions/interest/interest.py")
    course.write({"in/alove/interest.py": work, "in/bo@example.edu/interest.py": work})
    course.grade("interest", "in")
    course.run("lti", "roster")
    with school.staff() as staff:
        marks = staff.term.marks(staff.course.assignments[0])
    assert {student: mark.score for student, mark in marks.items()} == {
        "2200481": 10,
        "2200482": 10,
        "cy@example.edu": None,
    }
    assert "cy@example.edu" in course.run("export", "interest").stdout


@pytest.mark.slow
def test_an_nbgrader_courses_students_are_joined(new_school, tmp_path):
    import nbformat

    from ..conftest import Folder

    course = Folder(tmp_path / "nbgrader")
    notebook = nbformat.writes(nbformat.v4.new_notebook())
    course.write({"source/ps1/p.ipynb": notebook, "nbgrader_config.py": "c = get_config()\n"})
    course.write({f"submitted/{name}/ps1/p.ipynb": notebook for name in ("alove", "bo")})
    school = new_school(users=[ADA, BO], course=course)
    assert "user 8 " in course.run("lti", "roster").stdout
    course.run("lti", "match", "8", "bo")
    folder = school.site.current()
    assert folder.enrolment.user_ids == {"alove": "7", "bo": "8"} and folder.roster["bo"].name == BO.name
