"""The trusted half of all that crosses the line and is not data: handles, what checks lend, and imports."""
