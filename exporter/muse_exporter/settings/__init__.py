"""What the user configured."""

from muse_exporter.settings.model import Address, CommandPatterns, Lane, Settings

__all__ = ["Address", "CommandPatterns", "Lane", "Settings"]
