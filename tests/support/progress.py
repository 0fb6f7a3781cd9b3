"""What a command inside a session reports with."""

import os
import time
import uuid

import pytest

from muse_exporter.progress.jobs import JobRecords
from muse_exporter.progress.places import temp_places
from muse_exporter.progress.reader import ProgressReader
from muse_exporter.tail.events import FileEvents


@pytest.fixture
def session_id():
    name = str(uuid.uuid4())
    yield name
    for place in temp_places():
        for leftover in place.path.glob(f"{name}.*"):
            leftover.unlink()


def in_session(session_id, **variables):
    return os.environ | {"MUSE_SESSION_ID": session_id} | variables


def read_record(session_id, workspace, reader=None, *, takes_unnamed=False, others=()):
    reader = reader or ProgressReader()
    return reader.for_session(
        session_id, workspace, takes_unnamed=takes_unnamed, other_sessions=others, now=time.time()
    )


def read_jobs(*folders):
    jobs = JobRecords(folders, FileEvents())
    return {name: jobs.record(name) for name in jobs.changed(time.time())}


def output_of_pytest(marks, total):
    return f"{'=' * 20} test session starts {'=' * 20}\ncollected {total} items\n\ntest_app.py {marks}"
