from bank import Overdrawn

from autograder import mistake


@mistake("Account.take", hint="A refused payment must change nothing. Compare first, and subtract afterwards.")
def subtracts_first(self, cents):
    self.cents -= cents
    if self.cents < 0:
        raise Overdrawn


@mistake("Account.take", hint="An account may be emptied. Refuse only what is more than it holds.")
def keeps_the_last_cent(self, cents):
    if cents >= self.cents:
        raise Overdrawn
    self.cents -= cents
