"""Runs a command for `test` and `run`, so that it behaves as it would without us."""
