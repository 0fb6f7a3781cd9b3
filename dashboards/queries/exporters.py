"""Queries about the exporters on the chosen hosts, and their counters."""

from dashboards.queries.promql import first_of, labelled, with_labels

TARGET = "job, instance"
REPORTING = 'muse_exporter_build_info{host=~"$host"}'

_SEEN_TODAY = f"last_over_time({REPORTING}[1d])"
_NEVER_REACHED = f'up{{job="muse-exporter"}} == 0 unless on ({TARGET}) last_over_time(muse_exporter_build_info[1d])'

# A laptop that pushes its metrics has no `up` while it sleeps, and a target that never answered has no `host`.
KNOWN = first_of(
    REPORTING,
    f"{_SEEN_TODAY} unless on ({TARGET}) muse_exporter_build_info",
    f'label_replace({_NEVER_REACHED}, "host", "$1", "instance", "(.+)")',
    key=TARGET,
)
SILENT = f"({KNOWN}) unless on ({TARGET}) {REPORTING}"
IS_REPORTING = first_of(REPORTING, f"0 * ({KNOWN})", key=TARGET)


def on_hosts(query: str) -> str:
    return f"({query}) and on ({TARGET}) {REPORTING}"


def by_host(query: str) -> str:
    return with_labels(query, "host", REPORTING, key=TARGET)


def or_zero(query: str) -> str:
    """0 is a claim, so it is made only while an exporter reports."""
    return f"{query} or 0 * count({REPORTING})"


def per_minute(counter: str, by: str) -> str:
    return f"60 * sum by ({by}) ({_counted('rate', counter, '$__rate_interval')})"


def per_interval(counter: str, by: str) -> str:
    return f"round(sum by ({by}) ({_growth(counter, '$__interval')}))"


def in_range(counter: str, by: str = "") -> str:
    """How much a counter grew in the board's time range."""
    return f"sum by ({by}) ({_growth(counter, '$__range')})"


def count_in_range(counter: str, by: str = "") -> str:
    return f"round({in_range(counter, by)})"


def _counted(function: str, counter: str, window: str) -> str:
    # Looking back keeps the share of a host that has stopped reporting since.
    return f"{function}({counter}[{window}]) and on ({TARGET}) last_over_time({REPORTING}[{window}])"


def _growth(counter: str, window: str) -> str:
    # `increase` misses the value that a series is born with, such as the first request for a program.
    # A series was born in the window if it is in fewer scrapes than its exporter.
    scrapes = f"sum by ({TARGET}) (count_over_time({REPORTING}[{window}]))"
    newborn = f"count_over_time({counter}[{window}]) < on ({TARGET}) group_left () {scrapes}"
    first_value = labelled(f"min_over_time({counter}[{window}]) and ({newborn})", "part", "first")
    return f"({_counted('increase', counter, window)}) or {first_value}"
