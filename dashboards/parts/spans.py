"""A session's spans, from Tempo."""

from grafana_foundation_sdk.builders import common, dashboard, table, tempo
from grafana_foundation_sdk.models.dashboard import DynamicConfigValue
from grafana_foundation_sdk.models.tempo import SearchTableType

from dashboards.parts.colours import OUTCOMES, by_word
from dashboards.parts.links import TRACE_PANEL_ID
from dashboards.parts.panels import Size, described
from dashboards.parts.tables import HIDDEN, bare_table
from dashboards.parts.variables import TEMPO

SPANS_PER_RUN = 100  # Tempo refuses a search for more, unless its `max_spans_per_span_set` is raised.
RUNS = 20

_TOOL_CALLS = (
    'resource.service.name = "muse-code" && span.gen_ai.conversation.id = "$session"'
    ' && span.gen_ai.operation.name = "execute_tool"'
)
# Tempo returns each attribute that a query mentions as a column.
_NOISE = (
    "traceIdHidden",
    "traceService",
    "traceName",
    "service.name",
    "gen_ai.conversation.id",
    "gen_ai.operation.name",
)


def tool_calls(title: str, description: str, *conditions: str, size: Size) -> table.Panel:
    query = f"{{ {' && '.join([_TOOL_CALLS, *conditions])} }} | select(name, span.muse.outcome)"
    search = tempo.Dataquery().ref_id("A").query_type("traceql").query(query).table_type(SearchTableType.SPANS)
    panel = bare_table(title, description, size, empty="No spans").datasource(TEMPO)
    panel.with_target(search.limit(RUNS).spss(SPANS_PER_RUN))
    panel.sort_by([common.TableSortByFieldState().display_name("Start time").desc(True)])
    outcome = [
        DynamicConfigValue("displayName", "Outcome"),
        DynamicConfigValue("mappings", by_word(OUTCOMES)),
        DynamicConfigValue("custom.cellOptions", {"type": "color-text"}),
    ]
    panel.override_by_name("muse.outcome", outcome)
    for field in _NOISE:
        panel.override_by_name(field, HIDDEN)
    return panel


def waterfall(title: str, description: str, size: Size) -> dashboard.Panel:
    panel = described(dashboard.Panel().type("traces"), title, description, size, "ms", "No spans yet")
    trace = tempo.Dataquery().ref_id("A").query_type("traceql").query("$trace")
    return panel.id(TRACE_PANEL_ID).datasource(TEMPO).with_target(trace)
