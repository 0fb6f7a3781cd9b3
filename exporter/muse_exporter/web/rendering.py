"""Turns templates into pages. Everything that a template prints is escaped."""

import hashlib
import shlex
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

from muse_exporter import __version__, privacy
from muse_exporter.durations import format_age, format_elapsed, format_instant
from muse_exporter.settings.model import Settings
from muse_exporter.web import wording
from muse_exporter.words import counted


class Renderer:
    def __init__(self, settings: Settings, *, demo: bool = False, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._templates = Environment(
            loader=PackageLoader("muse_exporter.web"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.globals.update(settings=settings, demo=demo, version=__version__, counted=counted)
        self._templates.filters.update(
            age=format_age,
            elapsed=format_elapsed,
            instant=format_instant,
            time_of_day=wording.time_of_day,
            with_code=wording.with_code,
            around_check_in=wording.around_check_in,
            number="{:,}".format,
            percent="{:.2%}".format,
            segment=lambda text: quote(text, safe="", errors="replace"),
            element_id=element_id,
            shell_word=shlex.quote,
            name=privacy.name,
            line=privacy.for_display,
        )

    def page(self, request: Request, template: str, *, status: int = 200, **values: Any) -> HTMLResponse:
        def link(**changes: object) -> str:
            """This page with some of its query changed. None removes a parameter."""
            query = {**request.query_params, "token": None, **changes}
            return "?" + urlencode({key: value for key, value in query.items() if value not in (None, "")})

        now = self._clock()
        html = self._templates.get_template(template).render(
            root=_way_to_root(request), link=link, now=now, zone=wording.local_time(now).tzname(), **values
        )
        return HTMLResponse(html.encode(errors="replace"), status)


def element_id(key: str) -> str:
    """Live updates match elements by id, and a key from a log may hold anything."""
    return hashlib.blake2s(key.encode(errors="replace"), digest_size=6).hexdigest()


def _way_to_root(request: Request) -> str:
    """Links are relative, so that they also work behind a proxy that adds a prefix."""
    path: bytes = request.scope.get("raw_path") or request.scope["path"].encode()
    return "../" * (path.count(b"/") - 1) or "./"
