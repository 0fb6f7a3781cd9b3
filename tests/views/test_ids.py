"""An id that looks random stays itself, and still works as a key."""

import json

from muse_exporter.views import safe
from tests.support.exporter import cli, wait_for
from tests.support.sessions import spans_of
from tests.support.writer import SessionWriter

RANDOM = "x7Kq2Lp9Zr4Tn8Vb3Wm6Yc1Hd5Fg0Js"


def cut_off_push(store):
    log = SessionWriter(store, session_id=RANDOM)
    log.start_run()
    call = log.announce_command("git push")
    call.begin().exit(137)
    log.end_run()
    return call


def test_as_free_text_it_would_be_redacted():
    assert (safe.line(RANDOM), safe.identifier(RANDOM)) == ("[redacted]", RANDOM)


def test_an_id_cannot_hurt_a_terminal_or_a_label():
    assert safe.identifier("a\x1b[2J\u202eb\nc\ud800") == "ab c"
    assert len(safe.identifier("a" * 100_000)) == 200


def test_it_stays_itself_in_json_metrics_links_and_spans(store, serve):
    cut_off_push(store)
    exporter = serve()
    wait_for(lambda: exporter.series("muse_run_state", session_id=RANDOM))
    assert exporter.get(f"/api/sessions/{RANDOM}").json()["session_id"] == RANDOM
    assert f'sessions/{RANDOM}"' in exporter.get("/").text
    attributes = [attribute for span in spans_of(store) for attribute in span.attributes]
    assert {each.value.string_value for each in attributes if each.key == "gen_ai.conversation.id"} == {RANDOM}


def test_an_answer_for_its_call_changes_the_result(store, tmp_path):
    call, places = cut_off_push(store), ("--logs", store, "--state-dir", tmp_path / "state")

    def unconfirmed():
        (session,) = json.loads(cli("status", "--json", *places).stdout)["sessions"]
        return session["unconfirmed_effects"]

    assert unconfirmed() == ["git push"]
    assert cli("ack", RANDOM, "--call", call.call_id, "--happened", *places).returncode == 0
    assert unconfirmed() == []
