from pathlib import Path

import click

from dashboards.catalogue import JSON_FOLDER, render_all


@click.command()
@click.option("--check", is_flag=True, help="Write nothing, and fail if a file differs from what would be written.")
@click.option("--folder", type=click.Path(file_okay=False, path_type=Path), default=JSON_FOLDER, help="Where they go.")
def main(check: bool, folder: Path) -> None:
    """Write the Grafana boards as JSON."""
    boards = {folder / name: text for name, text in render_all().items()}
    stale = {path: text for path, text in boards.items() if not path.exists() or path.read_text("utf-8") != text}
    if check and stale:
        names = ", ".join(path.name for path in stale)
        raise click.ClickException(f"out of date: {names}. Run `python -m dashboards`.")
    for path, text in stale.items():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        click.echo(f"wrote {path}")


if __name__ == "__main__":
    main()
