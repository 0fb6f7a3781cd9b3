"""Draws a board in Chromium with Grafana's own packages. See docs/guarantees.md for what that proves."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.boards.boards import panels
from tests.boards.tempo import reply_to
from tests.support.programs import TOOLS, missing, program

PACKAGES = TOOLS / "grafana" / "node_modules"
SOURCE = Path(__file__).with_name("preview")
WIDTH = 1600
PAGE = """<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="main.css">
<div id="board"></div><script src="main.js"></script>"""


def run_package(name, *arguments, **options):
    """Runs a program from the npm packages, or `node` with them in reach."""
    if not (PACKAGES / ".installed").exists():
        missing("Grafana's packages are not installed: run scripts/install-grafana-packages.sh")
    executable = program("node") if name == "node" else PACKAGES / ".bin" / name
    environment = os.environ | {"NODE_PATH": str(PACKAGES)}
    return subprocess.run([executable, *arguments], capture_output=True, text=True, env=environment, **options)


def bundle(folder):
    result = run_package(
        "esbuild",
        SOURCE / "main.jsx",
        f"--outdir={folder}",
        "--bundle",
        "--jsx=automatic",
        "--define:global=window",
        '--define:process.env.NODE_ENV="production"',
        *(f"--loader:.{suffix}=dataurl" for suffix in ("ttf", "svg", "woff", "woff2")),
    )
    assert result.returncode == 0, result.stderr
    (folder / "index.html").write_text(PAGE)
    return folder / "index.html"


class Preview:
    def __init__(self, page):
        self.page = page
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(error.stack))

    def show(self, board, view):
        """Draws the board, and returns each panel's fields by title: {name: {"text": [], "colour": [], "link": []}}."""
        answers = {
            panel["id"]: {"replies": view.replies(panel), "step": view.step(panel)}
            for panel in panels(board, "prometheus")
        }
        for panel in panels(board, "tempo"):
            if panel["type"] == "table":
                answers[panel["id"]] = {"search": reply_to(panel["targets"][0]["query"])}
        height = 38 * max(panel["gridPos"]["y"] + panel["gridPos"]["h"] for panel in board["panels"]) + 56
        self.page.set_viewport_size({"width": WIDTH, "height": height})
        request = {"board": board, "answers": answers, "from": view.start * 1000, "to": view.end * 1000}
        shown = self.page.evaluate("request => preview(request)", request)
        assert not self.errors, self.errors
        return shown

    def panel(self, title):
        return self.page.locator(f'[data-panel="{title}"]')

    def rows(self, title):
        """The cells of a table, as the browser shows them."""
        table = self.panel(title)
        header = [text.strip() for text in table.get_by_role("columnheader").all_inner_texts()]
        rows = [row.get_by_role("gridcell").all_inner_texts() for row in table.get_by_role("row").all()]
        return [dict(zip(header, cells, strict=True)) for cells in rows if cells]

    def figure(self, title):
        return self.panel(title).locator("[data-body]").inner_text().replace("\n", " ").strip()


@contextmanager
def preview(folder):
    address = bundle(folder).as_uri()
    executable = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-quic", "--disable-lcd-text"])
        page = browser.new_page(locale="en-US", timezone_id="UTC", offline=True)
        shown = Preview(page)
        page.goto(address, timeout=120_000)
        yield shown
        browser.close()
