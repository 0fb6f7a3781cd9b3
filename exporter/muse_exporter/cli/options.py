"""The flags that several commands share, gathered into one `settings` argument."""

import functools
import os
from collections.abc import Callable
from typing import Any, NamedTuple

import click

from muse_exporter.cli.log_lines import log_to_stderr
from muse_exporter.settings.loading import load_settings

Handler = Callable[..., Any]


class Flag(NamedTuple):
    """A command-line option that sets the setting of the same name."""

    setting: str
    metavar: str | None
    """None for a switch."""
    help: str
    repeatable: bool = False


_READING = (
    Flag("logs", "PATH", "Muse's data folder, a folder below it, or one log. Repeatable. [Muse's store]", True),
    Flag("progress", "DIR", "A folder of progress records from other agents or jobs. Repeatable.", True),
    Flag("config", "FILE", "A TOML file of settings. [~/.config/muse-exporter/config.toml]"),
    Flag("state_dir", "DIR", "Where totals, acknowledgements and unsent spans are. [~/.local/state/muse-exporter]"),
    Flag("overdue_after", "DURATION", "Silence before a heartbeat is overdue. [10m]"),
    Flag("stale_after", "DURATION", "Silence before a run is STALE_UNKNOWN. [20m]"),
    Flag("retain", "DURATION", "How long a quiet session stays listed. [24h]"),
    Flag("content", "metadata|redacted", "What may leave the machine. [metadata]"),
    Flag("host", "NAME", "This machine's name in metrics and spans. [its host name]"),
    Flag(
        "github_repo", "OWNER/NAME", "Read CI from GitHub where a workspace's origin is this. A glob; repeatable.", True
    ),
)
_SENDING = (Flag("otlp_endpoint", "URL", "Base URL of an OTLP/HTTP receiver. Without one, no spans are sent."),)
_SERVING = (
    Flag("listen", "HOST:PORT", "Where to serve. [127.0.0.1:19477]"),
    Flag("trace_url", "URL", "A link to a trace in your backend, with {trace_id} in it."),
    Flag("token", "TEXT", "Required by the pages and the API. Prefer MUSE_EXPORTER_TOKEN. [made up when off loopback]"),
)
_TELLING = (
    Flag("external_url", "URL", "This exporter's address in links from alerts and boards."),
    Flag("notify", "URL", "Whom to tell, such as ntfys://ntfy.sh/TOPIC, or none. Repeatable. [desktop]", True),
    Flag("escalate", "URL", "Where to tell a second reviewer of a wait that is past its deadline. Repeatable.", True),
    Flag("notify_after", "DURATION", "How long an incident lasts before a person is told. [1m]"),
    Flag("notify_repeat", "DURATION", "How often an incident that nobody has acknowledged is told again. [4h]"),
    Flag("finished_after", "DURATION", "How long a run must take for its end to be told. [5m]"),
    Flag("github_comment", None, "Keep one comment on each session's pull request. Needs --github-repo."),
)


def _settings_from(*flags: Flag) -> Callable[[Handler], Handler]:
    def decorate(handler: Handler) -> Handler:
        @functools.wraps(handler)
        def with_settings(*arguments: Any, **options: Any) -> Any:
            log_to_stderr()
            taken = {flag.setting: options.pop(flag.setting) for flag in flags}
            given = {name: value for name, value in taken.items() if value not in (None, ())}
            return handler(*arguments, settings=load_settings(given, os.environ), **options)

        decorated: Handler = with_settings
        for flag in reversed(flags):
            name = "--" + flag.setting.replace("_", "-")
            kind: dict[str, Any] = {"metavar": flag.metavar} if flag.metavar else {"is_flag": True, "default": None}
            decorated = click.option(name, help=flag.help, multiple=flag.repeatable, **kind)(decorated)
        return decorated

    return decorate


reading_options = _settings_from(*_READING)
sending_options = _settings_from(*_READING, *_SENDING)
running_options = _settings_from(*_READING, *_SENDING, *_TELLING)
serving_options = _settings_from(*_READING, *_SENDING, *_SERVING, *_TELLING)
