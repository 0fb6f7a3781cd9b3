"""Names as they may leave the machine: each only if it has the shape of its kind, at any content level."""

import hashlib
from collections.abc import Callable
from functools import partial

from muse_exporter import privacy
from muse_exporter.privacy import Shape
from muse_exporter.views import safe

OTHER = "other"


def _name(shape: Shape, otherwise: str, text: str) -> str:
    return privacy.for_export(safe.name(text), ()) if shape.fits(text) else otherwise


def _shaped(shape: Shape, otherwise: str = "") -> Callable[[str], str]:
    return safe.remembered(partial(_name, shape, otherwise))


word = _shaped(Shape.WORD, OTHER)
"""A tool, a model, a host, a version, a decision or a kind of error."""

program = _shaped(Shape.PROGRAM, OTHER)
role = _shaped(Shape.WORD, "subagent")
session = _shaped(Shape.WORD)
repository = _shaped(Shape.FOLDER)
branch = _shaped(Shape.BRANCH)
person = _shaped(Shape.FOLDER)
commit = _shaped(Shape.COMMIT)


@safe.remembered
def identifier(text: str) -> str:
    """An id as it is. Free text in its place becomes a digest, which keeps two of them apart."""
    if not text or Shape.ID.fits(text):
        return safe.identifier(text)
    return f"id-{hashlib.blake2b(text.encode(errors='replace'), digest_size=8).hexdigest()}"
