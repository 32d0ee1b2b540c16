from autograder import mistake


@mistake("__main__", hint="Print the bill with the tip, not the tip alone.")
def tip_alone():
    print(f"{float(input('Bill? ')) * 0.1:.2f}")
