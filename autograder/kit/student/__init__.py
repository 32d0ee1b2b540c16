"""The commands in a student's bundle."""
