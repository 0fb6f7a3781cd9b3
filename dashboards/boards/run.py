"""One session."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from dashboards.boards import shared
from dashboards.parts import spans, variables
from dashboards.parts.board import Panel, board
from dashboards.parts.colours import GREY, HEARTBEATS, OUTCOMES, PHASES, PLAIN, PROCESSES, STATES, UNKNOWN, Colours
from dashboards.parts.links import Uid
from dashboards.parts.panels import Size, graph, number, timeline, word
from dashboards.parts.tables import Number, Text, table
from dashboards.queries.promql import first_of, numbered
from dashboards.queries.sessions import ONE, SESSION

NOT_REPORTED = "not reported"
NO_PROCESS = "The process was not alive, or the exporter cannot see it"
QUARTER = Size(6, 7)


def build() -> Dashboard:
    return board(
        Uid.RUN,
        "One Muse Code session: its progress record, its history and its tool calls.",
        [
            *_now(),
            *_record(),
            _blockers(),
            "History",
            _timelines(),
            *_progress(),
            "Calls and resources",
            _before_a_restart(),
            *_resources(),
            *_calls(),
        ],
        pickers=[variables.lanes(), variables.one_session()],
        since="now-3h",
    )


def _value(metric: str, by: str = "") -> str:
    return f"max by ({by}) ({ONE.chosen(metric)})"


def _now() -> list[Panel]:
    def text(query: str) -> str:
        return f"({query}) and on ({SESSION}) {ONE.info}"

    end = f"{_value('muse_run_end_timestamp_seconds')} or vector(time())"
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
            empty="none",
        ),
        number(
            "Heartbeat age",
            "Time since the newest sign that the work moves, while work is open.",
            f"round({_value('muse_run_heartbeat_age_seconds')})",
            "s",
            empty="none",
        ),
        number(
            "Last change",
            "Time since the newest edit, commit or changed test result.",
            f"min({ONE.age_of('last_material_change')})",
            "s",
            empty="none",
        ),
        word(
            "Tests",
            "Passed, failed and skipped tests of the latest test command, out of a total only if the runner stated one.",
            text(ONE.tests_text),
            "tests",
            empty="none",
        ),
        word(
            "Milestones",
            "Completed items of the todo list, or of the declared milestones.",
            text(ONE.milestones_text),
            "milestones",
            empty="none",
        ),
        number(
            "Run time",
            "From the start of the latest run to its end, or to now.",
            f"round(({end}) - {_value('muse_run_start_timestamp_seconds')})",
            "s",
            empty="none",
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
            "Where it runs. **Page** is the exporter's own page, the only place that shows the open call.",
            [
                Text("Session", "name"),
                Text("Host", "host"),
                Text("Lane", "lane"),
                Text("Repo", "repo"),
                Text("Branch", "branch"),
                Text("Model", "model"),
                Text("Muse", "muse_version", width=80),
                Number("Run started", started, "dateTimeAsIso", width=170),
                shared.PAGE,
                shared.TRACE,
            ],
        ),
        _one_row(
            "Progress record",
            f"What the agent declared, completed from its log and from git. {shared.NEEDS_CONTENT}",
            [
                Text("Working on", "working_on", progress),
                Text("Next checkpoint", "next_checkpoint", progress),
                Text(
                    "Head",
                    "head_sha",
                    f'label_replace({progress}, "head_sha", "$1", "head_sha", "(.{{7}}).*")',
                    width=90,
                ),
                Text("PR", "pr", progress, width=90),
                Number("Since a commit", ONE.age_of("last_commit"), "s", width=140),
                Number("Since a test ended", ONE.age_of("last_test_advance"), "s", width=160),
                Number("Command running for", ONE.age_of("command_start"), "s", width=180),
            ],
        ),
    ]


def _blockers() -> Panel:
    waiting = ONE.age_of("blocked_since")
    return table(
        "Blockers",
        f"The oldest open blocker of each kind, with the agent's check-in. {shared.NEEDS_CONTENT}",
        [Text("Kind", "kind", width=100), Number("For", waiting, "s", width=100), *shared.check_in(ONE)],
        rows=waiting,
        within=waiting,
        key=f"{SESSION}, kind",
        size=Size(24, 5),
        empty="No blocker is reported",
    )


def _timelines() -> Panel:
    def row(metric: str, label: str, colours: Colours) -> tuple[str, Colours]:
        return f"max({numbered(ONE.current(metric), label, colours)})", colours

    return timeline(
        "State, heartbeat and phase",
        "Heartbeat and phase exist only while work is open. A gap in the state is a time when nothing was reported.",
        {
            "State": row("muse_run_state", "state", STATES),
            "Heartbeat": row("muse_run_heartbeat_state", "state", HEARTBEATS),
            "Phase": row("muse_run_phase", "phase", PHASES),
        },
        Size(24, 6),
    )


def _progress() -> list[Panel]:
    def tests(result: str) -> str:
        return f"""max({ONE.chosen("muse_run_tests", f'result="{result}"')})"""

    return [
        graph(
            "Tests over time",
            "The latest test command at each moment. `planned` is drawn only when the runner stated a total.",
            {result: tests(result) for result in ("passed", "failed", "skipped")}
            | {"planned": _value("muse_run_tests_planned")},
            colours={"passed": "green", "failed": "red", "skipped": GREY, "planned": PLAIN},
            stacked=True,
            limits=["planned"],
        ).decimals(0),
        graph(
            "Milestones over time",
            "The todo list, or the declared milestones.",
            {"{{status}}": _value("muse_run_milestones", "status")},
            colours={"completed": "green", "remaining": GREY},
            stacked=True,
        ).decimals(0),
        graph(
            "Silence",
            "A heartbeat is not progress: a low heartbeat line under a climbing change line is an agent that is busy "
            "and changes nothing. The dashed lines are the lane's thresholds.",
            {
                "since a heartbeat": _value("muse_run_heartbeat_age_seconds"),
                "since a change": f"min({ONE.age_of('last_material_change')} and on ({SESSION}) {ONE.current('muse_run_work_open')})",
                "overdue": f"max({ONE.threshold('overdue_after', ONE.info)})",
                "stale": f"max({ONE.threshold('stale_after', ONE.info)})",
            },
            "s",
            colours={"since a heartbeat": "green", "since a change": "blue", "overdue": "yellow", "stale": UNKNOWN},
            limits=["overdue", "stale"],
        ),
    ]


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


def _resources() -> list[Panel]:
    def usage(title: str, description: str, query: str, unit: str) -> Panel:
        return graph(title, description, {title.lower(): query}, unit, size=QUARTER, empty=NO_PROCESS)

    # The sum falls when a command ends, so it is no counter.
    cpu = f"deriv({ONE.series('muse_run_process_cpu_seconds')}[$__rate_interval]) and on ({SESSION}) {ONE.info}"
    return [
        graph(
            "Ended calls",
            "Tool calls of the whole session and its workers, so far.",
            {"{{outcome}}": _value("muse_run_tool_calls", "outcome")},
            size=QUARTER,
            colours=OUTCOMES,
            stacked=True,
        ).decimals(0),
        usage("CPU", "Muse and the session's commands. 100% is one core.", f"clamp_min(max({cpu}), 0)", "percentunit"),
        usage(
            "Memory", "Resident, of Muse and the session's commands.", _value("muse_run_process_memory_bytes"), "bytes"
        ),
        usage("Open files", "Of Muse and the session's commands.", _value("muse_run_process_open_files"), "short"),
    ]


def _calls() -> list[Panel]:
    limits = f"From Tempo, up to {spans.SPANS_PER_RUN} for each run; the trace has them all."
    return [
        spans.tool_calls(
            "Tool calls",
            f"A call appears once it has ended: the open one is on the exporter's page. {limits}",
            size=Size(12, 12),
        ),
        spans.tool_calls(
            "Tool calls that went wrong or took over a minute",
            f"Errors, denials, cancellations, calls that were cut off, and slow ones. {limits}",
            '(span.muse.outcome != "ok" || duration > 1m)',
            size=Size(12, 12),
        ),
    ]
