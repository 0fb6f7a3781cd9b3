"""Writes the table."""

from pathlib import Path

from muse_exporter.prices.table import TABLE_FILE
from price_table.extraction import render

Path(str(TABLE_FILE)).write_bytes(render())
