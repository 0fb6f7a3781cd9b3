"""The JSON against Grafana's TypeScript schema, and TraceQL against Grafana's grammar."""

import copy
import json

import pytest

from tests.boards.boards import BOARDS, every_panel, panels
from tests.boards.browser import PACKAGES, run_package

pytestmark = pytest.mark.peers

PLUGINS = {"stat": "Stat", "table": "Table", "timeseries": "TimeSeries", "state-timeline": "StateTimeline"}
CUSTOM = {
    "table": "schema.TableFieldOptions",
    "timeseries": "schema.GraphFieldConfig",
    "state-timeline": "StateTimeline.FieldConfig",
}
PRELUDE = """
import type * as schema from '@grafana/schema';
import type {TempoQuery} from '@grafana/schema/dist/esm/raw/composable/tempo/dataquery/x/TempoDataQuery_types.gen';
// JSON has strings for enums, and leaves out what has its default.
type Json<T> = T extends string ? `${T}` : T extends (infer Item)[] ? Json<Item>[]
  : T extends object ? {[Key in keyof T]?: Json<T[Key]>} : T;
// `fieldMinMax` is in @grafana/data's FieldConfig but not in the schema's.
type Field = schema.FieldConfig & {fieldMinMax: boolean};
"""
FOR_OLDER_GRAFANA = {"custom.hidden"}


def typed_values(board):
    """The schema leaves options, queries and overrides open, so each is also checked against its own type."""
    yield "schema.Dashboard", board
    for panel in panels(board):
        plugin, custom = PLUGINS.get(panel["type"]), CUSTOM.get(panel["type"], "never")
        if plugin:
            yield f"{plugin}.Options", panel["options"]
        if "custom" in panel["fieldConfig"]["defaults"]:
            yield custom, panel["fieldConfig"]["defaults"]["custom"]
        if panel["datasource"]["type"] == "tempo":
            yield "TempoQuery[]", panel["targets"]
        for override in panel["fieldConfig"]["overrides"]:
            yield from (
                _typed_property(one, custom) for one in override["properties"] if one["id"] not in FOR_OLDER_GRAFANA
            )


def _typed_property(override, custom):
    value = override["value"]
    for key in reversed(override["id"].split(".")):
        value = {key: value}
    return (custom, value["custom"]) if "custom" in value else ("Field", value)


def type_errors(boards, folder):
    lines = [PRELUDE]
    for name in PLUGINS.values():
        module = f"@grafana/schema/dist/esm/raw/composable/{name.lower()}/panelcfg/x/{name}PanelCfg_types.gen"
        lines.append(f"import type * as {name} from '{module}';")
    values = dict.fromkeys(
        (kind, json.dumps(value, indent=1)) for board in boards for kind, value in typed_values(board)
    )
    lines += [f"export const value{index}: Json<{kind}> = {value};" for index, (kind, value) in enumerate(values)]
    (folder / "boards.ts").write_text("\n".join(lines))
    (folder / "node_modules").symlink_to(PACKAGES)
    flags = "--noEmit --strict --skipLibCheck --module esnext --moduleResolution bundler --target es2022 --types rxjs"
    result = run_package("tsc", *flags.split(), "boards.ts", cwd=folder)
    assert result.returncode == 0 or result.stdout, result.stderr
    return result.stdout


def test_the_boards_pass_the_schema(tmp_path):
    assert type_errors(BOARDS.values(), tmp_path) == ""


def test_the_schema_check_notices_mistakes(tmp_path):
    board = copy.deepcopy(BOARDS["muse-fleet"])
    by_type = {panel["type"]: panel for panel in panels(board)}
    board["refreshes"] = "30s"
    by_type["stat"]["options"]["colorMode"] = "rainbow"
    by_type["table"]["fieldConfig"]["overrides"][0]["properties"].append({"id": "custom.widht", "value": 1})

    errors = type_errors([board], tmp_path)

    assert [mistake for mistake in ("refreshes", "rainbow", "widht") if mistake not in errors] == []


def test_searches_are_valid_traceql():
    script = """
    const {parser} = require('@grafana/lezer-traceql');
    const isValid = (query) => !parser.parse(query).toString().includes('\N{WARNING SIGN}');
    console.log(JSON.stringify(JSON.parse(process.argv[1]).map(isValid)));
    """
    tables = [panel for panel in every_panel("tempo").values() if panel["type"] == "table"]
    searches = [target["query"] for panel in tables for target in panel["targets"]]

    result = run_package("node", "-e", script, json.dumps([*searches, "{ span.muse.outcome = }"]))

    assert json.loads(result.stdout) == [True, True, False], result.stderr
