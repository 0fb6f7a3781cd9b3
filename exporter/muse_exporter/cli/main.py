"""The entry point."""

import gc
import sys
from importlib import import_module

import click

from muse_exporter import __version__
from muse_exporter.cli.messages import warn
from muse_exporter.errors import ExporterError

COMMANDS = (
    "serve",
    "run",
    "status",
    "report",
    "trace",
    "recover",
    "ack",
    "answer",
    "backfill",
    "ask",
    "beat",
    "test",
    "demo",
    "doctor",
    "stack",
    "routes",
    "unit",
    "completion",
)


class LazyGroup(click.Group):
    """Imports a command only to run it, so that `beat` does not wait for a web server to load."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"muse_exporter.cli.{cmd_name}").command
        return command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message="%(prog)s %(version)s")
def cli() -> None:
    """Tell whether a Muse Code session is working, waiting for you, done or silent.

    Start with `status` for a look at your sessions, or `demo` to try it without Muse.
    """


def main() -> None:
    try:
        sys.exit(cli.main(prog_name="muse-exporter", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except ExporterError as error:
        _fail(str(error), error.exit_code)
    except click.Abort:
        sys.exit(130)
    finally:
        gc.freeze()  # or the interpreter's last collections would be a tenth of a `beat`


def _fail(message: str, exit_code: int) -> None:
    warn(message)
    sys.exit(exit_code)
