"""The adapter turns Muse's records into events that the fold can take without knowing Muse."""

from muse_exporter.agents.watched import AGENT
from muse_exporter.model import events
from muse_exporter.model.tools import Action
from muse_exporter.model.vocabulary import Outcome
from tests.support.sessions import begin


def events_in(log, kind, *, without="no record has this"):
    found = []
    reader = AGENT.new_reader(lambda event, _: found.append(event), None)
    for line in log.path.read_bytes().splitlines():
        if without.encode() not in line:
            reader.read(line)
    return [event for event in found if isinstance(event, kind)]


def test_a_commands_result_comes_parsed_and_once(store):
    log = begin(store)
    log.command("make", "no rule\n", exit_code=2)
    (announced,) = events_in(log, events.CallsAnnounced)
    (returned,) = events_in(log, events.OutputReturned)
    result = returned.result.command
    assert announced.requests[0].tool.action is Action.SHELL
    assert (result.output, result.exit_code, result.outcome) == ("no rule\n", 2, Outcome.ERROR)
    assert events_in(log, events.ResultsReturned) == []


def test_a_result_comes_with_its_batch_where_the_output_record_is_missing(store):
    log = begin(store)
    log.command("make", "no rule\n", exit_code=2)
    (returned,) = events_in(log, events.ResultsReturned, without='"chunk"')
    assert [result.command.exit_code for _, result in returned.results] == [2]


def test_a_file_that_reads_like_a_commands_result_is_not_decoded(store):
    log = begin(store)
    (call,) = log.announce_batch(("read_file", {"path": "result.json"}))
    call.begin().finish('{"exit_code": 1}')
    (returned,) = events_in(log, events.OutputReturned)
    assert returned.result.command is None


def test_a_sessions_folder_is_found_by_its_id(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    log = begin(tmp_path / "muse")
    assert list(AGENT.store.folders_of(log.session_id)) == [log.path.parent]
