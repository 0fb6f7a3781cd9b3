"""The tracker and the notifier of `serve` on a clock that the test moves, with no threads."""

import time
from contextlib import closing

from muse_exporter.assess.fleet import assess_all
from muse_exporter.demo.writer import Clock
from muse_exporter.model.vocabulary import Content
from muse_exporter.outputs.delivery.reply import Reply, Verdict
from muse_exporter.outputs.notify.channel import Channel
from muse_exporter.outputs.notify.notifier import Notifier
from muse_exporter.outputs.notify.routes import Route
from muse_exporter.service.publisher import Publisher
from muse_exporter.sessions.acknowledging import AckRequest, acknowledge
from muse_exporter.settings import Settings
from muse_exporter.storage.database import connect
from muse_exporter.storage.writable_ledger import WritableLedger
from tests.support.writer import SessionWriter

ACCEPTED, DOWN = Reply(Verdict.ACCEPTED), Reply(Verdict.UNAVAILABLE, "cannot connect")


class Inbox(Channel):
    def __init__(self, **traits):
        self.notices, self.answer = [], lambda notice: ACCEPTED
        vars(self).update(traits)

    def send(self, notice):
        if (reply := self.answer(notice)) is ACCEPTED:
            self.notices.append(notice)
        return reply

    @property
    def story(self):
        return [(each.event, len(each.members) or each.kind.name.removeprefix("MuseRun")) for each in self.notices]


class Rig:
    def __init__(self, store):
        self.store, self.now = store, time.time() - 12 * 3600  # a log cannot be dated in the future
        self.routes, self.logs, self.publisher = [], [], None

    def channel(self, content=Content.METADATA, lanes=("default",), escalated=(), **traits):
        name = f"inbox-{len(self.routes)}"
        self.routes.append(Route(name, name, Inbox(**traits), content, set(lanes), set(escalated)))
        return self.routes[-1].channel

    def start(self, **settings):
        """Starts, or starts again on the same state file."""
        self.stop()
        self.settings = Settings(logs=(self.store,), state_dir=self.store.parent / "state", host="box", **settings)
        self.connection = connect(self.settings.state_dir)
        self.notifier = Notifier(self.settings, self.routes, self.connection, lambda: self.now)
        ledger = WritableLedger(self.connection, [self.notifier.outbox], self.now)
        self.publisher = Publisher(self.settings, ledger, lambda: self.now, self.notifier)
        self.wait(0)

    def stop(self):
        if self.publisher:
            with closing(self.connection):
                self.publisher.close()
        self.publisher = None

    def session(self, repo="shop", branch="main", **options):
        log = SessionWriter(self.store, clock=Clock(self.now), workspace=f"/src/{repo}", branch=branch, **options)
        log.start_run()
        self.logs.append(log)
        return log

    def wait(self, seconds=3):
        """Moves the clock, and lets the exporter read and send all that it can, if it is running."""
        for step in (seconds, 0) if self.publisher is None else (1.5, max(seconds - 1.5, 1.5)):
            self.now += step
            while self.publisher and not self.publisher.poll():
                pass
        for sender in self.notifier.senders if self.publisher else ():
            for _ in range(40):
                sender.step()
        for log in self.logs:
            log.clock.set(self.now)

    def acknowledge(self, log, **request):
        subjects = self.publisher.tracker.listing.subjects
        subject = subjects[log.session_id]
        report = next(each for each in assess_all(subjects.values(), self.now) if each.session_id == log.session_id)
        acknowledge(self.settings.state_dir, subject, report, AckRequest(**request), self.now)
        self.wait()
