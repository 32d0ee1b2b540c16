"""A simulated class, made from any course's own reference, stub and mistakes."""
