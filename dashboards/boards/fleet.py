"""Every session, with what needs a person first."""

from dataclasses import replace

from grafana_foundation_sdk.models.dashboard import Dashboard

from dashboards.boards import shared
from dashboards.parts import variables
from dashboards.parts.board import Panel, board
from dashboards.parts.colours import CI_STATES, HEARTBEATS, PHASES, PLAIN, PROCESSES, STATES
from dashboards.parts.links import Uid
from dashboards.parts.panels import BLANK, Size, graph, number, timeline
from dashboards.parts.tables import Number, Text, table
from dashboards.parts.units import CLOCK, DOLLARS
from dashboards.queries.exporters import or_zero
from dashboards.queries.promql import first_of, labelled, numbered, with_labels
from dashboards.queries.sessions import MANY, SESSION
from muse_exporter.model.vocabulary import Heartbeat, State

ADVICE = {
    State.BLOCKED: "Waits for an answer",
    State.STALE_UNKNOWN: "Silent, state unknown: check before restarting",
    State.FAILED: "The log says failed: tools may already have acted",
    State.INTERRUPTED: "Cut off: run muse-exporter recover before resuming",
}

_FAILING = 'state="failing"'
CURRENT_STATE = MANY.current("muse_run_state")
LEFT_CI_FAILING = (
    f"({MANY.current('muse_run_ci_state', _FAILING)} and on ({SESSION}) {MANY.chosen('muse_run_work_open')} == 0)"
)
REPEATED_AN_EFFECT = f"({MANY.chosen('muse_run_repeated_effects')} > 0)"
# A subagent's wait, a stall and a repeated effect leave a session RUNNING.
NEEDS_A_PERSON = MANY.unacknowledged(
    first_of(
        MANY.in_state(*ADVICE),
        f"{MANY.chosen('muse_run_blockers')} > 0",
        MANY.current("muse_run_stalled"),
        LEFT_CI_FAILING,
        REPEATED_AN_EFFECT,
        key=SESSION,
    )
)
WAITING_FOR = first_of(*map(MANY.age_of, ("blocked_since", "end", "stalled_since", "last_heartbeat")), key=SESSION)

STATE = Text("State", "state", CURRENT_STATE, colours=STATES, filled=True, width=145)


def build() -> Dashboard:
    return board(
        Uid.FLEET,
        "Every Muse Code session, with what needs a person first.",
        [*_counts(), _needs_a_person(), _sessions(), *_history(), shared.visibility(Size(24, 6))],
        pickers=[variables.lanes(), variables.sessions()],
    )


def _count(title: str, description: str, sessions: str, colour: str) -> Panel:
    return number(title, description, or_zero(f"count(group by ({SESSION}) ({sessions}))"), colour=colour)


def _counts() -> list[Panel]:
    def state(title: str, state: State, meaning: str) -> Panel:
        sessions = MANY.unacknowledged(MANY.in_state(state))
        return _count(title, f"{meaning} Acknowledged sessions are left out.", sessions, STATES[state])

    overdue = MANY.current("muse_run_heartbeat_state", f'state="{Heartbeat.HEARTBEAT_OVERDUE}"')
    return [
        _count("Need a person", "The rows of the table below.", NEEDS_A_PERSON, STATES[State.BLOCKED]),
        state("Stale, unknown", State.STALE_UNKNOWN, "Work is open and nothing shows that it moves. Not a failure."),
        state("Failed", State.FAILED, "The log says that the latest run failed."),
        state("Interrupted", State.INTERRUPTED, "The process ended or was lost while work was open."),
        _count(
            "Running",
            "Work is open and its heartbeat is not stale.",
            MANY.in_state(State.RUNNING),
            STATES[State.RUNNING],
        ),
        _count(
            "Heartbeat overdue",
            "Running, but silent for longer than the lane's `overdue_after`.",
            f"{overdue} and on ({SESSION}) {MANY.in_state(State.RUNNING)}",
            HEARTBEATS[Heartbeat.HEARTBEAT_OVERDUE],
        ),
        shared.silent_exporters(),
        shared.blind_exporters(),
    ]


