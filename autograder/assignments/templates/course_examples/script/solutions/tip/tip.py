"""Adds a tip of 10% to a bill, or to each bill in a file. The handout shows both ways to run it."""

import sys

# The names after `python tip.py`. The list is empty if there are none.
arguments = sys.argv[1:]

### BEGIN SOLUTION
if arguments:
    with open(arguments[0]) as bills, open("out.csv", "w") as totals:
        for bill in bills:
            totals.write(f"{float(bill) * 1.1:.2f}\n")
else:
    bill = float(input("Bill? "))
    print(f"{bill * 1.1:.2f}")
### END SOLUTION
