"""Who waits for an answer, for how long, and about what."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from dashboards.boards import shared
from dashboards.parts import variables
from dashboards.parts.board import Panel, board
from dashboards.parts.colours import DECIDERS
from dashboards.parts.links import Uid
from dashboards.parts.panels import BLANK, HALF, Size, bars, graph, number
from dashboards.parts.tables import Number, Text, table
from dashboards.parts.units import CLOCK
from dashboards.queries.exporters import count_in_range, in_range, or_zero, per_interval
from dashboards.queries.promql import first_of, labelled, quantile, share, with_labels
from dashboards.queries.sessions import BLOCKER, MANY, SESSION

OPEN = f"({MANY.unacknowledged(MANY.chosen('muse_run_blockers'))})"
WAITING = f"({MANY.unacknowledged(MANY.age_of('blocked_since'))})"
LATE = f"{WAITING} > ({MANY.threshold('approval_deadline', WAITING)})"

BY_A_PERSON = '{decided_by="person"}'
BY_THE_JUDGE = '{decided_by="judge"}'
ALL_LANES = "Covers every lane and session of the chosen hosts."


def build() -> Dashboard:
    return board(
        Uid.APPROVALS,
        "What waits for a person, how long answers take, and which commands are asked about most.",
        [
            *_figures(),
            _queue(),
            _record(),
            *_by_lane(),
            "Ended approvals, in all lanes",
            _most_asked(),
            _deciders(),
            *_decisions(),
        ],
        pickers=[variables.lanes(), variables.sessions()],
        since="now-24h",
    )


def _wait(rank: float, matchers: str = "", by: str = "le") -> str:
    return quantile(rank, in_range(f"muse_approval_wait_seconds_bucket{matchers}", by))


def _figures() -> list[Panel]:
    asked = f"muse_approvals_total{BY_A_PERSON}"
    return [
        number(
            "Waiting now",
            "Open approvals, questions and declared blockers that nobody has acknowledged.",
            or_zero(f"sum({OPEN})"),
            colour="yellow",
        ),
        number("Longest wait", "The age of the oldest of them.", f"max({WAITING})", CLOCK, empty=BLANK),
        number(
            "Past deadline",
            "Rows of the queue that are older than their lane's `approval_deadline`.",
            or_zero(f"count({LATE})"),
            colour="dark-orange",
        ),
        number(
            "Answered by people",
            f"Approvals that a person decided in the time range. {ALL_LANES}",
            count_in_range(asked),
        ),
        number(
            "Median wait",
            f"For a person's decision, estimated from buckets. {ALL_LANES}",
            _wait(0.5, BY_A_PERSON),
            CLOCK,
            empty=BLANK,
        ),
        number(
            "Total wait",
            f"All waits for a person's decision, added up. {ALL_LANES}",
            in_range(f"muse_approval_wait_seconds_sum{BY_A_PERSON}"),
            CLOCK,
        ),
        number(
            "Decided by judge",
            f"The share of approvals that Muse's judge decided. {ALL_LANES}",
            share(count_in_range(f"muse_approvals_total{BY_THE_JUDGE}"), count_in_range("muse_approvals_total")),
            "percentunit",
            empty=BLANK,
        ).decimals(0),
        shared.silent_exporters(),
    ]


def _queue() -> Panel:
    deadline = first_of(labelled(LATE, "deadline", "past"), labelled(WAITING, "deadline", "in time"), key=BLOCKER)
    return table(
        "Queue",
        "The oldest blocker of each kind in each session; the longest wait first. Answer an `ask` on the session's "
        f"page, and anything else in Muse. {shared.NEEDS_CONTENT}",
        [
            shared.LANE,
            Number("Waiting", None, CLOCK, width=100),
            Text("Deadline", "deadline", colours={"in time": "green", "past": "dark-orange"}, width=85),
            shared.SESSION_NAME,
            shared.HOST,
            Text("Kind", "kind", width=90),
            *shared.CHECK_IN,
            shared.PAGE,
        ],
        rows=with_labels(
            with_labels(MANY.blockers(WAITING), "deadline", deadline, key=BLOCKER),
            "name, host, external_url, page",
            MANY.linked,
            key=SESSION,
        ),
        key=BLOCKER,
        size=Size(24, 8),
        empty="Nothing that is reported waits for a person",
    )


def _record() -> Panel:
    age = MANY.age_of("decision")
    return table(
        "Decided by people",
        "The ten newest answers, acknowledgements, findings and approvals of each listed session; the newest first. "
        "Names, notes and questions need `--content redacted`.",
        [
            Number("Ago", age, CLOCK, width=100),
            shared.SESSION_NAME,
            Text("Decision", "choice", width=140),
            Text("About", "subject", wrapped=True),
            Text("By", "by", width=120),
            Text("Way", "way", width=100),
            Text("Note", "note", wrapped=True),
            shared.PAGE,
        ],
        rows=with_labels(
            MANY.chosen("muse_run_decision_timestamp_seconds"), "name, external_url, page", MANY.linked, key=SESSION
        ),
        key=f"{SESSION}, number",
        size=Size(24, 8),
        empty="Nobody has decided anything in these sessions",
    )


def _by_lane() -> list[Panel]:
    return [
        graph(
            "Queue by lane",
            "Open blockers that nobody had acknowledged.",
            {"{{lane}}": f"sum by (lane) ({OPEN})"},
            size=HALF,
            stacked=True,
        ).decimals(0),
        graph(
            "Longest wait by lane",
            "The age of each lane's oldest open blocker.",
            {"{{lane}}": f"max by (lane) ({WAITING})"},
            CLOCK,
            size=HALF,
        ),
    ]


def _most_asked() -> Panel:
    def asked(matchers: str = "") -> str:
        return count_in_range(f"muse_approval_requests_total{matchers}", "program") + " > 0"

    # Those that reached a person come first; the rest are in the order of how often they were asked.
    order = f"1e6 * ({asked(BY_A_PERSON)}) or {asked()}"
    return table(
        "Asked about most",
        "A command that people are asked about often, and always allow, is a candidate for a standing rule in Muse.",
        [
            Text("Command", "program"),
            Number("Decided by a person", asked(BY_A_PERSON), bar=DECIDERS["person"]),
            Number("Decided by the judge", asked(BY_THE_JUDGE), bar=DECIDERS["judge"]),
            Number("In all", asked(), width=80),
        ],
        rows=order,
        key="program",
        size=HALF,
        empty="No approval ended in this time range",
    )


def _deciders() -> Panel:
    def decided(decision: str) -> Number:
        return Number(
            decision.capitalize(), count_in_range(f'muse_approvals_total{{decision="{decision}"}}', "decided_by")
        )

    return table(
        "Judge against person",
        "Who decided, how, and after how long. Waits are estimated from buckets.",
        [
            Text("Decided by", "decided_by", colours=DECIDERS),
            *map(decided, ("approved", "denied", "unanswered")),
            Number("Median wait", _wait(0.5, by="le, decided_by"), CLOCK),
            Number("95th percentile", _wait(0.95, by="le, decided_by"), CLOCK, width=140),
        ],
        rows=count_in_range("muse_approvals_total", "decided_by"),
        key="decided_by",
        size=HALF,
        empty="No approval ended in this time range",
    )


def _decisions() -> list[Panel]:
    waited = per_interval(f"muse_approval_wait_seconds_sum{BY_A_PERSON}", "decided_by")
    return [
        bars(
            "Decisions",
            "Ended approvals, by who decided.",
            {"{{decided_by}}": per_interval("muse_approvals_total", "decided_by")},
            size=HALF,
            colours=DECIDERS,
        ),
        bars(
            "Time spent waiting for people",
            "Each wait counts at the moment when it ended.",
            {"{{decided_by}}": waited},
            CLOCK,
            size=HALF,
            colours=DECIDERS,
        ),
    ]
