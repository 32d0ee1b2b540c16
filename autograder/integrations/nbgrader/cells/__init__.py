"""Grades notebooks by the test cells of an nbgrader master, which run beside the student's code."""
