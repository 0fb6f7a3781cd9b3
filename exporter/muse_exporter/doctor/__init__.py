"""Checks of the set-up, each failure with its remedy."""
