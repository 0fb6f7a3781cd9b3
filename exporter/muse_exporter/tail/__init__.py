"""Finds logs and follows them as whole lines. Knows no JSON."""
