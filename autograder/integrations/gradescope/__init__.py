"""Grading inside Gradescope's container."""
