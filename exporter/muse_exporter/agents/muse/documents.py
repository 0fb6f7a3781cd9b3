"""Joins the lines of a pretty-printed JSON document, such as the one that `muse export` writes."""

MAX_DOCUMENT_BYTES = 256 << 20


class PrettyDocument:
    """The lines so far, between two brackets that each stand alone at the margin. All others are indented."""

    def __init__(self, bracket: bytes) -> None:
        self.text = bytearray(bracket)

    @property
    def is_too_long(self) -> bool:
        return len(self.text) > MAX_DOCUMENT_BYTES

    def takes(self, line: bytes) -> bool:
        """Adds a line, unless it cannot be a part of the document."""
        if not (line[:1].isspace() or closes_document(line)):
            return False
        if not self.is_too_long:
            self.text += line.strip()
        return True


def closes_document(line: bytes) -> bool:
    return line[:1] in b"}]" and line.rstrip() in (b"}", b"]")
