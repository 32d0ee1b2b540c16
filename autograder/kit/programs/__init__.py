"""Runs a student's code in another process. Only data crosses the line."""
