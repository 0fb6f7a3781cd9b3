"""Classifies shell command lines, and reads from their output whether their effects happened."""
