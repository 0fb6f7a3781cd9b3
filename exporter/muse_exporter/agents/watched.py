"""Chooses the agent that the exporter watches. No other module outside an adapter names one."""

from muse_exporter.agents.muse.adapter import MUSE

AGENT = MUSE
