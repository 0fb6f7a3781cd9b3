"""Stats, graphs and timelines. None can be made without a description, and each has a unit."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import NamedTuple, TypeVar

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, statetimeline, table, timeseries
from grafana_foundation_sdk.models import common as style
from grafana_foundation_sdk.models.dashboard import DynamicConfigValue, FieldColorModeId
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

from dashboards.parts.colours import GREY, PLAIN, Colours, by_number, by_word, fixed, from_value
from dashboards.parts.variables import PROMETHEUS

AnyPanel = TypeVar("AnyPanel", dashboard.Panel, stat.Panel, statetimeline.Panel, table.Panel, timeseries.Panel)


class Size(NamedTuple):
    width: int
    height: int


TILE = Size(3, 3)
THIRD = Size(8, 8)
HALF = Size(12, 8)
QUARTER = Size(6, 8)
BLANK = "\N{EN DASH}"


def described(panel: AnyPanel, title: str, description: str, size: Size, unit: str, empty: str) -> AnyPanel:
    panel.title(title).description(description).span(size.width).height(size.height)
    return panel.datasource(PROMETHEUS).unit(unit).no_value(empty)


def instant(query: str, ref_id: str = "A") -> prometheus.Dataquery:
    return prometheus.Dataquery().ref_id(ref_id).expr(query).instant().format(PromQueryFormat.TABLE)


def number(
    title: str,
    description: str,
    query: str,
    unit: str = "short",
    *,
    colour: str = PLAIN,
    limit: float = 1,
    empty: str = "no data",
) -> stat.Panel:
    """One figure, which takes `colour` from `limit` upwards."""
    return _tile(title, description, query, unit, empty, field="Value").thresholds(from_value(limit, colour))


def word(
    title: str, description: str, query: str, label: str, colours: Colours | None = None, *, empty: str
) -> stat.Panel:
    """The text of one label."""
    panel = _tile(title, description, query, "string", empty, field=label).color_scheme(fixed(PLAIN))
    return panel.mappings(by_word(colours)) if colours else panel


def _tile(title: str, description: str, query: str, unit: str, empty: str, field: str) -> stat.Panel:
    return (
        described(stat.Panel(), title, description, TILE, unit, empty)
        .with_target(instant(query))
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]).fields(f"/^{field}$/"))
        .color_mode(style.BigValueColorMode.VALUE)
        .graph_mode(style.BigValueGraphMode.NONE)
        .text_mode(style.BigValueTextMode.VALUE)
    )


def graph(
    title: str,
    description: str,
    series: Mapping[str, str],
    unit: str = "short",
    *,
    size: Size = THIRD,
    colours: Colours | None = None,
    stacked: bool = False,
    limits: Sequence[str] = (),
    empty: str = "None in this time range",
) -> timeseries.Panel:
    """`series` maps legends to queries. Those named in `limits` are dashed lines outside the stack."""
    stacking = style.StackingMode.NORMAL if stacked else style.StackingMode.NONE
    panel = (
        described(timeseries.Panel(), title, description, size, unit, empty)
        .targets([*_ranges(series)])
        .min(0)
        .color_scheme(dashboard.FieldColor().mode(FieldColorModeId.PALETTE_CLASSIC_BY_NAME))
        .draw_style(style.GraphDrawStyle.LINE)
        .line_interpolation(style.LineInterpolation.STEP_AFTER if stacked else style.LineInterpolation.LINEAR)
        .line_width(0 if stacked else 2)
        .fill_opacity(70 if stacked else 0)
        .show_points(style.VisibilityMode.NEVER if stacked else style.VisibilityMode.AUTO)
        .stacking(common.StackingConfig().mode(stacking).group("A"))
        .legend(_legend(shown=True))
        .tooltip(common.VizTooltipOptions().mode(style.TooltipDisplayMode.MULTI).sort(style.SortOrder.DESCENDING))
    )
    for name, colour in (colours or {}).items():
        panel.override_by_name(name, [DynamicConfigValue("color", fixed(colour).build())])
    for name in limits:
        panel.override_by_name(name, _dashed())
    return panel


def bars(
    title: str,
    description: str,
    series: Mapping[str, str],
    unit: str = "short",
    *,
    size: Size = THIRD,
    colours: Colours | None = None,
) -> timeseries.Panel:
    """Amounts for each step, since rare events read badly as a rate. A bar covers the time before its end."""
    panel = graph(title, description, series, unit, size=size, colours=colours, stacked=True)
    panel.draw_style(style.GraphDrawStyle.BARS).bar_alignment(style.BarAlignment.BEFORE)
    return panel.interval("1m").max_data_points(48).axis_soft_max(5)


def timeline(title: str, description: str, rows: Mapping[str, tuple[str, Colours]], size: Size) -> statetimeline.Panel:
    """`rows` maps legends to a query and the words that its values 1, 2, 3... stand for."""
    panel = (
        described(statetimeline.Panel(), title, description, size, "none", "Nothing was reported")
        .targets([*_ranges({legend: query for legend, (query, _) in rows.items()})])
        # Coloured by thresholds, which is the default, the panel would merge all values into one band.
        .color_scheme(fixed(GREY))
        .merge_values(True)
        .show_value(style.VisibilityMode.AUTO)
        .fill_opacity(85)
        .line_width(0)
        .row_height(0.85)
        .legend(_legend(shown=False))
        .tooltip(common.VizTooltipOptions().mode(style.TooltipDisplayMode.SINGLE).sort(style.SortOrder.NONE))
    )
    for ref_id, (_, colours) in zip(ascii_uppercase, rows.values(), strict=False):
        panel.override_by_query(ref_id, [DynamicConfigValue("mappings", by_number(colours, start=1))])
    return panel


def _ranges(series: Mapping[str, str]) -> list[prometheus.Dataquery]:
    return [
        prometheus.Dataquery().ref_id(ref_id).expr(query).legend_format(legend).range()
        for ref_id, (legend, query) in zip(ascii_uppercase, series.items(), strict=False)
    ]


def _legend(*, shown: bool) -> common.VizLegendOptions:
    legend = common.VizLegendOptions().show_legend(shown)
    return legend.display_mode(style.LegendDisplayMode.LIST).placement(style.LegendPlacement.BOTTOM)


def _dashed() -> list[DynamicConfigValue]:
    return [
        DynamicConfigValue("custom.lineStyle", style.LineStyle("dash", [8, 6])),
        DynamicConfigValue("custom.lineWidth", 1),
        DynamicConfigValue("custom.fillOpacity", 0),
        DynamicConfigValue("custom.showPoints", style.VisibilityMode.NEVER),
        DynamicConfigValue("custom.stacking", style.StackingConfig(style.StackingMode.NONE, "A")),
    ]
