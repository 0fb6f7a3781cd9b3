"""Text as editors and shells save it: UTF-8 or UTF-16, with or without a byte order mark."""

import codecs

_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))


def sniff_encoding(head: bytes) -> tuple[str, int]:
    """The encoding of a file that starts with `head`, and the length of its byte order mark."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding, len(mark)
    # Everything read here starts with ASCII, which UTF-16 pads with zero bytes.
    match [byte == 0 for byte in head[:4]]:
        case [False, True, False, True]:
            return "utf-16-le", 0
        case [True, False, True, False]:
            return "utf-16-be", 0
    return "utf-8", 0


def decode_text(data: bytes, errors: str = "strict") -> str:
    encoding, mark_length = sniff_encoding(data)
    return data[mark_length:].decode(encoding, errors)
