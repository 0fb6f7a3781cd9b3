"""Watches one headless run for `run`, with the tracker and the outputs of `serve` and no server."""
