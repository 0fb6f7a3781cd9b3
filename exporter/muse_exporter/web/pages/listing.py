"""Which sessions the front page shows, and in what groups."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from muse_exporter.model.vocabulary import State
from muse_exporter.views.local import ShownReport

QUIET_SESSIONS_SHOWN = 50


class Filters(NamedTuple):
    """What the reader has narrowed the list to. An empty value lets everything through."""

    state: str = ""
    lane: str = ""
    repo: str = ""

    def admit(self, report: ShownReport) -> bool:
        return self.state in ("", report.state) and self.lane in ("", report.lane) and self.repo in ("", report.repo)


@dataclass(frozen=True)
class Listing:
    """The front page's groups of sessions, and the choices that its filters offer."""

    needing_a_person: list[ShownReport]
    working: list[ShownReport]
    unseen: list[ShownReport]
    """In trouble from before the exporter started. They raise no alert, but nobody has acknowledged them."""
    quiet: list[ShownReport]
    quiet_total: int
    states: dict[str, int]
    """How many sessions each state would show under the other filters."""
    lanes: list[str]
    repos: list[str]
    total: int
    total_needing_a_person: int
    total_unseen: int


def build_listing(reports: Sequence[ShownReport], filters: Filters, *, everything: bool) -> Listing:
    """Groups the sessions that pass the filters. Of the quiet ones it keeps only the first, unless `everything`."""
    shown = [report for report in reports if filters.admit(report)]
    others = [report for report in shown if not report.needs_person and not _is_unseen(report)]
    quiet = [report for report in others if report.state is not State.RUNNING]
    working = [report for report in others if report.state is State.RUNNING]
    # By start, not by activity: rows that swap places at every heartbeat cannot be read.
    working.sort(key=lambda report: (-(report.started_at or 0), report.session_id))
    in_any_state = filters._replace(state="")
    counts = Counter(report.state for report in reports if in_any_state.admit(report))
    return Listing(
        needing_a_person=[report for report in shown if report.needs_person],
        working=working,
        unseen=list(filter(_is_unseen, shown)),
        quiet=quiet if everything else quiet[:QUIET_SESSIONS_SHOWN],
        quiet_total=len(quiet),
        states={state.value: counts[state] for state in State if counts[state] or state == filters.state},
        lanes=_choices([report.lane for report in reports], filters.lane),
        repos=_choices([report.repo for report in reports], filters.repo),
        total=len(reports),
        total_needing_a_person=sum(report.needs_person for report in reports),
        total_unseen=sum(map(_is_unseen, reports)),
    )


def _is_unseen(report: ShownReport) -> bool:
    return report.is_in_trouble and report.acknowledged and report.is_history


def _choices(values: list[str | None], chosen: str) -> list[str]:
    return sorted({value for value in [*values, chosen] if value})
