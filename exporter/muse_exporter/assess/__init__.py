"""Judges a session from its snapshot, the evidence and the time. Pure functions."""
