"""Confines students' code on Linux: Landlock, seccomp, the jail and the fork server."""
