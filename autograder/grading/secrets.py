"""Refuses to run other people's code where it could reach a secret."""

from __future__ import annotations

from pathlib import Path

from autograder.grading.answer_key import AnswerKey
from autograder.isolation.confinement import readable_paths, why_unavailable
from autograder.kit.errors import UserError


def require_confinement(key: AnswerKey, secrets: list[Path]) -> None:
    if reason := why_unavailable():
        raise UserError(
            f"Students' code cannot be confined here: {reason}.\n"
            "Grade in the container that the Dockerfile builds, or on Linux with libseccomp and either Landlock or "
            "root. Or pass --unconfined, which lets every submission do all that you can: read the solutions, "
            "change marks, delete your files."
        )
    data = [key.config.data] if key.config.data else []
    for secret in [key.folder, *secrets]:
        for readable in [*readable_paths(), *data]:
            if secret.resolve().is_relative_to(readable):
                raise UserError(f"{secret} lies inside {readable}, which students' code may read. Move it elsewhere.")
