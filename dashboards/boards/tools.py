"""What the agents call, how long it takes, and the tokens and money that they spend."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from dashboards.boards import shared
from dashboards.parts.board import Panel, board
from dashboards.parts.colours import OUTCOMES
from dashboards.parts.links import Uid
from dashboards.parts.panels import BLANK, HALF, THIRD, Size, bars, graph, number
from dashboards.parts.tables import Number, Text, table
from dashboards.parts.units import CLOCK, DOLLARS, SECONDS
from dashboards.queries.exporters import count_in_range, in_range, on_hosts, or_zero, per_interval
from dashboards.queries.promql import quantile, share

CALLS = "muse_tool_calls_total"
ERRORS = f'{CALLS}{{outcome="error"}}'
DURATIONS = "muse_tool_call_duration_seconds"
TOKENS = "muse_tokens_total"
COST = "muse_cost_usd_total"
ESTIMATE = "An estimate at list prices, which leaves out models without a price."
TOKEN_TYPES = {"uncached_input": "orange", "cache_read": "blue", "visible_output": "green", "reasoning": "#6ed0e0"}


def build() -> Dashboard:
    return board(
        Uid.TOOLS,
        "Tool calls, tokens, cost and model retries, counted since each exporter's first start.",
        [*_figures(), "Tools", _by_tool(), *_calls(), "Tokens and models", _by_model(), *_tokens(), "Cost", *_cost()],
        since="now-24h",
        refresh="5m",  # It reads a day of histogram buckets.
    )


def _error_share(by: str = "") -> str:
    return share(count_in_range(ERRORS, by), count_in_range(CALLS, by))


def _cache_share(by: str = "") -> str:
    return share(
        in_range(f'{TOKENS}{{type="cache_read"}}', by), in_range(f'{TOKENS}{{type=~"cache_read|uncached_input"}}', by)
    )


def _figures() -> list[Panel]:
    return [
        number("Runs ended", "In the time range, whatever their outcome.", or_zero(count_in_range("muse_runs_total"))),
        number("Tool calls", "Calls that ended in the time range.", or_zero(count_in_range(CALLS))),
        number(
            "Ended in error",
            "The share of those calls. A failing test command is one.",
            _error_share(),
            "percentunit",
            empty=BLANK,
        ).decimals(1),
        number(
            "Time in tools",
            "All calls added up, without waits for approval.",
            or_zero(in_range(f"{DURATIONS}_sum")),
            CLOCK,
        ),
        number("Tokens", "Input and output, of every agent.", or_zero(count_in_range(TOKENS))),
        number(
            "Input from cache",
            "The share of input tokens that were read from the cache.",
            _cache_share(),
            "percentunit",
            empty=BLANK,
        ).decimals(0),
        number(
            "Model retries",
            "Model calls that failed and were tried again.",
            or_zero(count_in_range("muse_model_retries_total")),
            colour="yellow",
        ),
        shared.silent_exporters(),
    ]


def _by_tool() -> Panel:
    def with_outcome(outcome: str) -> str:
        return count_in_range(f'{CALLS}{{outcome="{outcome}"}}', "tool") + " > 0"

    buckets = in_range(f"{DURATIONS}_bucket", "le, tool")
    return table(
        "By tool",
        "Calls that ended in the time range. Durations leave out waits for approval, and are estimated from buckets.",
        [
            Text("Tool", "tool", width=200),
            Number("Calls", None, bar="blue"),
            Number("Errors", with_outcome("error"), colour=OUTCOMES["error"], width=90),
            Number("Error share", _error_share("tool"), "percentunit", width=120),
            Number("Denied", with_outcome("denied"), colour=OUTCOMES["denied"], width=90),
            Number("Median", quantile(0.5, buckets), SECONDS, width=110),
            Number("95th percentile", quantile(0.95, buckets), SECONDS, width=140),
            Number("Total time", in_range(f"{DURATIONS}_sum", "tool") + " > 0", CLOCK, bar="#2f9e8f"),
        ],
        rows=f"{count_in_range(CALLS, 'tool')} > 0",
        key="tool",
        size=Size(24, 8),
        empty="No call ended in this time range",
    )


def _calls() -> list[Panel]:
    return [
        bars(
            "Calls by outcome",
            "`unknown` is a call that was cut off by the loss of its process.",
            {"{{outcome}}": per_interval(CALLS, "outcome")},
            colours=OUTCOMES,
        ),
        bars(
            "Time by tool",
            "Each call counts at the moment when it ended.",
            {"{{tool}}": per_interval(f"{DURATIONS}_sum", "tool")},
            CLOCK,
        ),
        bars(
            "Runs by outcome",
            "Runs, at the moment when they ended.",
            {"{{outcome}}": per_interval("muse_runs_total", "outcome")},
            colours=OUTCOMES,
        ),
    ]


def _by_model() -> Panel:
    def of_type(name: str) -> Number:
        return Number(
            name.replace("_", " ").capitalize(), count_in_range(f'{TOKENS}{{type="{name}"}}', "model"), width=150
        )

    return table(
        "By model",
        "Tokens in the time range. The four types add up to the whole. Cost is at list prices, or blank without.",
        [
            Text("Model", "model", width=200),
            Number("Tokens", None, bar="blue"),
            *map(of_type, TOKEN_TYPES),
            Number("Estimated cost", in_range(COST, "model"), DOLLARS, width=140),
            Number("Input from cache", _cache_share("model"), "percentunit", width=150),
        ],
        rows=count_in_range(TOKENS, "model"),
        key="model",
        size=Size(24, 5),
        empty="No tokens were spent in this time range",
    )


def _cost() -> list[Panel]:
    def total_by(label: str) -> Panel:
        return table(
            f"Estimated cost by {label}",
            f"In the time range. {ESTIMATE}",
            [Text(label.capitalize(), label), Number("Cost", None, DOLLARS, bar="green")],
            rows=in_range(COST, label),
            key=label,
            size=THIRD,
            empty="Nothing with a price was spent in this time range",
        )

    hourly = graph(
        "Estimated spend per hour",
        f"In the hour before each point, by lane. {ESTIMATE}",
        {"{{lane}}": f"sum by (lane) ({on_hosts(f'increase({COST}[1h])')})"},
        DOLLARS,
        stacked=True,
    )
    return [total_by("lane"), total_by("model"), hourly]


def _tokens() -> list[Panel]:
    return [
        bars(
            "Tokens by type",
            "The types add up to the whole.",
            {"{{type}}": per_interval(TOKENS, "type")},
            size=HALF,
            colours=TOKEN_TYPES,
        ),
        bars(
            "Model retries by cause",
            "`rate_limited` is the provider throttling requests.",
            {"{{error_kind}}": per_interval("muse_model_retries_total", "error_kind")},
            size=HALF,
        ),
    ]
