"""From an assignment's solution to a bundle for students, proven sound on the way."""
