"""Runs a test command as if nothing stood between it and its caller, and counts its tests on the way."""
