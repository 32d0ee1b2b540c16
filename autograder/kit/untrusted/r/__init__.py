"""Runs work in R, which is embedded in the confined process."""
