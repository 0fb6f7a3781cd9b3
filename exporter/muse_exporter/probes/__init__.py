"""Observes what a log cannot show: processes, live output, git and the host's sleep."""
