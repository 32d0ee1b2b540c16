"""The trusted half of R."""
