"""Turns the model into text for people and programs. The only place that redacts or cuts it."""
