"""`muse-exporter serve`."""

import logging
import os
import sys
from dataclasses import replace
from urllib.parse import quote

import click

from muse_exporter import __version__
from muse_exporter.cli.log_lines import UNREDACTED, log_to_stderr
from muse_exporter.cli.options import serving_options
from muse_exporter.model.vocabulary import Content
from muse_exporter.settings import Settings
from muse_exporter.settings.values import is_loopback

logger = logging.getLogger("muse_exporter")


@click.command(short_help="Watch sessions, notify, and serve pages and metrics.")
@serving_options
def command(settings: Settings) -> None:
    """Follow Muse's logs; serve metrics and pages; send spans; notify."""
    run_service(settings)


def run_service(settings: Settings, *, demo: bool = False) -> None:
    from muse_exporter.outputs.notify.routes import default_channels, open_routes
    from muse_exporter.outputs.otlp.config import load_otlp_config
    from muse_exporter.service.sidecar import running_sidecar
    from muse_exporter.web import server
    from muse_exporter.web.access_token import token_for
    from muse_exporter.web.app import create_app

    log_to_stderr("%(asctime)s %(levelname)s %(message)s")
    logger.setLevel(logging.INFO)
    sys.setswitchinterval(0.001)  # or a scrape would wait 5 ms at every turn while a large log is read
    otlp = load_otlp_config(settings, os.environ)
    with server.listen(settings.listen) as listener:
        settings = replace(settings, listen=settings.listen._replace(port=listener.getsockname()[1]))
        routes = open_routes(settings, default_channels())
        with running_sidecar(settings, otlp, routes) as sidecar:
            token = token_for(settings)
            if demo:
                logger.info("This is a demo: its sessions are made up, and removed at exit")
            announce(settings, otlp.display_url if otlp else None, token)
            channels = ", ".join(route.name for route in routes)
            logger.info("Notifications go to %s", channels or "nobody; --notify names a channel")
            server.serve(create_app(sidecar, settings, token, demo=demo), listener)
    logger.info("Stopped")


def announce(settings: Settings, otlp_url: str | None, token: str | None) -> None:
    read = ", ".join(map(str, (*settings.logs, *settings.progress)))
    logger.info("muse-exporter %s is reading %s, with its state in %s", __version__, read, settings.state_dir)
    logger.info("Spans go to %s", otlp_url or "no backend, as there is no --otlp-endpoint")
    # A token that the user chose is theirs to keep out of logs.
    query = f"?token={quote(token)}" if token and not settings.token else ""
    logger.info("Listening on %s; open %s/%s", settings.listen, settings.base_url, query, extra=UNREDACTED)
    if settings.content is Content.REDACTED and not is_loopback(settings.listen.host):
        logger.warning("/metrics needs no token, and with --content redacted it shows command lines")