def _needs_a_person() -> Panel:
    advice = [labelled(MANY.in_state(state), "blocker", text) for state, text in ADVICE.items()]
    advice.append(labelled(LEFT_CI_FAILING, "blocker", "CI fails on the commit that it pushed"))
    advice.append(labelled(REPEATED_AN_EFFECT, "blocker", "An outside effect ran again after being cut off"))
    rows = f"({MANY.ranked(WAITING_FOR)}) and on ({SESSION}) ({NEEDS_A_PERSON})"
    texts = {
        "state": CURRENT_STATE,
        "blocker": first_of(MANY.blocker_text, *advice, MANY.stall_text, MANY.info, key=SESSION),
        "process": MANY.process_text,
    }
    for label, source in texts.items():
        rows = with_labels(rows, label, source, key=SESSION)
    return table(
        "Needs a person",
        "Sessions that are blocked, stale, failed, interrupted or stalled, have any open blocker, left CI failing or "
        "repeated an outside effect; the longest wait first. `muse-exporter ack SESSION` takes one off this list until "
        "there is new trouble.",
        [
            replace(STATE, query=None),
            shared.SESSION_NAME,
            Number("For", None, CLOCK, width=100),
            Text("Why", "blocker"),
            Text("Process", "process", colours=PROCESSES, width=90),
            shared.HOST,
            shared.LANE,
            Text("Repo", "repo", width=140),
            Text("Branch", "branch", width=170),
            shared.PAGE,
            shared.TRACE,
        ],
        rows=rows,
        key=SESSION,
        size=Size(24, 8),
        empty="No session that is reported needs a person",
    )


def _sessions() -> Panel:
    urgency = numbered(CURRENT_STATE, "state", reversed([*STATES]))
    urgency = first_of(
        f"({urgency} and on ({SESSION}) ({NEEDS_A_PERSON})) + 0.5",
        MANY.unacknowledged(urgency),
        f"{urgency} / 100",
        key=SESSION,
    )
    heartbeats = dict(zip(("current", "overdue", "stale"), HEARTBEATS.values(), strict=True))
    heartbeat = numbered(MANY.current("muse_run_heartbeat_state"), "state", HEARTBEATS) + " - 1"
    return table(
        "Sessions",
        "One row for each session, in order of urgency. **Heartbeat** is the newest sign that the work moves, judged "
        "by the lane's thresholds; **Last change** is the newest edit, commit or changed test result. **Tests** has "
        "a total only when the runner stated one. **Est. cost** is at list prices, of the models that have one. "
        "Acknowledged sessions come last.",
        [
            STATE,
            shared.SESSION_NAME,
            shared.HOST,
            shared.LANE,
            Text("Phase", "phase", MANY.current("muse_run_phase"), colours=PHASES, width=125),
            Number("Heartbeat", heartbeat, words=heartbeats, width=85),
            Number("Heartbeat age", f"round({MANY.series('muse_run_heartbeat_age_seconds')})", CLOCK, width=112),
            Number("Last change", MANY.age_of("last_material_change"), CLOCK, width=98),
            Text("Tests", "tests", MANY.tests_text, width=140),
            Number("Failing", MANY.series("muse_run_tests", 'result="failed"'), colour="red", width=62),
            Text("CI", "ci", MANY.ci_text, colours=CI_STATES, width=70),
            Number("Est. cost", MANY.series("muse_run_cost_usd"), DOLLARS, width=78),
            Text("Blocker", "blocker", MANY.blocker_text),
            Number("Ack", MANY.series("muse_run_acknowledged"), words={BLANK: PLAIN, "yes": PLAIN}, width=45),
            shared.TRACE,
        ],
        rows=MANY.ranked(urgency),
        within=MANY.info,
        key=SESSION,
        size=Size(24, 13),
        empty="No sessions are reported",
    )


def _history() -> list[Panel]:
    codes = f"max by ({SESSION}) ({numbered(CURRENT_STATE, 'state', STATES)})"
    states = with_labels(codes, "name, host", MANY.named, key=SESSION)
    by_session = timeline(
        "States over time",
        "Each session's state. A gap is a time when its exporter did not report.",
        {"{{name}} on {{host}}": (states, STATES)},
        Size(16, 10),
    )
    return [
        by_session.per_page(15),
        graph(
            "Sessions by state",
            "How many sessions were in each state, acknowledged or not.",
            {"{{state}}": f"count by (state) ({CURRENT_STATE})"},
            size=Size(8, 10),
            colours=STATES,
            stacked=True,
        ).decimals(0),
    ]
