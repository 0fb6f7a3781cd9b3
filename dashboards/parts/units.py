"""Grafana's units for durations and money. Its own `s` would write three and a half minutes as "3.53 mins"."""

CLOCK = "dtdhms"
"""For ages and totals: `00:03:32`, or `2 d 04:10:00`."""

SECONDS = "suffix:s"
"""For what may take less than a second: `0.025 s`, or `212 s`."""

DOLLARS = "currencyUSD"
