"""What staff decide. Each decision is checked, recorded, and shown at once in the feedback."""

from autograder.workflows.staff_decisions.points import PointDecisions
from autograder.workflows.staff_decisions.publishing import Publishing
from autograder.workflows.staff_decisions.staff import MOST_READ_ALONE, Unchanged
from autograder.workflows.staff_decisions.times import TimeDecisions

__all__ = ["MOST_READ_ALONE", "StaffDecisions", "Unchanged"]


class StaffDecisions(TimeDecisions, PointDecisions, Publishing):
    """One member of staff, with every decision that they can make."""
