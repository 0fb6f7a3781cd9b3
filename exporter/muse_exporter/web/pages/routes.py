"""The handlers of the pages, which hand the templates only text that is safe to show."""

from functools import partial
from importlib.resources import files
from typing import Annotated, Any
from weakref import WeakKeyDictionary

from fastapi import APIRouter, HTTPException, Query, Request, Response

from muse_exporter.model.report import SessionReport
from muse_exporter.model.steps import trace_id_of
from muse_exporter.model.vocabulary import State
from muse_exporter.recovery.advice import advise
from muse_exporter.service.view import View
from muse_exporter.sessions.decisions import with_logged_decisions
from muse_exporter.sessions.timeline import Preview, Reading
from muse_exporter.settings.model import Settings
from muse_exporter.views import local, safe
from muse_exporter.views.quoting import exporter_command
from muse_exporter.web.forms import form_values
from muse_exporter.web.pages.listing import Filters, build_listing
from muse_exporter.web.pages.outline import Outline
from muse_exporter.web.pages.waterfall import Show
from muse_exporter.web.rendering import Renderer, is_from_browser

STATES_WITH_ADVICE = frozenset({State.STALE_UNKNOWN, State.FAILED, State.INTERRUPTED})
MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def router(view: View, settings: Settings, renderer: Renderer) -> APIRouter:
    pages = Pages(view, settings, renderer)
    routes = APIRouter(include_in_schema=False)
    add = partial(routes.add_api_route, methods=["GET", "HEAD"])
    add("/", pages.sessions)
    add("/sessions/{session:path}", pages.session)
    add("/recovery/{session:path}", pages.recovery)
    add("/static/{name}", asset)
    return routes


def asset(name: str) -> Response:
    for file in (files("muse_exporter.web") / "static").iterdir():
        if file.name == name:
            return Response(file.read_bytes(), media_type=MEDIA_TYPES.get(name.rpartition(".")[2]))
    raise HTTPException(404)


class Pages:
    """The handlers. They block, so FastAPI runs them in threads and `/metrics` never waits for one."""

    def __init__(self, view: View, settings: Settings, renderer: Renderer) -> None:
        self._view = view
        self._settings = settings
        self._renderer = renderer
        self._outlines: WeakKeyDictionary[Reading, Outline] = WeakKeyDictionary()

    def sessions(
        self, request: Request, state: str = "", lane: str = "", repo: str = "", more: bool = False
    ) -> Response:
        filters = Filters(state.upper(), lane, repo)
        return self._renderer.page(
            request,
            "sessions.html",
            view=self._view,
            filters=filters,
            listing=build_listing(list(map(local.report, self._view.reports())), filters, everything=more),
            problems=list(map(local.problem, self._view.problems())),
        )

    def session(
        self,
        request: Request,
        session: str,
        run: str | None = None,
        show: Show | None = None,
        first: Annotated[int | None, Query(alias="from")] = None,
    ) -> Response:
        """A preview is no use to a program, which asks only once, nor for an address that chooses rows."""
        must_be_whole = not is_from_browser(request) or bool(run or show) or first is not None
        timeline = self._view.timeline_for_page(session, must_be_whole=must_be_whole)
        if timeline is None:
            return self._no_such_session(request, session)
        if isinstance(timeline, Preview):
            return self._preview(request, timeline)
        outline, show = self._outlines.setdefault(timeline.reading, Outline()), show or Show.ALL
        charts = outline.charts(timeline, run, show, first, self._renderer.clock())
        if run and charts.runs is None:
            return self._renderer.page(request, "missing.html", status=404, what="run", name=safe.line(run))
        return self._renderer.page(
            request,
            "session.html",
            view=self._view,
            **self._head(request, timeline.report, has_log=bool(timeline.logs)),
            has_real_times=timeline.has_real_times,
            call_answers=timeline.call_answers,
            problems=list(map(local.problem, timeline.problems)),
            decisions=list(map(local.decision, with_logged_decisions(timeline.report.decisions, charts.waits))),
            phases=charts.phases,
            runs=charts.runs,
            show=show,
            running_tests=charts.running_tests,
            waterfall=charts.waterfall,
            trace_id=trace_id_of(charts.run_id) if charts.run_id is not None else None,
        )

    def _preview(self, request: Request, preview: Preview) -> Response:
        return self._renderer.page(
            request,
            "preview.html",
            view=self._view,
            **(self._head(request, preview.report, has_log=True) if preview.report else {"report": None}),
            call_answers={},
            bytes_read=preview.bytes_read,
            size=preview.size,
        )

    def _head(self, request: Request, report: SessionReport, *, has_log: bool) -> dict[str, Any]:
        """The values for the top of a session's page, which needs none of its steps."""
        has_effect_to_check = bool(report.unconfirmed_effects or report.repeated_effects) and not report.work_open
        return {
            "report": local.report(report),
            "has_log": has_log,
            "has_advice": has_log and (report.state in STATES_WITH_ADVICE or has_effect_to_check),
            "forms": form_values(request, self._view, report),
            "ack_command": exporter_command(self._settings, "ack", report.session_id),
        }

    def recovery(self, request: Request, session: str, assume_stopped: bool = False) -> Response:
        timeline = self._view.timeline(session)
        if timeline is None:
            return self._no_such_session(request, session)
        advice = advise(timeline, self._settings, assume_stopped=assume_stopped)
        return self._renderer.page(
            request,
            "recovery.html",
            report=local.report(timeline.report),
            advice=advice,
            assume_stopped=assume_stopped,
            forms=form_values(request, self._view, timeline.report),
        )

    def _no_such_session(self, request: Request, session: str) -> Response:
        if not self._view.ready:
            return self._renderer.page(request, "starting.html", status=503)
        return self._renderer.page(request, "missing.html", status=404, what="session", name=safe.line(session))
