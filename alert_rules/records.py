"""The recording rules. Each may read those above it."""

from alert_rules.promql import ON_SESSION, ON_TARGET, bracketed, duration, in_state, lines
from alert_rules.rule import SCRAPE_GAP, Record
from dashboards.queries.exporters import TARGET
from dashboards.queries.sessions import SESSION
from muse_exporter.model.vocabulary import State

_UP = 'up{job="muse-exporter"}'
_LISTED = "muse:exporter:listed_timestamp_seconds"
_SCRAPED = "muse:exporter:scraped_timestamp_seconds"

RECORDS = (
    Record(
        _LISTED,
        lines(f"timestamp({_UP})", f"or {ON_TARGET} {_LISTED} > time() - 7 * 86400"),
        why="When each target was last listed. Under agent mode a host that is away has no `up`, so it is remembered.",
    ),
    Record(
        _SCRAPED,
        lines(f"timestamp({_UP}) and up == 1", f"or {ON_TARGET}", f"{_SCRAPED} and {ON_TARGET} {_LISTED}"),
    ),
    Record("muse:exporter:stuck", "muse_exporter_last_pass_age_seconds > 60"),
    Record(
        "muse:exporter:unheard",
        lines(
            _LISTED + '{ephemeral!="true"}',
            f"unless {ON_TARGET} ({_UP} == 1 unless {ON_TARGET} muse:exporter:stuck)",
        ),
    ),
    Record(
        "muse:run:open",
        lines(
            bracketed(
                f"group by ({SESSION})",
                f"muse_run_heartbeat_state == 1 or {in_state(State.RUNNING, State.STALE_UNKNOWN)}",
            ),
            f"unless {ON_SESSION} (muse_run_acknowledged == 1 unless {ON_SESSION} {in_state(State.RUNNING)})",
        ),
        why="A run that works on beside an acknowledged incident is still open.",
    ),
    Record(
        "muse:exporter:work_open",
        lines(
            f"group by ({TARGET}) (muse:run:open or last_over_time(muse:run:open[{duration(SCRAPE_GAP)}]))",
            f"or muse:exporter:work_open and {ON_TARGET} muse:exporter:unheard",
        ),
        why="The next three keep their last value while the exporter is away.",
    ),
    Record(
        "muse:exporter:info",
        lines("muse_exporter_build_info", f"or {ON_TARGET} muse:exporter:info and {ON_TARGET} {_LISTED}"),
    ),
    Record("muse:run:info", lines("muse_run_info", f"or {ON_SESSION} muse:run:info and {ON_SESSION} ALERTS")),
    Record(
        "muse:alert:held",
        lines(
            'max without (alertstate) (ALERTS{alertname=~"Muse.+", alertstate="firing"})',
            f"and {ON_TARGET} muse:exporter:unheard",
        ),
    ),
)
