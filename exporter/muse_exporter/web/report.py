"""The report's page and its JSON."""

import threading
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from muse_exporter.errors import NotFoundError, UsageError
from muse_exporter.model.account import Period
from muse_exporter.service.reporting import read_period, start_of
from muse_exporter.service.view import View
from muse_exporter.settings import Settings
from muse_exporter.views import safe
from muse_exporter.views.cost import cost_text
from muse_exporter.views.outbound import Outbound
from muse_exporter.views.period import overview, sections
from muse_exporter.views.period.json import period_json
from muse_exporter.views.period.markdown import period_markdown
from muse_exporter.views.period.shown import for_this_machine
from muse_exporter.web.errors import status_of
from muse_exporter.web.rendering import Renderer

_RANGES = ("12h", "24h", "3d", "7d")


def router(view: View, settings: Settings, renderer: Renderer) -> APIRouter:
    """The handlers block in threads, and much reading goes to other processes, so `/metrics` never waits."""
    routes, one_at_a_time = APIRouter(), threading.Lock()

    def read(since: str | None, session: str | None) -> Period:
        known = {report.session_id: report.ci for report in view.reports()}
        try:
            with one_at_a_time:
                start = start_of(since or None, session or None)
                return read_period(settings, start, session or None, lambda log, _: known.get(log.session_id))
        except (NotFoundError, UsageError) as error:
            raise HTTPException(status_of(error), safe.message(str(error).removeprefix("--"))) from error

    @routes.get("/api/report", responses={404: {"description": "No session has this id, part of an id or name."}})
    def report(since: str | None = None, session: str | None = None) -> dict[str, Any]:
        """What `muse-exporter report --json` prints. `since` is a duration or a date."""
        return period_json(read(since, session))

    @routes.get("/report.md", include_in_schema=False)
    def markdown(since: str | None = None, session: str | None = None) -> Response:
        outbound = Outbound(settings.content, settings.allowed_url_hosts)
        written = period_markdown(read(since, session), outbound, as_checkpoint=bool(session))
        return Response(written.encode(errors="replace"), media_type="text/plain")

    @routes.get("/report", include_in_schema=False)
    def page(request: Request, since: str | None = None, session: str | None = None) -> Response:
        return renderer.page(
            request,
            "report.html",
            period=for_this_machine(read(since, session)),
            ranges=_RANGES,
            chosen=since or (None if session else _RANGES[0]),
            is_one=bool(session),
            overview=overview,
            words=sections,
            cost_text=cost_text,
        )

    return routes
