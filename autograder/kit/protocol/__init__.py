"""What crosses the line between the checks and a program."""
