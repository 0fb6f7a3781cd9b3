"""Lays panels out as a board."""

from collections.abc import Sequence

from grafana_foundation_sdk.builders.dashboard import Dashboard, DashboardLink, Row
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models import dashboard as model

from dashboards.parts import variables
from dashboards.parts.links import Uid, board_url

Panel = Builder[model.Panel]

TITLES = {
    Uid.FLEET: "Fleet",
    Uid.RUN: "Run",
    Uid.APPROVALS: "Approvals",
    Uid.TOOLS: "Tools and tokens",
    Uid.HEALTH: "Exporter health",
}


def board(
    uid: Uid,
    description: str,
    contents: Sequence[Panel | str],
    *,
    pickers: Sequence[Builder[model.VariableModel]] = (),
    since: str = "now-6h",
    refresh: str = "30s",
) -> model.Dashboard:
    """Panels flow from left to right over 24 columns. A string among them is a heading."""
    sources = [variables.metrics_source(), variables.traces_source(shown=uid == Uid.RUN)]
    builder = (
        Dashboard(f"Muse / {TITLES[uid]}")
        .uid(uid)
        .description(description)
        .tags(["muse"])
        .readonly()
        .time(since, "now")
        .refresh(refresh)
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .variables([*sources, variables.hosts(), *pickers])
        .links([_link_to(other) for other in Uid if other != uid])
    )
    for item in contents:
        if isinstance(item, str):
            builder.with_row(Row(item))
        else:
            builder.with_panel(item)
    built = builder.build()
    for number, panel in enumerate(built.panels or [], start=1):
        panel.id_val = panel.id_val or number
    for variable in built.templating.list_val or []:
        variable.auto = variable.auto_count = variable.auto_min = None  # The SDK's, unknown to Grafana's schema.
    return built


def _link_to(uid: Uid) -> DashboardLink:
    return DashboardLink(TITLES[uid]).type(model.DashboardLinkType.LINK).icon("dashboard").url(board_url(uid))
