"""The redactor, for `views` and the progress writer alone. Every function redacts first and cuts afterwards."""

from muse_exporter.privacy.addresses import without_urls
from muse_exporter.privacy.embedded import OMITTED, command_without_content, prose_without_content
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
    "OMITTED",
    "PHASE_TEXT",
    "REDACTED",
    "SHORT_TEXT",
    "Shape",
    "command_without_content",
    "for_display",
    "for_display_lines",
    "for_export",
    "identifier",
    "name",
    "prose_without_content",
    "redact",
    "without_urls",
]
