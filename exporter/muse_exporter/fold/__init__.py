"""Folds events into steps and a snapshot. It does no I/O and reads no clock."""
