"""The form of a record that people write by hand: `Key: value` lines and lists, plain or in Markdown."""

import re
from collections.abc import Callable

from muse_exporter.controls import without_controls

_MAX_LINE = 4000
_BULLET = re.compile(r"(?:[-*+\u2022\u2013]|\d{1,3}[.)])(?:\s+|$)(?:\[[ xX]\]\s*)?")
_LABEL = re.compile(r"[*_`]{0,3}([A-Za-z][A-Za-z _-]{0,40}?)[*_`]{0,3}\s?[:\uff1a](?:[*_]{1,3}(?=\s|$))?(.*)")
_RULE = re.compile(r"```.*|~~~.*|[-=_*]{3,}|<!--.*-->")
_QUOTE = re.compile(r"^> ?")
_TABLE_ROW = re.compile(r"\|([^|]*)\|([^|]*)\|")
_WRAPPED = re.compile(r"(\*\*|`|\")([^*`\"]*)\1")


def parse_text_form(text: str, key_for: Callable[[str], str | None]) -> dict[str, list[str]]:
    """The lines under each known label. `key_for` gives the key that a label stands for, if any."""
    form = _FormParser(key_for)
    for line in text.splitlines():
        plain = _QUOTE.sub("", without_controls(line[:_MAX_LINE]))
        form.read(f"{row[1].strip(': ')}: {row[2]}" if (row := _TABLE_ROW.fullmatch(plain.strip())) else plain)
    # A remark such as `- State: failed at first`, under a heading of the writer's own, overrides no field.
    plain_keys = set(map(key_for, form.fields))
    return {label: items for label, items in form.bulleted.items() if key_for(label) not in plain_keys} | form.fields


class _FormParser:
    """Gathers, line by line, the values and list items under each label."""

    def __init__(self, key_for: Callable[[str], str | None]) -> None:
        self.fields: dict[str, list[str]] = {}
        self.bulleted: dict[str, list[str]] = {}
        self._key_for = key_for
        self._items: list[str] | None = None
        self._takes_items = False
        """The label stood alone, so a bullet under it is an item even if it looks like a field."""
        self._label_was_bullet = False
        self._after_blank = False
        self._item_indent = 0

    def read(self, raw: str) -> None:
        line = raw.strip()
        if not line or _RULE.fullmatch(line):
            self._after_blank = True
            return
        indent = len(raw) - len(raw.lstrip())
        if line.startswith("#") and line.lstrip("#").startswith(" "):
            title = line.strip("# ")
            if not (self._start(title) or self._start(f"{title}:")):
                self._items = None
        elif bullet := _BULLET.match(line):
            self._read_bullet(line[bullet.end() :], indent)
        elif not self._start(line):
            self._read_prose(line, indent)
        self._after_blank = False

    def _read_bullet(self, item: str, indent: int) -> None:
        is_item = self._items is not None and self._takes_items and (indent > 0 or not self._label_was_bullet)
        if not is_item and self._start(item, is_bullet=True):
            return
        if self._items is not None and (indent > 0 or not self._label_was_bullet):
            self._items.append(_unwrap(item))
            self._item_indent = indent
        else:
            self._items = None

    def _read_prose(self, line: str, indent: int) -> None:
        if self._items is None:
            return
        if self._items and indent > self._item_indent and not self._after_blank:
            self._items[-1] = f"{self._items[-1]} {line}"[:_MAX_LINE]
        elif self._takes_items and not line.rstrip("*_").endswith(":") and not (self._items and self._after_blank):
            self._items.append(_unwrap(line))
            self._item_indent = indent
        else:
            self._items = None

    def _start(self, line: str, *, is_bullet: bool = False) -> bool:
        label = _LABEL.fullmatch(line) or (_LABEL.fullmatch(f"{line}:") if line.startswith("**") else None)
        if not label or not self._key_for(label[1]):
            return False
        value = _unwrap(label[2].strip())
        fields = self.bulleted if is_bullet else self.fields
        fields.pop(label[1], None)  # the last to be written comes last
        self._items = fields[label[1]] = [value] if value else []
        self._takes_items, self._label_was_bullet, self._item_indent = not value, is_bullet, 0
        return True


def _unwrap(text: str) -> str:
    wrapped = _WRAPPED.fullmatch(text)
    return wrapped[2] if wrapped else text
