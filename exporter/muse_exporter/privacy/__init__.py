"""The redactor, for `views` and the progress writer alone. Every function redacts first and cuts afterwards.

`embedded` is imported by itself, since it is slow to load and only text that leaves the machine needs it.
"""

from muse_exporter.privacy.addresses import without_urls
from muse_exporter.privacy.names import Shape
from muse_exporter.privacy.redaction import redact
from muse_exporter.privacy.rule import REDACTED
from muse_exporter.privacy.text import (
    LONG_TEXT,
    PHASE_TEXT,
    SHORT_TEXT,
    for_display,
    for_display_lines,
    for_export,
    identifier,
    name,
)

__all__ = [
    "LONG_TEXT",
    "PHASE_TEXT",
    "REDACTED",
    "SHORT_TEXT",
    "Shape",
    "for_display",
    "for_display_lines",
    "for_export",
    "identifier",
    "name",
    "redact",
    "without_urls",
]
