"""Arranges a session's steps in time, as phases and as a waterfall."""
