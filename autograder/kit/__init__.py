"""All that ships to students' laptops, whole. It runs on Python 3.9."""
