"""Kills `serve` at random moments among incidents while a webhook wavers, then checks what it was told."""

import random
import time
from collections import defaultdict
from contextlib import closing

from muse_exporter.storage.database import connect
from muse_exporter.storage.incidents import IncidentRows
from tests.support.exporter import Exporter, wait_for
from tests.support.webhook import webhook
from tests.support.writer import SessionWriter


def tell_through_kills(folder, kills, seed):
    """Asserts that each incident is told under one id, and resolved only once it is over. Returns some figures."""
    chance, answers = random.Random(seed), random.Random(seed)
    store = folder / "muse"
    (store / "sessions").mkdir(parents=True)
    waits, failed, ended = {}, set(), set()

    def open_incident():
        log = SessionWriter(store, seed=chance.getrandbits(64))
        log.start_run()
        if chance.random() < 0.3:
            log.end_run("failed", "API error 500")
            failed.add(log.session_id)
        else:
            waits[log.session_id] = log, log.ask("Which database?")

    def heard():
        by_session = defaultdict(list)
        for notice in list(hook.notices):
            for each in notice.get("notices", [notice]):
                by_session[each["session_id"]].append(each)
        return by_session

    def noted():
        """Only the end of an incident whose telling was committed is sure to be told."""
        with closing(connect(exporter.state_dir)) as connection:
            return [each.place.session_id for each in IncidentRows(connection).incidents().values() if each.told]

    with webhook(lambda: answers.choice([200, 200, 200, 503])) as hook:
        exporter = Exporter(store, folder / "state", "--notify", hook.url, "--notify-after", "1s").start()
        try:
            for _ in range(kills):
                settled = [each for each in noted() if each in waits]
                open_incident()
                time.sleep(chance.uniform(0, 3))
                exporter.stop()
                open_incident()
                exporter.start()
                if settled:
                    log, question = waits.pop(settled[0])
                    question.answer()
                    log.end_run("cancelled")
                    ended.add(log.session_id)
            wait_for(lambda: heard().keys() >= {*waits, *failed}, timeout=90)
            wait_for(lambda: all(heard()[each][-1]["event"] == "resolved" for each in ended), timeout=90)
        finally:
            exporter.stop()
    told = heard()
    for session_id, notices in told.items():
        assert len({notice["id"] for notice in notices}) == 1
        assert session_id in ended or {notice["event"] for notice in notices} == {"firing"}
    repeats = sum(map(len, told.values())) - len(told) - len(ended)
    return {"kills": kills, "incidents": len(told), "repeats": repeats}
