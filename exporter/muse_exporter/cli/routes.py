"""`muse-exporter routes`"""

import click

from muse_exporter.cli.options import serving_options
from muse_exporter.errors import UsageError
from muse_exporter.settings.model import Settings

_HOW_TO_MERGE = """\
# Put these routes first among your own, add the receivers and inhibit rules, and load alerts/templates/muse.tmpl.
# A receiver tells nobody until you give it a channel. For Slack:
#
#   slack_configs:
#     - api_url_file: /run/secrets/slack_url
#       send_resolved: true
#       title: '{{ template "muse.slack.title" . }}'
#       fallback: '{{ template "muse.slack.title" . }}'
#       title_link: '{{ template "muse.link" . }}'
#       text: '{{ template "muse.slack.text" . }}'
"""


@click.command(short_help="Print routes for an Alertmanager that you already have.")
@click.option(
    "--own",
    "owners",
    metavar="LANE",
    multiple=True,
    help="Send all of this lane's run alerts to its reviewer, and none to the on-call. Repeatable.",
)
@serving_options
def command(settings: Settings, owners: tuple[str, ...]) -> None:
    """Print routes, receivers and inhibit rules for Alertmanager, with reviewers for each lane in the config.

    They match muse-exporter's alerts alone, so other teams' alerts go where they went.
    """
    import yaml

    from muse_exporter.outputs.alertmanager_routes import drop_in

    lanes = [lane.name for lane in settings.lanes]
    if unknown := set(owners) - {*lanes, settings.default_lane.name}:
        raise UsageError(f"--own: the config has no lane {min(unknown)!r}")
    click.echo(_HOW_TO_MERGE)
    click.echo(yaml.safe_dump(drop_in(lanes, owners), sort_keys=False, default_flow_style=None, width=120), nl=False)
