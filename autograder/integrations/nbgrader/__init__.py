"""Reads a course that is kept in nbgrader. Nothing here imports nbgrader, or writes to its files."""
