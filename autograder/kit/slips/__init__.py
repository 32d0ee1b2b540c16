"""Slips that belong to no one assignment, and how they are found in a student's own code."""
