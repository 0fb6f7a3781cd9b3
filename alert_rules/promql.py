"""The PromQL that rules share, laid out with one clause on each line."""

from textwrap import indent

from dashboards.queries.exporters import TARGET
from dashboards.queries.sessions import SESSION
from muse_exporter.durations import HOUR, MINUTE
from muse_exporter.model.vocabulary import State

ON_TARGET = f"on ({TARGET})"
ON_SESSION = f"on ({SESSION})"
UNLESS_ACKNOWLEDGED = f"unless {ON_SESSION} muse_run_acknowledged == 1"


def lines(*clauses: str) -> str:
    return "\n".join(clauses)


def indented(*clauses: str) -> str:
    return indent(lines(*clauses), "  ")


def bracketed(opening: str, *clauses: str) -> str:
    """`opening (clauses)`, with the clauses indented on lines of their own."""
    return lines(f"{opening} (", indented(*clauses), ")")


def duration(seconds: int) -> str:
    """`90s`, `15m` or `1h`: a whole number of the largest unit that gives one."""
    size, unit = next((size, unit) for size, unit in ((HOUR, "h"), (MINUTE, "m"), (1, "s")) if seconds % size == 0)
    return f"{seconds // size}{unit}"


def in_state(*states: State) -> str:
    """The sessions that are in any of these states."""
    operator = "=~" if len(states) > 1 else "="
    return f'muse_run_state{{state{operator}"{"|".join(states)}"}} == 1'


def against_lane(seconds: str, comparison: str, threshold: str) -> str:
    """Compares each session's `seconds` with a threshold of its lane."""
    limit = f'max by ({TARGET}, lane) (muse_lane_threshold_seconds{{threshold="{threshold}"}})'
    return lines(seconds, indented(f"{comparison} on ({TARGET}, lane) group_left ()", indented(limit)))


def firing(alert_name: str) -> str:
    return f'ALERTS{{alertname="{alert_name}", alertstate="firing"}}'


def or_held(on: str, **labels: str) -> str:
    """The clause that keeps the alert with these labels firing while its exporter is not heard."""
    matchers = ", ".join(f'{label}="{value}"' for label, value in labels.items())
    return f"or {on} muse:alert:held{{{matchers}}}"
