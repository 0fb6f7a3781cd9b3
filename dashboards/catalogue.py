"""Every board, as the text of its file."""

from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from dashboards.boards import approvals, fleet, health, run, tools

JSON_FOLDER = Path(__file__).with_name("json")


def render_all() -> dict[str, str]:
    encoder = JSONEncoder(sort_keys=True, indent=2)
    boards = (module.build() for module in (fleet, run, approvals, tools, health))
    return {f"{board.uid}.json": encoder.encode(board) + "\n" for board in boards}
