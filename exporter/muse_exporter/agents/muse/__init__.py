"""Muse's wire format, translated to typed events. No other package knows the format."""
