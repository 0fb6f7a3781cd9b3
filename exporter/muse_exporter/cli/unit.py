"""`muse-exporter unit`"""

import os
import plistlib
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from muse_exporter.errors import UsageError
from muse_exporter.settings.channels import NO_CHANNEL
from muse_exporter.settings.loading import SETTING_TYPES, load_settings

LAUNCHD_LABEL = "muse-exporter"
_CARRIED_VARIABLES = ("XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "MUSE_EXPORTER_CONFIG")

_SYSTEMD_UNIT = """\
[Unit]
Description=Metrics, spans and pages for Muse Code sessions

[Service]
ExecStart={command}
WorkingDirectory={folder}
{environment}Restart=on-failure
RestartSec=5
Nice=5
# No PrivateTmp, ProtectHome or ProtectProc: they would hide the workspaces and processes that it watches.
NoNewPrivileges=yes

[Install]
WantedBy=default.target
"""


@click.command(short_help="Print a systemd or launchd user unit that runs `serve`.")
@click.argument("manager", type=click.Choice(["systemd", "launchd"]))
@click.argument("serve_flags", nargs=-1, metavar="[-- SERVE_FLAGS...]")
def command(manager: str, serve_flags: tuple[str, ...]) -> None:
    """Print a user unit that runs this installation's `serve`, with any flags given after `--`.

    \b
    Linux:
      mkdir -p ~/.config/systemd/user
      muse-exporter unit systemd > ~/.config/systemd/user/muse-exporter.service
      systemctl --user enable --now muse-exporter

    \b
    macOS:
      muse-exporter unit launchd > ~/Library/LaunchAgents/muse-exporter.plist
      launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/muse-exporter.plist
    """
    given = _parse(serve_flags)
    environment = {name: os.environ[name] for name in _CARRIED_VARIABLES if os.environ.get(name)}
    # Relative paths count from here. Without any, the unit must not depend on this folder.
    paths = [*given["logs"], *given["progress"], given["config"], given["state_dir"]]
    paths.append(environment.get("MUSE_EXPORTER_CONFIG"))
    has_relative_path = any(path and not path.startswith(("/", "~")) for path in paths)
    render = systemd_unit if manager == "systemd" else launchd_unit
    folder = Path.cwd() if has_relative_path else Path.home()
    click.echo(render([_executable(), "serve", *serve_flags], environment, folder), nl=False)


def systemd_unit(arguments: Sequence[str], environment: Mapping[str, str], folder: Path) -> str:
    program, *flags = map(_systemd_word, arguments)
    return _SYSTEMD_UNIT.format(
        command=" ".join([program, *(flag.replace("$", "$$") for flag in flags)]),
        folder=str(folder).replace("%", "%%"),
        environment="".join(f"Environment={_systemd_word(f'{name}={value}')}\n" for name, value in environment.items()),
    )


def launchd_unit(arguments: Sequence[str], environment: Mapping[str, str], folder: Path) -> str:
    log = str(Path.home() / "Library" / "Logs" / "muse-exporter.log")
    unit = {
        "Label": LAUNCHD_LABEL,
        "ProgramArguments": list(arguments),
        "WorkingDirectory": str(folder),
        "EnvironmentVariables": dict(environment),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "Nice": 5,
        "StandardOutPath": log,
        "StandardErrorPath": log,
    }
    return plistlib.dumps(unit, sort_keys=False).decode()


def _parse(serve_flags: Sequence[str]) -> dict[str, Any]:
    """Checks the flags as `serve` would, so that a mistake shows here and not in the journal after the next login."""
    from muse_exporter.cli import serve

    if not all(flag.isprintable() for flag in serve_flags):
        raise UsageError("a flag for serve holds a line break or another control character")
    given = serve.command.make_context("serve", list(serve_flags)).params
    if given["token"]:
        raise UsageError("--token in a unit can be read by every user; set `token` in the config file instead")
    for name in ("notify", "escalate"):
        if not set(given[name]) <= {"desktop://", NO_CHANNEL}:
            raise UsageError(f"--{name} in a unit can be read by every user; set `{name}` in the config file instead")
    load_settings({name: value for name, value in given.items() if name in SETTING_TYPES and value}, {})
    return given


def _executable() -> str:
    beside_python = shutil.which("muse-exporter", path=os.path.dirname(sys.executable))
    return beside_python or os.path.abspath(sys.argv[0])


def _systemd_word(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return f'"{escaped}"' if set(text) & set(" \"'\\;") or not text else escaped
