"""Settings from flags, then `MUSE_EXPORTER_*` variables, then a TOML file."""

import difflib
import json
import os
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from muse_exporter.errors import UsageError
from muse_exporter.settings import values
from muse_exporter.settings.model import THRESHOLDS, CommandPatterns, Lane, Settings, default_config_file, default_store
from muse_exporter.settings.values import PARSERS, Parser

_LANE_PARSERS: dict[str, Parser] = {"workspaces": values.texts, "models": values.texts, **values.THRESHOLD_PARSERS}
_COMMAND_PARSERS: dict[str, Parser] = dict.fromkeys(("tests", "checks", "servers", "harmless"), values.texts)


def load_settings(flags: Mapping[str, object], environ: Mapping[str, str]) -> Settings:
    """`flags` holds the flags that were given, by setting name, and perhaps `config`."""
    named = flags.get("config") or environ.get("MUSE_EXPORTER_CONFIG")
    file = _config_file(named)
    table = _read_toml(file) if file else {}
    lanes, commands = table.pop("lanes", {}), table.pop("commands", {})

    from_file = _parse_table(table, PARSERS, f"{file}: ")
    overrides = _from_environment(environ) | _from_flags(flags)
    chosen = _anchored(from_file, file.parent if file else Path()) | _anchored(overrides, Path())

    default_lane = _with_thresholds(Lane(), {name: chosen.pop(name) for name in THRESHOLDS if name in chosen}, "")
    settings = Settings(
        **chosen,
        config_file=file if named else None,
        otlp_endpoint_from_file="otlp_endpoint" in from_file and "otlp_endpoint" not in overrides,
        default_lane=default_lane,
        lanes=_parse_lanes(lanes, default_lane, f"{file}: lanes"),
        commands=_parse_commands(commands, f"{file}: commands"),
    )
    _refuse_state_in_store(settings)
    return settings


def _config_file(named: object) -> Path | None:
    if named:
        return Path(os.path.abspath(_parse(values.path, named, "--config")))
    return default_config_file() if os.path.exists(default_config_file()) else None


def _read_toml(file: Path) -> dict[str, Any]:
    try:
        data = file.read_bytes()
        return tomllib.loads(data.decode(json.detect_encoding(data)))
    except OSError as error:
        raise UsageError(f"--config: cannot read {file}: {error.strerror}") from error
    except UnicodeError as error:
        raise UsageError(f"{file} is neither UTF-8 nor UTF-16 text") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{file} is not valid TOML: {error}") from error


def _from_flags(flags: Mapping[str, object]) -> dict[str, Any]:
    given = {name: value for name, value in flags.items() if name != "config"}
    return {name: _parse(PARSERS[name], value, "--" + name.replace("_", "-")) for name, value in given.items()}


def _from_environment(environ: Mapping[str, str]) -> dict[str, Any]:
    variables = {name: f"MUSE_EXPORTER_{name.upper()}" for name in PARSERS}
    return {name: _parse(PARSERS[name], environ[key], key) for name, key in variables.items() if environ.get(key)}


def _parse(parser: Parser, value: object, origin: str) -> Any:
    try:
        return parser(value)
    except ValueError as error:
        raise UsageError(f"{origin}: {error}") from error


def _table(value: object, origin: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UsageError(f"{origin}: expected a table")
    return dict(value)


def _parse_table(table: Mapping[str, object], parsers: Mapping[str, Parser], prefix: str) -> dict[str, Any]:
    parsed = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in parsers:
            hint = "".join(f"; did you mean {near}?" for near in difflib.get_close_matches(name, parsers, n=1))
            raise UsageError(f"{prefix}{key}: no such setting{hint}")
        parsed[name] = _parse(parsers[name], value, prefix + key)
    return parsed


def _anchored(parsed: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Makes paths absolute, counting from `folder`."""

    def anchor(value: object) -> object:
        if isinstance(value, Path):
            return Path(os.path.abspath(folder / value))
        return tuple(map(anchor, value)) if type(value) is tuple else value

    return {name: anchor(value) for name, value in parsed.items()}


def _with_thresholds(base: Lane, changes: dict[str, Any], prefix: str) -> Lane:
    lane = replace(base, **changes)
    if lane.overdue_after <= lane.stale_after:
        return lane
    # One of the pair was set past the other's inherited value, which follows it.
    if "overdue_after" not in changes:
        return replace(lane, overdue_after=lane.stale_after / 2)
    if "stale_after" not in changes:
        return replace(lane, stale_after=lane.overdue_after * 2)
    raise UsageError(f"{prefix}overdue_after (--overdue-after) must not be longer than stale_after (--stale-after)")


def _parse_lanes(tables: object, default: Lane, origin: str) -> tuple[Lane, ...]:
    lanes = []
    for name, table in _table(tables, f"{origin} (write each lane as [lanes.NAME])").items():
        prefix = f"{origin}.{name}."
        fields = _parse_table(_table(table, f"{origin}.{name}"), _LANE_PARSERS, prefix)
        if name == default.name:
            raise UsageError(f"{origin}.{name}: set the default lane's thresholds at the top of the file")
        if not fields.get("workspaces") and not fields.get("models"):
            raise UsageError(f"{origin}.{name}: a lane needs `workspaces` or `models`")
        fields["workspaces"] = tuple(map(os.path.expanduser, fields.get("workspaces", ())))
        lanes.append(_with_thresholds(default, {"name": name, **fields}, prefix))
    return tuple(lanes)


def _parse_commands(value: object, origin: str) -> CommandPatterns:
    table = _table(value, origin)
    kinds = _table(table.pop("effects", {}), f"{origin}.effects")
    effects = {kind: _parse(values.texts, patterns, f"{origin}.effects.{kind}") for kind, patterns in kinds.items()}
    return CommandPatterns(**_parse_table(table, _COMMAND_PARSERS, f"{origin}."), effects=effects)


def _refuse_state_in_store(settings: Settings) -> None:
    state_dir = settings.state_dir.resolve()
    stores = [default_store(), *(path for path in settings.logs if os.path.isdir(path / "sessions"))]
    for store in stores:
        if state_dir.is_relative_to(store.resolve()):
            raise UsageError(f"--state-dir: {settings.state_dir} is inside Muse's store, which is never written to")


def require_paths(settings: Settings) -> None:
    """Muse's own store may not exist yet, but a path that the user gave must."""
    for flag, paths in (("--logs", settings.logs), ("--progress", settings.progress)):
        for path in paths:
            if not os.path.exists(path) and path != default_store():
                raise UsageError(f"{flag}: {path} does not exist")
