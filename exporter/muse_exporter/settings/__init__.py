"""What the user configured."""

from muse_exporter.settings.model import CommandPatterns, Lane, Rates, Settings
from muse_exporter.settings.values import Address

__all__ = ["Address", "CommandPatterns", "Lane", "Rates", "Settings"]
