"""A session's spans, from Tempo."""

from grafana_foundation_sdk.builders import common, dashboard, table, tempo
from grafana_foundation_sdk.models.dashboard import DataTransformerConfig, DynamicConfigValue
from grafana_foundation_sdk.models.tempo import SearchTableType

from dashboards.parts.colours import OUTCOMES
from dashboards.parts.links import TRACE_PANEL_ID, RowLink, trace_url
from dashboards.parts.panels import Size, described
from dashboards.parts.tables import HIDDEN, Text, bare_table
from dashboards.parts.units import SECONDS
from dashboards.parts.variables import TEMPO

SPANS_PER_RUN = 100  # Tempo refuses a search for more, unless its `max_spans_per_span_set` is raised.
RUNS = 20

# No service name, which OTEL_SERVICE_NAME can change.
_TOOL_CALLS = 'span.gen_ai.conversation.id = "$session" && span.gen_ai.operation.name = "execute_tool"'
# Of a trace's matches, Tempo keeps those of one 30-second block, unless each is in a group of its own.
_EACH_SPAN = "by(span:id)"
_TRACE_ID = "traceIdHidden"
# Tempo returns each attribute and grouping that a query mentions as a column.
_NOISE = (_TRACE_ID, "traceService", "traceName", "gen_ai.conversation.id", "gen_ai.operation.name", _EACH_SPAN)


def some_calls(title: str, description: str, size: Size) -> table.Panel:
    """A table of the calls that a plain search returns. It is quick for a run of any length, and leaves many out."""
    return _calls(title, description, f"{{ {_TOOL_CALLS} }}", size)


def every_call(title: str, description: str, condition: str, size: Size) -> table.Panel:
    """A table of all calls that meet `condition`. It must be rare: Tempo takes 11 seconds for 1,000 rows."""
    return _calls(title, description, f"{{ {_TOOL_CALLS} && {condition} }} | {_EACH_SPAN}", size)


def _calls(title: str, description: str, matches: str, size: Size) -> table.Panel:
    # Without the hint, a search that reaches its limit leaves out the newest runs.
    query = f"{matches} | select(name, span.muse.outcome) with (most_recent=true)"
    search = tempo.Dataquery().ref_id("A").query_type("traceql").query(query).table_type(SearchTableType.SPANS)
    panel = bare_table(title, description, size, empty="No spans found").datasource(TEMPO)
    panel.with_target(search.limit(RUNS).spss(SPANS_PER_RUN))
    panel.sort_by([common.TableSortByFieldState().display_name("Start time").desc(False)])
    panel.with_transformation(_in_seconds("Duration", "Took"))
    trace = RowLink("This run's trace", trace_url("${session:percentencode}", _TRACE_ID), (_TRACE_ID,))
    for text in (Text("Outcome", "muse.outcome", colours=OUTCOMES), Text("Span", "spanID", link=trace)):
        properties = [("displayName", text.title), *text.properties()]
        panel.override_by_name(text.label, [DynamicConfigValue(name, value) for name, value in properties])
    panel.override_by_name("Took", [DynamicConfigValue("unit", SECONDS)])
    for field in (*_NOISE, "Duration"):
        panel.override_by_name(field, HIDDEN)
    panel.override_by_name(_TRACE_ID, [DynamicConfigValue("unit", "string")])
    return panel


def _in_seconds(nanoseconds: str, alias: str) -> DataTransformerConfig:
    division = {
        "left": {"matcher": {"id": "byName", "options": nanoseconds}},
        "operator": "/",
        "right": {"fixed": "1e9"},
    }
    return DataTransformerConfig("calculateField", options={"mode": "binary", "binary": division, "alias": alias})


def waterfall(title: str, description: str, size: Size) -> dashboard.Panel:
    panel = described(dashboard.Panel().type("traces"), title, description, size, "ms", "No spans yet")
    trace = tempo.Dataquery().ref_id("A").query_type("traceql").query("$shown_trace")
    return panel.id(TRACE_PANEL_ID).datasource(TEMPO).with_target(trace)
