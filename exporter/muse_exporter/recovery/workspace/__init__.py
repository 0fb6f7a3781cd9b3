"""Compares the files and commits in a session's workspace with what its log says."""
