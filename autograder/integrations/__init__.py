"""A folder for each outside system."""
