"""Follows one growing file as whole lines. It holds no descriptor between reads, and never writes or locks."""

import codecs
import errno
import io
import json
import os
import re
import stat

from muse_exporter.model.stamp import Stamp

MAX_LINE_BYTES = 64 << 20
_ANCHOR_BYTES = 512
_SNIFFED_BYTES = 4
_LONE_CR = re.compile(rb"\r(?=[^\r\n])")


class RewrittenError(Exception):
    """The file no longer starts with what was read from it."""


def log_encoding(head: bytes) -> str:
    """The encoding of a log that starts with `head`. A row of zero bytes is a hole left by a crash, not UTF-32."""
    return json.detect_encoding(head[:_SNIFFED_BYTES].replace(b"\0\0", b"  "))


class LineFollower:
    """Reads a file from where the last read ended, and keeps back a line until its newline comes."""

    def __init__(self, path: str, max_line_bytes: int = MAX_LINE_BYTES) -> None:
        self.path = path
        self.stamp = Stamp()
        self.offset = 0
        self._max_line_bytes = max_line_bytes
        self._anchor = b""
        self._transcoder: codecs.IncrementalDecoder | None = None
        self._unfinished = bytearray()
        self._is_skipping = False

    @property
    def unread(self) -> int:
        """How many bytes were left at the last read."""
        return self.stamp.size - self.offset if self.stamp.size >= _SNIFFED_BYTES else 0

    @property
    def unfinished(self) -> bytes:
        """What follows the last newline."""
        return b"" if self._is_skipping else bytes(self._unfinished)

    def drop_unfinished(self) -> None:
        """Forgets the unfinished line, which the caller has taken. Its newline, if one comes, ends an empty line."""
        self._unfinished = bytearray()

    def has_news(self) -> bool:
        """Whether bytes are left, or the file has changed since the last read."""
        return self.unread > 0 or Stamp.of_log(os.stat(self.path)) != self.stamp

    def read(self, limit: int) -> list[bytes | None]:
        """The lines that end in the next `limit` bytes, with their newlines. None stands for one that is too long."""
        descriptor = os.open(self.path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise OSError(errno.EINVAL, "not a regular file")
            if os.pread(descriptor, len(self._anchor), self.offset - len(self._anchor)) != self._anchor:
                raise RewrittenError
            self.stamp = Stamp.of_log(status)
            wanted = min(max(limit, _SNIFFED_BYTES), self.unread)
            data = os.pread(descriptor, max(0, wanted), self.offset)
        finally:
            os.close(descriptor)
        is_start = self.offset == 0
        self.offset += len(data)
        self._anchor = (self._anchor + data[-_ANCHOR_BYTES:])[-_ANCHOR_BYTES:]
        return self._split(self._as_utf8(data, is_start)) if data else []

    def _as_utf8(self, data: bytes, is_start: bool) -> bytes:
        if is_start and (encoding := log_encoding(data)) != "utf-8":
            self._transcoder = codecs.getincrementaldecoder(encoding)("replace")
        return self._transcoder.decode(data).encode() if self._transcoder else data

    def _split(self, data: bytes) -> list[bytes | None]:
        if self._unfinished.endswith(b"\r"):  # only the byte after it says whether it ends a line by itself
            data = bytes([self._unfinished.pop()]) + data
        if b"\r" in data:
            data = _LONE_CR.sub(b"\n", data)
        ended = io.BytesIO(data).readlines()  # three times as fast as `split`
        rest = ended.pop() if ended and not data.endswith(b"\n") else b""
        lines: list[bytes | None] = [*ended]
        if ended:
            self._extend(ended[0])
            lines[0] = None if self._is_skipping else bytes(self._unfinished)
            self._unfinished, self._is_skipping = bytearray(), False
        self._extend(rest)
        return lines

    def _extend(self, part: bytes) -> None:
        if self._is_skipping or len(self._unfinished) + len(part.removesuffix(b"\n")) > self._max_line_bytes:
            self._unfinished, self._is_skipping = bytearray(), True
        else:
            self._unfinished += part
