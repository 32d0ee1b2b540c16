"""The files that staff download: marks, feedback and final grades."""

from __future__ import annotations

from fastapi import APIRouter, HTTPException
from fastapi.responses import Response

from autograder.kit.errors import UserError
from autograder.marks.final import Finals
from autograder.reports.tables import finals_table, to_csv
from autograder.reports.wording import hold_words
from autograder.web.gradebook import gradebook_page
from autograder.web.pages import FORMATS, as_address, attachment
from autograder.web.refusals import refused_on
from autograder.web.staff import class_table
from autograder.web.visit import Fields, Posted, StaffVisit, Visit, too_large
from autograder.workflows.exports import LMS_FORMATS, export, export_finals, finals_remarks

router = APIRouter(prefix="/staff")

_MAX_TEMPLATE_MB = 50


@router.post("/final", dependencies=refused_on(gradebook_page, "final"))
def export_final_grades(visit: StaffVisit, fields: Posted) -> Response:
    kind, template = _choice(fields)
    if kind in LMS_FORMATS:
        content, remarks = export_finals(visit.term, kind, template, hold_words)
    elif kind == "csv" and not template:
        rows = finals_table(finals := Finals(visit.term))
        content, remarks = to_csv(rows).encode("utf-8-sig"), finals_remarks(finals, rows, hold_words)
    else:
        raise UserError("A template goes with an LMS's format. Choose that format, or leave the template out.")
    return _hand_over(visit, content, remarks, "final-grades", kind, "/staff/gradebook")


@router.post("/export", dependencies=refused_on(gradebook_page, "export"))
def export_course(visit: StaffVisit, fields: Posted) -> Response:
    kind, template = _choice(fields)
    assignments, per_check = visit.course.graded_assignments, bool(fields["per_check"])
    content, remarks = export(visit.term, assignments, kind, per_check=per_check, template=template, words=hold_words)
    return _hand_over(visit, content, remarks, "marks", kind, "/staff/gradebook")


@router.post("/assignments/{name}/export", dependencies=refused_on(class_table, "export"))
def export_assignment(visit: StaffVisit, name: str, fields: Posted) -> Response:
    assignment, (kind, template) = visit.assignment(name), _choice(fields)
    content, remarks = export(
        visit.term, [assignment], kind, per_check=bool(fields["per_check"]), template=template, words=hold_words
    )
    return _hand_over(visit, content, remarks, name, kind, f"/staff/assignments/{name}")


def _choice(fields: Fields) -> tuple[str, tuple[str, bytes] | None]:
    kind, upload = fields["format"], fields.file("template")
    if kind not in FORMATS:
        raise UserError("Choose one of the formats.")
    if upload and (upload.size or 0) > _MAX_TEMPLATE_MB * 2**20:
        raise HTTPException(413, too_large(_MAX_TEMPLATE_MB))
    return kind, (upload.filename or "", upload.file.read()) if upload else None


def _hand_over(visit: Visit, content: bytes, remarks: list[str], name: str, kind: str, back: str) -> Response:
    """If there is something to know about the file, that is shown first, on a page that holds the file."""
    file_name = f"{name}-{kind}.{FORMATS[kind][1]}"
    if not remarks:
        return attachment(content, file_name)
    return visit.page("export.html", back=back, remarks=remarks, file_name=file_name, address=as_address(content))
