"""Turns templates into pages. Everything that a template prints is escaped."""

import hashlib
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse

from muse_exporter import __version__
from muse_exporter.durations import format_age, format_elapsed, format_instant, format_time_of_day
from muse_exporter.settings.model import Settings
from muse_exporter.views import cost, safe, wording
from muse_exporter.views.markdown import CODE_SPAN
from muse_exporter.words import counted


class Renderer:
    """Renders the templates. They have no filter that redacts, so they are given only what `views.local` returns."""

    def __init__(self, settings: Settings, *, demo: bool = False, clock: Callable[[], float] = time.time) -> None:
        self.clock = clock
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
            time_of_day=format_time_of_day,
            with_code=with_code,
            one_line=safe.line,
            asked=wording.asked,
            subagent_name=wording.subagent_name,
            why_quiet=wording.why_quiet,
            check_in_lines=wording.check_in_lines,
            retries=wording.retries,
            test_results=wording.test_results,
            failing_tests=wording.failing_tests,
            session_cost=cost.session_cost,
            number="{:,}".format,
            megabytes=lambda size: f"{size / 1e6:,.0f}",
            percent="{:.2%}".format,
            segment=lambda text: quote(text, safe="", errors="replace"),
            element_id=element_id,
        )

    def page(self, request: Request, template: str, *, status: int = 200, **values: Any) -> HTMLResponse:
        def link(**changes: object) -> str:
            """This page with some of its query changed. None removes a parameter."""
            query = {**request.query_params, "token": None, **changes}
            return "?" + urlencode({key: value for key, value in query.items() if value not in (None, "")})

        now = self.clock()
        html = self._templates.get_template(template).render(
            root=way_to_root(request), link=link, now=now, zone=time.localtime(now).tm_zone, **values
        )
        return HTMLResponse(html.encode(errors="replace"), status)


def with_code(sentence: str) -> Markup:
    """Sets what is between equal runs of backticks as code. Markup's `format` and `join` escape every piece."""
    pieces = CODE_SPAN.split(sentence)
    spans = zip(pieces[2::3], pieces[3::3], strict=True)
    marked = (Markup("<code>{}</code>{}").format(code.strip(" "), after) for code, after in spans)
    return Markup().join([pieces[0], *marked])


def element_id(key: str) -> str:
    """An HTML id for a key from a log, which may hold anything. Live updates match elements by it."""
    return hashlib.blake2s(key.encode(errors="replace"), digest_size=6).hexdigest()


def is_from_browser(request: Request) -> bool:
    """Whether it asks for HTML by name, as browsers and live.js do and programs such as curl do not."""
    return "text/html" in request.headers.get("accept", "")


def way_to_root(request: Request) -> str:
    """The relative path to the front page. Links are relative, to work behind a proxy that adds a prefix."""
    path: bytes = request.scope.get("raw_path") or request.scope["path"].encode()
    return "../" * (path.count(b"/") - 1) or "./"
