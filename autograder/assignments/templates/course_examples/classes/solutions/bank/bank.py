class Overdrawn(Exception):
    """An account was asked for more than it holds. This class is given."""


class Account:
    """A bank account. Its attribute `cents` is what it holds."""

    def __init__(self, cents):
        """Open the account with this many cents."""
        ### BEGIN SOLUTION
        self.cents = cents
        ### END SOLUTION

    def add(self, cents):
        """Pay this many cents in."""
        ### BEGIN SOLUTION
        self.cents += cents
        ### END SOLUTION

    def take(self, cents):
        """Take this many cents out. If that is more than the account holds, raise Overdrawn and change nothing."""
        ### BEGIN SOLUTION
        if cents > self.cents:
            raise Overdrawn
        self.cents -= cents
        ### END SOLUTION
