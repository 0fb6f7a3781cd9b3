"""What a person is told about a job, which has a progress record and no log."""

import json
import os

import pytest

from muse_exporter.durations import HOUR, MINUTE
from tests.outputs.notify.rig import Rig
from tests.support.exporter import cli


class Nightly(Rig):
    """A job that writes its record by hand, with no start time."""

    def __init__(self, store):
        super().__init__(store)
        self.folder, self.inbox = store.parent / "jobs", self.channel()
        self.folder.mkdir()
        self.start()

    def start(self, **settings):
        super().start(progress=(self.folder,), **settings)

    def says(self, state, *, then=3, **fields):
        path = self.folder / "nightly-upgrade.json"
        path.write_text(json.dumps({"state": state, **fields}))
        os.utime(path, (self.now, self.now))
        self.wait()
        self.wait(then)


@pytest.fixture
def job(store):
    nightly = Nightly(store)
    yield nightly
    nightly.stop()


def test_a_job_with_no_start_time_is_told_as_finished_once_for_each_long_run(job):
    for took, told in ((6 * MINUTE, 1), (MINUTE, 1), (6 * MINUTE, 2)):
        job.says("RUNNING", then=took)
        job.says("COMPLETED")
        job.says("COMPLETED")
        assert job.inbox.story == [("firing", "Finished")] * told
    assert job.inbox.notices[0].title == "Session nightly-upgrade: finished"
    assert job.inbox.notices[0].text.startswith("It completed; no test run was seen.")


def test_a_job_that_was_never_seen_at_work_took_no_time(job):
    job.says("COMPLETED")
    assert job.inbox.story == []
    job.start(finished_after=0)
    job.wait()
    assert job.inbox.story == [("firing", "Finished")]


def test_a_restart_does_not_tell_its_end_again(job):
    job.start(finished_after=0)
    job.says("RUNNING", then=MINUTE)
    job.says("COMPLETED")
    job.start(finished_after=0)
    job.wait()
    assert job.inbox.story == [("firing", "Finished")]


@pytest.mark.parametrize("state", ["RUNNING", "BLOCKED", "FAILED", "INTERRUPTED", "COMPLETED"])
def test_the_advice_needs_no_log_and_no_terminal(job, state):
    job.says(state, then=HOUR, startedAt=job.now - HOUR)
    (notice,) = job.inbox.notices
    assert "job" in notice.advice
    assert not [word for word in ("recover", "terminal", "agent", "`ask`", "calls") if word in notice.text]


def test_the_commands_name_a_job_whole_and_claim_no_log(job):
    job.says("FAILED")
    options = ("nightly-upgrade", "--logs", job.store, "--progress", job.folder)
    checkpoint = cli("report", *options, "--markdown").stdout
    assert checkpoint.startswith("# Checkpoint of nightly-upgrade: FAILED")
    assert "recover" not in checkpoint
    assert "A job has no log to say what happened." in cli("recover", *options).stdout
