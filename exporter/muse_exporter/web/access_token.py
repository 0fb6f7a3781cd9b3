"""The token that the pages and the API require: the given one, or one that is kept in the state folder."""

import os
import secrets
from pathlib import Path

from muse_exporter.errors import ExporterError
from muse_exporter.settings.model import Settings
from muse_exporter.settings.values import is_loopback


def token_for(settings: Settings) -> str | None:
    """The given token. Without one, none on loopback, and elsewhere one that is made once and kept."""
    if settings.token or is_loopback(settings.listen.host):
        return settings.token or None
    path = settings.state_dir / "token"
    try:
        return _stored_token(path) or _store_new_token(path)
    except OSError as error:
        raise ExporterError(f"cannot keep the access token in {path}: {error.strerror}") from error


def _stored_token(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except FileNotFoundError:
        return ""


def _store_new_token(path: Path) -> str:
    token = secrets.token_urlsafe(24)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # an empty file would keep its old mode
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(f"{token}\n")
    return token
