"""Checks your work and packs the file to hand in. Run it with: python handin.py"""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Without this folder, where a file of yours such as random.py would hide Python's own.
sys.path[:] = [str(HERE / "checker.pyz"), *(place for place in sys.path if Path(place).resolve() != HERE)]

if not (HERE / "checker.pyz").is_file():
    sys.exit("checker.pyz is missing. Unzip the whole assignment, and run this in its folder.")
try:
    from autograder.kit.student.handin import hand_in

    sys.exit(hand_in(HERE))
except ImportError as error:
    sys.exit(f"{error}. First run: python -m pip install -r requirements.txt")
