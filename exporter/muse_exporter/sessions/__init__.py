"""Joins logs and evidence into sessions, once for a command or continuously for the service."""
