"""Writes the rules file."""

from alert_rules.rules_file import RULES_FILE, render

RULES_FILE.write_text(render(), "utf-8")
