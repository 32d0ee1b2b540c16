"""Checks as pytest tests: their fixtures, comparison and verdicts."""
