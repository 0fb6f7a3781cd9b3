"""Draws docs/images/board-*.png: `python -m tests.boards.pictures`. The made-up sessions take five minutes."""

import tempfile
from pathlib import Path

import click

from tests.boards.boards import BOARDS, panels
from tests.boards.browser import preview
from tests.boards.fleet import running_fleet
from tests.support.programs import ROOT


def without_traces(board):
    """Leaves out what needs Tempo, and closes the gaps."""
    hidden = panels(board, "tempo")
    gaps = {panel["gridPos"]["y"]: panel["gridPos"]["h"] for panel in hidden}

    def moved_up(panel):
        top = panel["gridPos"]["y"]
        return panel | {"gridPos": panel["gridPos"] | {"y": top - sum(h for y, h in gaps.items() if y < top)}}

    return board | {"panels": [moved_up(panel) for panel in board["panels"] if panel not in hidden]}


@click.command()
@click.option("--beat", default=30, help="Seconds for each of the stories' ten steps.")
@click.option("--folder", type=click.Path(path_type=Path), default=ROOT / "docs" / "images")
def main(beat, folder):
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_fleet(Path(scratch), beat) as fleet,
        preview(Path(scratch)) as shown,
    ):
        for uid, board in BOARDS.items():
            view = fleet.view.choosing(session=fleet.ids["clover-daphnis"]) if uid == "muse-run" else fleet.view
            shown.show(without_traces(board), view)
            shown.page.screenshot(path=folder / f"board-{uid.removeprefix('muse-')}.png")


if __name__ == "__main__":
    main()
