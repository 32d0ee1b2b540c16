"""The trusted half of each language that students can answer in."""
