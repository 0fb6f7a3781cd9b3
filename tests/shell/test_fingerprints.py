import pytest

from muse_exporter.shell.fingerprints import of_command, of_output


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2026-09-16T10:00:01.123Z refused", "2026-09-17T00:14:59.9Z refused"),
        ("Wed Sep 16 10:00:01 UTC 2026", "Wed Sep 16 10:03:41 UTC 2026"),
        ("gave up after 59s", "gave up after 1m 2.5s"),
        ("started less than a minute ago", "started 3 minutes ago"),
        ("killed (pid 412), attempt 3", "killed (pid 9413), attempt 14"),
        ("[48213] cannot reach the broker", "[48377] cannot reach the broker"),
        ("app[4121]: no", "app[9876]: no"),
        ("cannot open /tmp/tmpk3j_x9qa/db", "cannot open /tmp/tmp0zzqpl1m/db"),
        ("in /tmp/pytest-of-dev/pytest-7/a", "in /tmp/pytest-of-dev/pytest-18/a"),
        ("<Pool at 0x7f3a2c001e50>", "<Pool at 0x7f99d0aa1c10>"),
        ('{"error": "busy", "request_id": "req_8fK2"}', '{"error": "busy", "request_id": "req_Zz01"}'),
        ("\x1b[31mno\x1b[0m", "no"),
    ],
)
def test_noise_is_no_difference(first, second):
    assert of_output(first) == of_output(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("3 of 12 jobs", "4 of 12 jobs"),
        ("[17] copied", "[18] copied"),
        ("wrote rows[4121]", "wrote rows[4122]"),
        ("copied 41%", "copied 42%"),
        ("120 migrations left", "119 migrations left"),
        ("wrote /tmp/page1.html", "wrote /tmp/page2.html"),
        ("epoch 3 loss 0.41", "epoch 3 loss 0.40"),
        ("1.2M out.db", "1.3M out.db"),
    ],
)
def test_progress_is_a_difference(first, second):
    assert of_output(first) != of_output(second)


def test_a_command_is_the_same_however_long_it_sleeps():
    assert of_command("sleep 30; gh run view 7") == of_command("sleep 120 && gh run view 7")
    assert of_command("sleep 30; gh run view 7") != of_command("sleep 30; gh run view 8")
