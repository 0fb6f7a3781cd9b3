"""A label's values are limited, but one-off names never crowd out well-known ones."""

import json

from muse_exporter.outputs.prometheus.counting import APPROVAL_REQUESTS, restore_totals
from muse_exporter.outputs.prometheus.totals import Tally

SCRIPTS = [f"fix-{number}.sh" for number in range(50)]


def ask_about(totals, *programs):
    tally = Tally()
    for program in programs:
        tally.add(APPROVAL_REQUESTS, program, "person")
    totals.merge(tally)
    samples = (sample for family in totals.collect() for sample in family.samples)
    return {sample.labels["program"]: sample.value for sample in samples if sample.name == APPROVAL_REQUESTS.name}


def test_a_known_command_gets_its_label_after_fifty_scripts():
    counts = ask_about(restore_totals({}), *SCRIPTS, "one-more.sh", "git push", "curl", "write_file")
    assert counts == dict.fromkeys([*SCRIPTS, "other", "git push", "curl", "write_file"], 1)


def test_stored_totals_come_back_whole_and_leave_room_for_known_commands():
    stored = dict.fromkeys(["npm publish", "other", *SCRIPTS], 3)
    saved = {json.dumps([APPROVAL_REQUESTS.name, [name, "person"], ""]): count for name, count in stored.items()}
    counts = ask_about(restore_totals(saved), "git push", "one-more.sh", SCRIPTS[-1])
    assert counts == stored | {"git push": 1, "other": 4, SCRIPTS[-1]: 4}
