"""The general slips of work in R. docs/feedback.md says how to add one."""
