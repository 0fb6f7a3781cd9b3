"""What Tempo 3.0.3 answered about a live run of 24 calls, 6 of which had failed."""

import json
from pathlib import Path


def reply_to(query):
    """The recorded reply to a search of this form."""
    calls = "failures" if 'span.muse.outcome != "ok"' in query else "calls"
    grouped = "-by-span-id" if "} | by(span:id) | select(" in query else ""
    return json.loads((Path(__file__).with_name("tempo_replies") / f"live-{calls}{grouped}.json").read_text())


def spans_in(reply):
    return [span for trace in reply["traces"] for group in trace["spanSets"] for span in group["spans"]]
