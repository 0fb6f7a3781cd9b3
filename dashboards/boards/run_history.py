"""The graphs of the Run board."""

from grafana_foundation_sdk.builders import timeseries

from dashboards.parts.board import Panel
from dashboards.parts.colours import GREY, HEARTBEATS, OUTCOMES, PHASES, PLAIN, STATES, UNKNOWN, Colours
from dashboards.parts.panels import QUARTER, Size, graph, timeline
from dashboards.parts.units import CLOCK
from dashboards.queries.promql import numbered
from dashboards.queries.sessions import ONE, SESSION

NO_PROCESS = "No live process was visible"


def timelines() -> Panel:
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


def progress() -> list[Panel]:
    def tests(result: str) -> str:
        return f"""max({ONE.chosen("muse_run_tests", f'result="{result}"')})"""

    return [
        graph(
            "Tests over time",
            "The latest test command at each moment. `planned` is drawn only when the runner stated a total.",
            {result: tests(result) for result in ("passed", "failed", "skipped")}
            | {"planned": ONE.value("muse_run_tests_planned")},
            colours={"passed": "green", "failed": "red", "skipped": GREY, "planned": PLAIN},
            stacked=True,
            limits=["planned"],
        ).decimals(0),
        graph(
            "Milestones over time",
            "The todo list, or the declared milestones.",
            {"{{status}}": ONE.value("muse_run_milestones", "status")},
            colours={"completed": "green", "remaining": GREY},
            stacked=True,
        ).decimals(0),
        _silence(),
    ]


def _silence() -> Panel:
    unchanged = f"{ONE.age_of('last_material_change')} and on ({SESSION}) {ONE.current('muse_run_work_open')}"
    return graph(
        "Silence",
        "A heartbeat is not progress: a low heartbeat line under a climbing change line is an agent that is busy "
        "and changes nothing. The dashed lines are the lane's thresholds.",
        {
            "since a heartbeat": ONE.value("muse_run_heartbeat_age_seconds"),
            "since a change": f"min({unchanged})",
            "overdue": f"max({ONE.threshold('overdue_after', ONE.info)})",
            "stale": f"max({ONE.threshold('stale_after', ONE.info)})",
        },
        CLOCK,
        colours={"since a heartbeat": "green", "since a change": "blue", "overdue": "yellow", "stale": UNKNOWN},
        limits=["overdue", "stale"],
    )


def resources() -> list[Panel]:
    def usage(title: str, description: str, query: str, unit: str) -> timeseries.Panel:
        return graph(title, description, {title.lower(): query}, unit, size=QUARTER, empty=NO_PROCESS)

    # The sum falls when a command ends, so it is no counter.
    slope = f"deriv({ONE.series('muse_run_process_cpu_seconds')}[$__rate_interval])"
    cpu = f"clamp_min(max({slope} and on ({SESSION}) {ONE.info}), 0)"
    return [
        graph(
            "Calls so far",
            "Ended tool calls of the whole session and its workers.",
            {"{{outcome}}": ONE.value("muse_run_tool_calls", "outcome")},
            size=QUARTER,
            colours=OUTCOMES,
            stacked=True,
        ).decimals(0),
        usage("CPU", "Muse and the session's commands. 100% is one core.", cpu, "percentunit").axis_soft_max(1),
        usage(
            "Memory",
            "Resident, of Muse and the session's commands.",
            ONE.value("muse_run_process_memory_bytes"),
            "bytes",
        ),
        usage("Open files", "Of Muse and the session's commands.", ONE.value("muse_run_process_open_files"), "short"),
    ]
