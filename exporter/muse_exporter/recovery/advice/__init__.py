"""Turns the checks into a decision, steps for a person and a prompt for the agent."""

from muse_exporter.recovery.advice.adviser import advise

__all__ = ["advise"]
