"""Reads what an agent says to a person: whether it is a check-in, or hands the work over in plain words."""
