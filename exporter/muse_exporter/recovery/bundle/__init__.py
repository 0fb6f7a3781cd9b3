"""The evidence of an incident, redacted, in a folder that only its owner can read."""

from muse_exporter.recovery.bundle.contents import write_bundle

__all__ = ["write_bundle"]
