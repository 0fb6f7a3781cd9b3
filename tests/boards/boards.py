"""Reads the committed boards, and runs their queries on a Prometheus as Grafana would."""

import json
import re
from dataclasses import dataclass, field, replace

from tests.support.programs import ROOT

BOARDS = {path.stem: json.loads(path.read_text()) for path in sorted(ROOT.glob("dashboards/json/*.json"))}
VARIABLE = re.compile(r"\$\{([A-Za-z_][\w.]*)(?::\w+)?\}|\$([A-Za-z_]\w*)")
POINTS = 300


def panels(board, source=None):
    found = [panel for panel in board["panels"] if panel["type"] != "row"]
    return [panel for panel in found if source in (None, panel["datasource"]["type"])]


def every_panel(source=None):
    return {f"{uid}: {panel['title']}": panel for uid, board in BOARDS.items() for panel in panels(board, source)}


@dataclass(frozen=True)
class View:
    """A time range in whole seconds, and the values of the variables."""

    prometheus: object
    start: int
    end: int
    scrape_interval: int = 1
    variables: dict = field(default_factory=lambda: dict.fromkeys(("host", "lane", "session"), ".*") | {"trace": ""})

    def choosing(self, **variables):
        return replace(self, variables=self.variables | variables)

    def step(self, panel):
        # A panel's minimum interval is left out: it is meant for hours of history, not for seconds.
        return max(self.scrape_interval, (self.end - self.start) // panel.get("maxDataPoints", POINTS))

    def interpolate(self, query, step):
        values = {
            "__range": f"{self.end - self.start}s",
            "__range_s": str(self.end - self.start),
            "__interval": f"{step}s",
            "__rate_interval": f"{max(step + self.scrape_interval, 4 * self.scrape_interval)}s",
            **self.variables,
        }
        return VARIABLE.sub(lambda match: values[match[1] or match[2]], query)

    def run(self, panel, target):
        step = self.step(panel)
        query = self.interpolate(target["expr"], step)
        if target["instant"]:
            return self.prometheus.query(query, time=self.end)
        return self.prometheus.query_range(query, self.start + (self.end - self.start) % step, self.end, step)

    def replies(self, panel):
        return {target["refId"]: self.run(panel, target) for target in panel["targets"]}

    def options(self, variable):
        """What a query variable offers, as {value: text}."""
        query = self.interpolate(variable["query"], self.scrape_interval)
        pattern = re.compile(variable["regex"].removeprefix("/").removesuffix("/g").replace("(?<", "(?P<"))
        options = {}
        for series in self.prometheus.query(re.fullmatch(r"query_result\((.+)\)", query)[1], time=self.end):
            line = ", ".join(f'{label}="{value}"' for label, value in series["metric"].items())
            groups = {match.lastgroup: match[match.lastgroup] for match in pattern.finditer(line)}
            options[groups["value"]] = groups.get("text", groups["value"])
        return options
