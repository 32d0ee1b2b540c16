"""Tools for comparing money across years."""
