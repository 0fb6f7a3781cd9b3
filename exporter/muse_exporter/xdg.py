"""Where the state and the settings are by default. `ask` needs these before it loads any settings."""

import os
from pathlib import Path


def _xdg_folder(variable: str, fallback: str) -> Path:
    # XDG on macOS too, like the agent's own store.
    return Path(os.environ.get(variable) or Path.home() / fallback)


def default_state_dir() -> Path:
    return _xdg_folder("XDG_STATE_HOME", ".local/state") / "muse-exporter"


def default_config_file() -> Path:
    return _xdg_folder("XDG_CONFIG_HOME", ".config") / "muse-exporter" / "config.toml"
