"""Settings from flags, then `MUSE_EXPORTER_*` variables, then a TOML file."""

import difflib
import json
import os
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from muse_exporter.agents.watched import AGENT
from muse_exporter.errors import UsageError
from muse_exporter.settings import values
from muse_exporter.settings.model import THRESHOLDS, CommandPatterns, Lane, Rates, Settings
from muse_exporter.xdg import default_config_file


def _setting_types(group: type) -> dict[str, Any]:
    """By name, the types of the fields that a user can set, without any `| None`."""
    hints = get_type_hints(group, include_extras=True).items()
    kinds = {name: get_args(hint)[0] if type(None) in get_args(hint) else hint for name, hint in hints}
    return {name: kind for name, kind in kinds.items() if get_origin(kind) is Annotated}


_OF_DEFAULT_LANE = {name: _setting_types(Lane)[name] for name in (*THRESHOLDS, "budget_usd", "notify", "escalate")}

SETTING_TYPES = _setting_types(Settings) | _OF_DEFAULT_LANE
"""What a flag, a variable or a key at the top of the file can set."""


def load_settings(flags: Mapping[str, object], environ: Mapping[str, str]) -> Settings:
    """Gathers and checks the settings. `flags` holds those that were given, by name, and perhaps `config`."""
    named = flags.get("config") or environ.get("MUSE_EXPORTER_CONFIG")
    file = _config_file(named)
    table = _read_toml(file) if file else {}
    lanes, commands = table.pop("lanes", {}), table.pop("commands", {})
    prices = table.pop("prices", {})

    from_file = _convert_table(table, SETTING_TYPES, f"{file}: ", file.parent) if file else {}
    overrides = _from_environment(environ) | _from_flags(flags)
    chosen = from_file | overrides

    default_lane = _with_thresholds(Lane(), {name: chosen.pop(name) for name in _OF_DEFAULT_LANE if name in chosen}, "")
    settings = Settings(
        **chosen,
        config_file=file if named else None,
        otlp_endpoint_from_file="otlp_endpoint" in from_file and "otlp_endpoint" not in overrides,
        default_lane=default_lane,
        lanes=_parse_lanes(lanes, default_lane, f"{file}: lanes"),
        commands=_parse_commands(commands, f"{file}: commands"),
        prices=_parse_prices(prices, f"{file}: prices"),
    )
    _refuse_state_in_store(settings)
    return settings


def _config_file(named: object) -> Path | None:
    if named:
        return Path(_convert(named, values.OnePath, "--config"))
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
    return {name: _convert(value, SETTING_TYPES[name], "--" + name.replace("_", "-")) for name, value in given.items()}


def _from_environment(environ: Mapping[str, str]) -> dict[str, Any]:
    variables = {name: f"MUSE_EXPORTER_{name.upper()}" for name in SETTING_TYPES}
    given = {name: variable for name, variable in variables.items() if environ.get(variable)}
    return {name: _convert(environ[variable], SETTING_TYPES[name], variable) for name, variable in given.items()}


def _convert(value: object, kind: Any, origin: str, folder: Path = Path()) -> Any:
    try:
        return values.convert(value, kind, folder)
    except ValueError as error:
        raise UsageError(f"{origin}: {error}") from error


def _table(value: object, origin: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UsageError(f"{origin}: expected a table")
    return dict(value)


def _convert_table(table: dict[str, Any], kinds: dict[str, Any], prefix: str, folder: Path = Path()) -> dict[str, Any]:
    converted = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in kinds:
            hint = "".join(f"; did you mean {near}?" for near in difflib.get_close_matches(name, kinds, n=1))
            raise UsageError(f"{prefix}{key}: no such setting{hint}")
        converted[name] = _convert(value, kinds[name], prefix + key, folder)
    return converted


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
        fields = _convert_table(_table(table, f"{origin}.{name}"), _setting_types(Lane), prefix)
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
    effects = {kind: _convert(patterns, values.Texts, f"{origin}.effects.{kind}") for kind, patterns in kinds.items()}
    return CommandPatterns(**_convert_table(table, _setting_types(CommandPatterns), f"{origin}."), effects=effects)


def _parse_prices(tables: object, origin: str) -> dict[str, Rates]:
    prices = {}
    for model, value in _table(tables, f'{origin} (write each as [prices."MODEL"])').items():
        name = f'{origin}."{model}"'
        table = _table(value, name)
        if any(isinstance(each, dict) for each in table.values()):
            raise UsageError(f'{name}: put a name that has a dot in quotes, as [prices."MODEL"]')
        rates = _convert_table(table, _setting_types(Rates), f"{name}.")
        if not rates.keys() >= {"input", "output"}:
            raise UsageError(f"{name}: a price needs `input` and `output`, in dollars per million tokens")
        prices[model] = Rates(**rates)
    return prices


def _refuse_state_in_store(settings: Settings) -> None:
    state_dir = settings.state_dir.resolve()
    named = [path for path in settings.logs if os.path.isdir(path / AGENT.store.sessions_folder)]
    stores = [AGENT.store.default_root(), *named]
    for store in stores:
        if state_dir.is_relative_to(store.resolve()):
            raise UsageError(f"--state-dir: {settings.state_dir} is inside Muse's store, which is never written to")


def require_paths(settings: Settings) -> None:
    """Refuses a path that the user gave and that does not exist. Muse's own store may not exist yet."""
    for flag, paths in (("--logs", settings.logs), ("--progress", settings.progress)):
        for path in paths:
            if not os.path.exists(path) and path != AGENT.store.default_root():
                raise UsageError(f"{flag}: {path} does not exist")
