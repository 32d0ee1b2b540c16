"""Each format of the gradebook is a script, with a module of the same number where SQL is not enough."""
