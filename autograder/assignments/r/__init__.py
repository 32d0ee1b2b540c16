"""The part of a bundle with which a student who has only R checks and hands in their work."""
