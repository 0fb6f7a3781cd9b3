"""Generates the exporter's table of list prices from genai-prices."""
