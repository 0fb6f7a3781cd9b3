"""The pickers at the top of a board."""

from grafana_foundation_sdk.builders.dashboard import DatasourceVariable, QueryVariable, TextBoxVariable
from grafana_foundation_sdk.models.common import DataSourceRef
from grafana_foundation_sdk.models.dashboard import VariableHide, VariableOption, VariableRefresh, VariableSort

from dashboards.queries.promql import first_of, labelled

PROMETHEUS = DataSourceRef("prometheus", "${datasource}")
TEMPO = DataSourceRef("tempo", "${tempo}")
_RETENTION = "15d"


def metrics_source() -> DatasourceVariable:
    default = VariableOption(text="Prometheus", value="prometheus")
    return DatasourceVariable("datasource").label("Metrics").type("prometheus").current(default)


def traces_source(*, shown: bool) -> DatasourceVariable:
    default = VariableOption(text="Tempo", value="tempo")
    hide = VariableHide.DONT_HIDE if shown else VariableHide.HIDE_VARIABLE
    return DatasourceVariable("tempo").label("Traces").type("tempo").current(default).hide(hide)


def hosts() -> QueryVariable:
    return _any_of(_picker("host", "muse_exporter_build_info"))


def lanes() -> QueryVariable:
    return _any_of(_picker("lane", 'muse_run_info{host=~"$host"}'))


def sessions() -> QueryVariable:
    return _any_of(one_session())


def one_session() -> QueryVariable:
    """Shows a session's name where it has one. The value is always its id."""
    variable = _picker("session", 'muse_run_info{host=~"$host", lane=~"$lane"}', "session_id, session_name")
    return variable.regex('/session_name="(?<text>[^"]+)|session_id="(?<value>[^"]+)/g')


def linked_trace() -> TextBoxVariable:
    """The trace that a link asks for. It is a text box, since Grafana would not keep an id that no list offers."""
    return TextBoxVariable("trace").label("Trace id").description("Leave it empty for the session's latest run.")


def shown_trace() -> QueryVariable:
    """The linked trace, or else the session's latest, which is also found once its exporter has gone silent."""
    seen_at = 'timestamp(muse_run_info{session_id="$session", trace_id!=""})'
    latest = f"topk(1, max by (trace_id) ({seen_at} or max_over_time({seen_at}[${{__range_s}}s:])))"
    linked = f"{labelled('vector(1)', 'trace_id', '$trace')} unless on (trace_id) vector(1)"
    variable = _queried("shown_trace", first_of(linked, latest, key=""), "trace_id")
    variable.build().skip_url_sync = True  # The builder has no method for it.
    return variable.refresh(VariableRefresh.ON_TIME_RANGE_CHANGED).hide(VariableHide.HIDE_VARIABLE)


def _picker(name: str, series: str, labels: str | None = None) -> QueryVariable:
    """Lists all that Prometheus keeps, and only when the board opens.

    Whenever Grafana loads a list again, it replaces a choice that the list lacks with the first option.
    """
    seen = f"group by ({labels or name}) (last_over_time({series}[{_RETENTION}]))"
    return (
        _queried(name, seen, name)
        .label(name.capitalize())
        .refresh(VariableRefresh.ON_DASHBOARD_LOAD)
        .sort(VariableSort.ALPHABETICAL_CASE_INSENSITIVE_ASC)
    )


def _queried(name: str, query: str, label: str) -> QueryVariable:
    variable = QueryVariable(name).datasource(PROMETHEUS).query(f"query_result({query})")
    return variable.regex(f'/{label}="(?<value>[^"]+)/g')


def _any_of(variable: QueryVariable) -> QueryVariable:
    # `.*` also covers what appears after the list was loaded.
    return variable.multi(True).include_all(True).all_value(".*").current(VariableOption(text="All", value="$__all"))
