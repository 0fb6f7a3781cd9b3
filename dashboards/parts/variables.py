"""The pickers at the top of a board."""

from grafana_foundation_sdk.builders.dashboard import DatasourceVariable, QueryVariable
from grafana_foundation_sdk.models.common import DataSourceRef
from grafana_foundation_sdk.models.dashboard import VariableHide, VariableOption, VariableRefresh, VariableSort

PROMETHEUS = DataSourceRef("prometheus", "${datasource}")
TEMPO = DataSourceRef("tempo", "${tempo}")


def metrics_source() -> DatasourceVariable:
    default = VariableOption(text="Prometheus", value="prometheus")
    return DatasourceVariable("datasource").label("Metrics").type("prometheus").current(default)


def traces_source(*, shown: bool) -> DatasourceVariable:
    default = VariableOption(text="Tempo", value="tempo")
    hide = VariableHide.DONT_HIDE if shown else VariableHide.HIDE_VARIABLE
    return DatasourceVariable("tempo").label("Traces").type("tempo").current(default).hide(hide)


def hosts() -> QueryVariable:
    return _any_of(_queried("host", "label_values(muse_exporter_build_info, host)"))


def lanes() -> QueryVariable:
    return _any_of(_queried("lane", 'label_values(muse_run_info{host=~"$host"}, lane)'))


def sessions() -> QueryVariable:
    return _any_of(one_session())


def one_session() -> QueryVariable:
    """Shows a session's name where it has one. The value is always its id."""
    seen = 'last_over_time(muse_run_info{host=~"$host", lane=~"$lane"}[${__range_s}s])'
    variable = _queried("session", f"query_result(group by (session_id, session_name) ({seen}))")
    return variable.regex('/session_name="(?<text>[^"]+)|session_id="(?<value>[^"]+)/g')


def latest_trace() -> QueryVariable:
    """Looks back, so that the trace still opens when the session's exporter has gone silent."""
    seen_at = 'timestamp(muse_run_info{session_id="$session", trace_id!=""})'
    newest = f"topk(1, max by (trace_id) ({seen_at} or max_over_time({seen_at}[${{__range_s}}s:])))"
    variable = _queried("trace", f"query_result({newest})").hide(VariableHide.HIDE_VARIABLE)
    return variable.regex('/trace_id="(?<value>[^"]+)/g')


def _queried(name: str, query: str) -> QueryVariable:
    return (
        QueryVariable(name)
        .label(name.capitalize())
        .datasource(PROMETHEUS)
        .query(query)
        .refresh(VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(VariableSort.ALPHABETICAL_CASE_INSENSITIVE_ASC)
    )


def _any_of(variable: QueryVariable) -> QueryVariable:
    # `.*` also covers what appears after the list was loaded.
    return variable.multi(True).include_all(True).all_value(".*").current(VariableOption(text="All", value="$__all"))
