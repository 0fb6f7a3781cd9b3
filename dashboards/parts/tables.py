"""Tables whose columns can have a query each, so that an absent series leaves an empty cell and drops no row."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from string import ascii_uppercase

from grafana_foundation_sdk.builders import table as builder
from grafana_foundation_sdk.models import table as model
from grafana_foundation_sdk.models.common import TableCellHeight
from grafana_foundation_sdk.models.dashboard import DataTransformerConfig, DynamicConfigValue

from dashboards.parts.colours import PLAIN, Colours, by_number, by_word, fixed, from_value
from dashboards.parts.links import RowLink
from dashboards.parts.panels import BLANK, Size, described, instant

# Grafana 12.2 renamed the property, and each version ignores the other name.
HIDDEN = [DynamicConfigValue("custom.hideFrom.viz", True), DynamicConfigValue("custom.hidden", True)]


@dataclass(frozen=True)
class Text:
    """A label: of the table's rows, unless the column has a query of its own."""

    title: str
    label: str
    query: str | None = None
    _: KW_ONLY
    width: int | None = None
    colours: Colours | None = None
    filled: bool = False
    wrapped: bool = False
    link: RowLink | None = None

    def properties(self) -> Iterator[tuple[str, object]]:
        yield "unit", "string"
        if self.colours:
            yield "mappings", by_word(self.colours)
            yield "custom.cellOptions", {"type": "color-background", "mode": "basic"} if self.filled else _COLOURED
        if self.wrapped:
            yield "custom.wrapText", True
        if self.link:
            yield "links", [{"title": self.link.title, "url": self.link.url, "targetBlank": self.link.new_tab}]


@dataclass(frozen=True)
class Number:
    """A value: that of the table's rows, unless the column has a query of its own."""

    title: str
    query: str | None
    unit: str = "short"
    _: KW_ONLY
    width: int | None = None
    colour: str | None = None
    """For values from `limit` upwards."""
    limit: float = 1
    words: Colours | None = None
    """What to show for 0, 1 and so on."""
    bar: str | None = None
    """The colour of a bar that compares the rows."""

    def properties(self) -> Iterator[tuple[str, object]]:
        yield "unit", self.unit
        if self.colour:
            yield "color", {"mode": "thresholds"}
            yield "thresholds", from_value(self.limit, self.colour).build()
        if self.words:
            yield "mappings", by_number(self.words, start=0)
            yield "custom.align", "left"
        if self.colour or self.words:
            yield "custom.cellOptions", _COLOURED
        if self.bar:
            yield "color", fixed(self.bar).build()
            yield "min", 0
            yield "fieldMinMax", True
            yield "custom.cellOptions", {"type": "gauge", "mode": "basic", "valueDisplayMode": "text"}


Column = Text | Number
_COLOURED = {"type": "color-text"}


def table(
    title: str,
    description: str,
    columns: Sequence[Column],
    *,
    rows: str,
    key: str,
    size: Size,
    empty: str,
    within: str | None = None,
) -> builder.Panel:
    """One row for each `key` in `rows`, the greatest value first. `within` narrows columns that cover more rows.

    Grafana shows `empty` only for a table with no other query than `rows`; else it shows the bare header.
    """
    texts = [column for column in columns if isinstance(column, Text)]
    hidden = dict.fromkeys(label for text in texts if text.link for label in text.link.labels)
    own = [text.label for text in texts if not text.query]
    labels = dict.fromkeys([*key.split(", "), *own, *hidden])
    queries = {"A": f"max by ({', '.join(labels)}) ({rows})"}
    row_value = "Value #A" if any(column.query for column in columns) else "Value"
    titles = {}
    for column in columns:
        value = row_value
        if column.query:
            ref_id = ascii_uppercase[len(queries)]
            by = f"{key}, {column.label}" if isinstance(column, Text) else key
            queries[ref_id] = f"max by ({by}) ({column.query})" + (f" and on ({key}) ({within})" if within else "")
            value = f"Value #{ref_id}"
        titles[column.label if isinstance(column, Text) else value] = column.title

    panel = bare_table(title, description, size, empty)
    panel.targets([instant(query, ref_id) for ref_id, query in queries.items()])
    panel.transformations(_one_frame(titles, list(hidden), order=row_value, ties=own[0] if own else "Time"))
    for column in columns:
        properties = [*column.properties(), ("noValue", BLANK)]
        if column.width:
            properties.append(("custom.width", column.width))
        panel.override_by_name(column.title, [DynamicConfigValue(name, value) for name, value in properties])
    for label in hidden:
        panel.override_by_name(label, [DynamicConfigValue("unit", "string"), *HIDDEN])
    return panel


def bare_table(title: str, description: str, size: Size, empty: str) -> builder.Panel:
    panel = described(builder.Panel(), title, description, size, "none", empty)
    panel.cell_height(TableCellHeight.SM).min_width(80).color_scheme(fixed(PLAIN))
    options = panel.build().options
    assert isinstance(options, model.Options)
    options.footer = None  # The SDK writes one, but Grafana's schema no longer has it.
    return panel


def _one_frame(titles: dict[str, str], hidden: list[str], order: str, ties: str) -> list[DataTransformerConfig]:
    fields = [*titles, *hidden]
    layout = {
        "includeByName": dict.fromkeys(fields, True),
        "excludeByName": {},
        "indexByName": {field: index for index, field in enumerate(fields)},
        "renameByName": titles,
    }
    return [
        DataTransformerConfig("merge", options={}),
        DataTransformerConfig("sortBy", options={"sort": [{"field": ties}]}),  # or rows would swap at each refresh
        DataTransformerConfig("sortBy", options={"sort": [{"field": order, "desc": True}]}),
        DataTransformerConfig("organize", options=layout),
    ]
