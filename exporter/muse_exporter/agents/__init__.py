"""Adapters that translate what a coding agent writes into the model."""
