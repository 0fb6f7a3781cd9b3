"""Where the state and the settings are by default. `ask` needs these before it loads any settings."""

import os
from pathlib import Path


def xdg_folder(variable: str, fallback: str) -> Path:
    """The folder that an XDG variable names, or else its default below home. Muse and we follow XDG on macOS too."""
    return Path(os.environ.get(variable) or Path.home() / fallback)


def default_state_dir() -> Path:
    return xdg_folder("XDG_STATE_HOME", ".local/state") / "muse-exporter"


def default_config_file() -> Path:
    return xdg_folder("XDG_CONFIG_HOME", ".config") / "muse-exporter" / "config.toml"
