"""The console, and the looks that the views share."""

import io
import sys
from collections.abc import Iterable, Sequence

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from muse_exporter.durations import format_age
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import Heartbeat, Problem, State
from muse_exporter.views import local

_PIPE_WIDTH = 160
_SHOWN_PROBLEMS = 20
_STATE_STYLES = {
    State.RUNNING: "blue",
    State.BLOCKED: "bold yellow",
    State.STALE_UNKNOWN: "bold magenta",  # never red: unknown is not failed
    State.INTERRUPTED: "bold dark_orange",
    State.FAILED: "bold red",
    State.COMPLETED: "green",
}
_HEARTBEAT_STYLES = {None: "", Heartbeat.HEARTBEAT_OVERDUE: "yellow", Heartbeat.STALE_UNKNOWN: "magenta"}


def width() -> int:
    return Console().width if sys.stdout.isatty() else _PIPE_WIDTH


def show(*parts: RenderableType) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal speaks UTF-8
    console = Console(width=width(), markup=False, emoji=False, highlight=False)
    for part in parts:
        console.print(part)


def show_problems(problems: Sequence[Problem]) -> None:
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    for problem in problems[:_SHOWN_PROBLEMS]:
        console.print(Text(str(local.problem(problem)), "yellow"))
    if len(problems) > _SHOWN_PROBLEMS:
        console.print(f"... and {len(problems) - _SHOWN_PROBLEMS} more problems; `status --json` lists them")


def labelled(rows: Iterable[tuple[Text | str, Text | str]], *, gap: int = 2, style: str = "") -> Table:
    """A column of labels in `style`, and a column of values that wrap."""
    table = Table.grid(Column(no_wrap=True, style=style), Column(overflow="fold"), padding=(0, gap))
    for row in rows:
        table.add_row(*(Text(cell) if isinstance(cell, str) else cell for cell in row))
    return table


def indented(part: RenderableType) -> Padding:
    return Padding(part, (0, 0, 0, 2), expand=False)


def state(report: SessionReport) -> Text:
    return Text(report.state, "dim" if report.acknowledged else _STATE_STYLES.get(report.state, "dim"))


def heartbeat_style(report: SessionReport) -> str:
    return _HEARTBEAT_STYLES.get(report.heartbeat, "")


def ago(at: float | None, now: float) -> str:
    return "" if at is None else f"{format_age(now - at)} ago"
