"""The exporter's own log is redacted, whatever the code that logs passes in."""

import logging

from muse_exporter.cli.log_lines import UNREDACTED, RedactingFormatter

TOKEN = "ghp_" + "Zq7x" * 9


def test_messages_and_tracebacks_are_redacted(caplog):
    caplog.handler.setFormatter(RedactingFormatter())
    logging.getLogger("any").error("cannot read\n%s\x1b[2J", TOKEN, exc_info=ValueError(f"bad {TOKEN}"))
    assert caplog.text == "cannot read [redacted]\nValueError: bad [redacted]\n"


def test_the_link_that_opens_the_pages_keeps_its_token(caplog):
    caplog.handler.setFormatter(RedactingFormatter())
    logging.getLogger("any").warning("open http://host/?token=abc123", extra=UNREDACTED)
    assert caplog.text == "open http://host/?token=abc123\n"
