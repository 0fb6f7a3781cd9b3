"""One session."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from dashboards.boards import run_history, shared
from dashboards.parts import spans, variables
from dashboards.parts.board import Panel, board
from dashboards.parts.colours import CI_STATES, PHASES, PROCESSES, STATES
from dashboards.parts.links import Uid
from dashboards.parts.panels import BLANK, Size, number, word
from dashboards.parts.tables import Number, Text, table
from dashboards.parts.units import CLOCK, DOLLARS
from dashboards.queries.promql import first_of
from dashboards.queries.sessions import BLOCKER, ONE, SESSION

NOT_REPORTED = "not reported"


def build() -> Dashboard:
    return board(
        Uid.RUN,
        "One Muse Code session: its progress record, its history and its tool calls.",
        [
            *_now(),
            *_record(),
            _blockers(),
            "History",
            run_history.timelines(),
            *run_history.progress(),
            "Tool calls",
            _before_a_restart(),
            *_calls(),
            "Resources",
            *run_history.resources(),
        ],
        pickers=[variables.lanes(), variables.one_session(), variables.linked_trace(), variables.shown_trace()],
        since="now-3h",
    )


def _now() -> list[Panel]:
    end = f"{ONE.value('muse_run_end_timestamp_seconds')} or vector(time())"
    return [
        word(
            "State",
            "Silence is STALE_UNKNOWN. FAILED needs a record that says so.",
            ONE.current("muse_run_state"),
            "state",
            STATES,
            empty=NOT_REPORTED,
        ),
        word(
            "Phase",
            "Declared by the agent, or told from its latest calls.",
            ONE.current("muse_run_phase"),
            "phase",
            PHASES,
            empty=BLANK,
        ),
        number(
            "Heartbeat age",
            "Time since the newest sign that the work moves, while work is open.",
            f"round({ONE.value('muse_run_heartbeat_age_seconds')})",
            CLOCK,
            empty=BLANK,
        ),
        number(
            "Last change",
            "Time since the newest edit, commit or changed test result.",
            f"min({ONE.age_of('last_material_change')})",
            CLOCK,
            empty=BLANK,
        ),
        word(
            "Tests",
            "Passed, failed and skipped, of the latest test command. A total is shown only if the runner stated one.",
            ONE.tests_text,
            "tests",
            empty=BLANK,
        ),
        word(
            "Milestones",
            "Completed items of the todo list, or of the declared milestones.",
            ONE.milestones_text,
            "milestones",
            empty=BLANK,
        ),
        number(
            "Run time",
            "From the start of the latest run to its end, or to now.",
            f"round(({end}) - {ONE.value('muse_run_start_timestamp_seconds')})",
            CLOCK,
            empty=BLANK,
        ),
        word(
            "Process",
            "`unknown` where the exporter cannot see it, as in a container.",
            ONE.process_text,
            "process",
            PROCESSES,
            empty=NOT_REPORTED,
        ),
    ]


def _one_row(title: str, description: str, columns: list[Text | Number]) -> Panel:
    empty = "Not reported now: its exporter is silent, or it is past --retain"
    return table(
        title, description, columns, rows=ONE.linked, within=ONE.info, key=SESSION, size=Size(24, 4), empty=empty
    )


def _record() -> list[Panel]:
    progress = ONE.series("muse_run_progress_info")
    started = f"1000 * {ONE.series('muse_run_start_timestamp_seconds')}"
    return [
        _one_row(
            "Session",
            "Where it runs, and its cost at list prices, of the models that have one. "
            "**Page** is the exporter's own page, the only place that shows the open call.",
            [
                Text("Session", "name"),
                Text("Host", "host"),
                Text("Lane", "lane"),
                Text("Repo", "repo"),
                Text("Branch", "branch"),
                Text("Model", "model"),
                Text("Muse", "muse_version", width=80),
                Number("Est. cost", ONE.series("muse_run_cost_usd"), DOLLARS, width=90),
                Number("Budget", ONE.series("muse_run_budget_usd"), DOLLARS, width=80),
                Number("Run started", started, "dateTimeAsIso", width=170),
                shared.PAGE,
                shared.TRACE,
            ],
        ),
        _one_row(
            "Progress record",
            f"What the agent declared, completed from its log and from git. {shared.NEEDS_CONTENT}",
            [
                Text("Working on", "working_on", progress, width=480),
                Text("Next checkpoint", "next_checkpoint", progress, width=300),
                Text(
                    "Head",
                    "head_sha",
                    f'label_replace({progress}, "head_sha", "$1", "head_sha", "(.{{7}}).*")',
                    width=90,
                ),
                Text("PR", "pr", progress, width=90),
                Text("CI", "ci", ONE.ci_text, colours=CI_STATES, width=90),
                Number("Since a commit", ONE.age_of("last_commit"), CLOCK),
                Number("Since a test ended", ONE.age_of("last_test_advance"), CLOCK),
                Number("Command running for", ONE.age_of("command_start"), CLOCK),
            ],
        ),
    ]


def _blockers() -> Panel:
    return table(
        "Blockers",
        f"The oldest open blocker of each kind, with the agent's check-in. {shared.NEEDS_CONTENT}",
        [Text("Kind", "kind", width=100), Number("For", None, CLOCK, width=100), *shared.CHECK_IN],
        rows=ONE.blockers(ONE.age_of("blocked_since")),
        key=BLOCKER,
        size=Size(24, 4),
        empty="No blocker is reported",
    )


def _before_a_restart() -> Panel:
    return _one_row(
        "Before you restart it",
        "An outside effect, such as a push, that nothing has confirmed may have happened. `muse-exporter recover "
        "SESSION` says what is safe to do.",
        [
            Number("Open calls", ONE.series("muse_run_open_calls")),
            Number("Unconfirmed outside effects", ONE.series("muse_run_unconfirmed_effects"), colour="orange"),
            Number("Repeated outside effects", ONE.series("muse_run_repeated_effects"), colour="orange"),
            Number("Other sessions in its workspace", ONE.series("muse_run_workspace_shared"), colour="orange"),
            Number(
                "Failed attempts at a model call",
                first_of(ONE.series("muse_run_model_retry_attempt"), f"0 * {ONE.info}", key=SESSION),
                colour="yellow",
            ),
        ],
    )


def _calls() -> list[Panel]:
    return [
        spans.every_call(
            f"Calls that went wrong or took over a minute, in up to {spans.RUNS} runs",
            "Errors, denials, cancellations, calls that were cut off, and slow ones. Tempo finds a call about 30 "
            "seconds after it has ended; the open one is on the exporter's page.",
            '(span.muse.outcome != "ok" || duration > 1m)',
            Size(12, 9),
        ),
        spans.some_calls(
            "A sample of ended calls: only the trace has them all",
            f"Capped at {spans.SPANS_PER_RUN} calls of each of {spans.RUNS} runs. Of a live run, Tempo may return only "
            "half a minute's calls, and not the latest.",
            Size(12, 9),
        ),
        spans.waterfall(
            "Trace",
            "Model calls, tool calls and waits of the run in **Trace id**, or else of the session's latest run. The "
            "run's own span is missing until the run ends.",
            Size(24, 14),
        ),
    ]
