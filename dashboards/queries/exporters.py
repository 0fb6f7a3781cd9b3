"""Queries about the exporters on the chosen hosts, and their counters."""

from dashboards.queries.promql import first_of, labelled, with_labels

TARGET = "job, instance"
REPORTING = 'muse_exporter_build_info{host=~"$host"}'

# An ephemeral target, such as the demo, is not missed when it goes.
_SEEN_TODAY = 'last_over_time(muse_exporter_build_info{host=~"$host", ephemeral!="true"}[1d])'
_DOWN = 'up{job="muse-exporter", ephemeral!="true"} == 0'
_NEVER_REACHED = f"{_DOWN} unless on ({TARGET}) last_over_time(muse_exporter_build_info[1d])"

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


def per_interval(counter: str, by: str) -> str:
    """How much a counter grew in each step of a graph. `increase` would miss what falls between two windows."""

    def latest(series: str, offset: str = "") -> str:
        return f"last_over_time({series}[5m]{offset})"  # bridges a failed scrape or a restart

    earlier = " offset $__interval"
    unborn = f"0 * {latest(counter)} and on ({TARGET}) {latest(REPORTING, earlier)}"
    growth = f"clamp_min({latest(counter)} - ({latest(counter, earlier)} or {unborn}), 0)"
    return f"sum by ({by}) ({growth} and on ({TARGET}) {latest(REPORTING)})"


def in_range(counter: str, by: str = "") -> str:
    """How much a counter grew in the board's time range, also on hosts that have gone silent since."""
    scrapes = f"sum by ({TARGET}) (count_over_time({REPORTING}[$__range]))"
    growth = f"increase({counter}[$__range]) and on ({TARGET}) {scrapes}"
    # `increase` misses the value that a series is born with, such as the first request for a program. A newborn is in
    # fewer scrapes than its exporter; by more than one, since a pushed scrape can arrive in parts.
    rare = f"count_over_time({counter}[$__range]) + 1 < on ({TARGET}) group_left () {scrapes}"
    first_value = f"min_over_time({counter}[$__range]) and ({rare}) unless {counter} offset $__range"
    return f"sum by ({by}) (({growth}) or {labelled(first_value, 'part', 'first')})"


def count_in_range(counter: str, by: str = "") -> str:
    return f"round({in_range(counter, by)})"
