"""Queries about sessions. Any series but `muse_run_info` and `muse_run_state` may be absent."""

from dataclasses import dataclass

from dashboards.queries.exporters import REPORTING, TARGET
from dashboards.queries.promql import age, first_of, fraction_text, labelled, with_labels

# Two exporters can report one session, as when they share a home folder.
SESSION = f"{TARGET}, session_id"
BLOCKER = f"{SESSION}, kind"
_UUID_START = "[0-9a-f]{8}-(?:[0-9a-f]{4}-){3}"


@dataclass(frozen=True)
class Sessions:
    """The sessions that a board's variables choose."""

    matchers: str

    def series(self, metric: str, *matchers: str) -> str:
        """Not yet narrowed to the chosen hosts, which takes a join: see `chosen`."""
        return f"{metric}{{{', '.join([self.matchers, *matchers])}}}"

    def chosen(self, metric: str, *matchers: str) -> str:
        return f"({self.series(metric, *matchers)} and on ({TARGET}) {REPORTING})"

    def current(self, metric: str, *matchers: str) -> str:
        """The series that is 1, of a metric that has one for each state."""
        return f"({self.chosen(metric, *matchers)} == 1)"

    def value(self, metric: str, by: str = "") -> str:
        return f"max by ({by}) ({self.chosen(metric)})"

    def age_of(self, event: str) -> str:
        return age(self.chosen(f"muse_run_{event}_timestamp_seconds"))

    def unacknowledged(self, query: str) -> str:
        return f"({query}) unless on ({SESSION}) {self.series('muse_run_acknowledged')} == 1"

    def in_state(self, *states: str) -> str:
        return self.current("muse_run_state", f'state=~"{"|".join(states)}"')

    def threshold(self, name: str, query: str) -> str:
        """The threshold of the lane of each series of `query`, with that series' labels."""
        return f'0 * {query} + on ({TARGET}, lane) group_left () muse_lane_threshold_seconds{{threshold="{name}"}}'

    @property
    def info(self) -> str:
        return self.series("muse_run_info", 'host=~"$host"')

    @property
    def named(self) -> str:
        """`info` with a label `name`: Muse's name for the session, or else its id, of a UUID only the end."""
        by_id = f'label_replace({self.info}, "name", "$1", "session_id", "(?:{_UUID_START})?(.+)")'
        return f'label_replace({by_id}, "name", "$1", "session_name", "(.+)")'

    @property
    def linked(self) -> str:
        """`named` with what links need, and the labels `page` and `trace` to show where there is one to open."""
        linked = with_labels(self.named, "external_url", REPORTING, key=TARGET)
        linked = f'label_replace({linked}, "page", "open", "external_url", ".+")'
        return f'label_replace({linked}, "trace", "open", "trace_id", ".+")'

    def ranked(self, rank: str) -> str:
        """`linked` with the value of `rank`, or 0 for a session that has none."""
        ranks = first_of(f"max by ({SESSION}) ({rank})", f"0 * group by ({SESSION}) ({self.info})", key=SESSION)
        return f"{self.linked} * on ({SESSION}) group_left () ({ranks})"

    def blockers(self, waiting: str) -> str:
        """Adds what is asked to `waiting`, which has a series for each kind of blocker."""
        info = first_of(self.series("muse_run_blocker_info"), waiting, key=BLOCKER)
        return with_labels(waiting, "summary, about_to, why, considered, if_no", info, key=BLOCKER)

    @property
    def tests_text(self) -> str:
        done = f"sum by ({SESSION}) ({self.chosen('muse_run_tests')})"
        text = fraction_text(done, self.series("muse_run_tests_planned"), "tests", key=SESSION)
        outdated = f"({text}) and on ({SESSION}) {self.series('muse_run_tests_outdated')} == 1"
        return first_of(f'label_replace({outdated}, "tests", "$1, outdated", "tests", "(.+)")', text, key=SESSION)

    @property
    def milestones_text(self) -> str:
        completed = self.chosen("muse_run_milestones", 'status="completed"')
        total = f"sum by ({SESSION}) ({self.series('muse_run_milestones')})"
        return fraction_text(completed, total, "milestones", key=SESSION)

    @property
    def blocker_text(self) -> str:
        """A label `blocker` for the oldest one, such as `approval: git push`."""
        oldest = f"bottomk by ({SESSION}) (1, {self.series('muse_run_blocked_since_timestamp_seconds')})"
        info = f"{self.series('muse_run_blocker_info')} and on ({BLOCKER}) {oldest}"
        joined = f'label_join({info}, "blocker", ": ", "kind", "summary")'
        return f'label_replace({joined}, "blocker", "$1", "blocker", "([a-z]+): ")'

    @property
    def stall_text(self) -> str:
        """A label `blocker` that says how the work is getting nowhere."""
        return f'label_replace({self.series("muse_run_stall_info")}, "blocker", "Stalled: $1", "summary", "(.*)")'

    @property
    def ci_text(self) -> str:
        """A label `ci` with the state of CI on the pushed commit."""
        return f'label_replace({self.current("muse_run_ci_state")}, "ci", "$1", "state", "(.*)")'

    @property
    def process_text(self) -> str:
        alive = self.chosen("muse_run_process_alive")
        return first_of(
            labelled(f"{alive} == 1", "process", "alive"),
            labelled(f"{alive} == 0", "process", "gone"),
            labelled(self.info, "process", "unknown"),
            key=SESSION,
        )


MANY = Sessions('lane=~"$lane", session_id=~"$session"')
ONE = Sessions('session_id="$session"')
