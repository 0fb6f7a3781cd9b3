import pytest

from muse_exporter.outputs.notify.channel import Outlook
from muse_exporter.outputs.notify.channels.switch import Switch


def messages(minutes, is_open):
    """(minute, whether it arms) for each message of an exporter that is awake in these minutes."""
    switch, sent = Switch(1800), []
    for minute in minutes:
        outlook = Outlook(minute * 60, int(is_open(minute)), list)
        while (due := switch.due_at(outlook)) is not None and due <= outlook.now:
            sent.append((minute, switch.is_to_be_armed(outlook)))
            switch.note(outlook.now, is_armed=sent[-1][1])
    return sent


def test_it_is_armed_after_a_minute_of_work_renewed_and_withdrawn_as_the_work_ends():
    assert messages(range(90), lambda minute: 10 <= minute < 30) == [(0, False), (11, True), (26, True), (30, False)]


def test_a_short_turn_costs_nothing():
    assert messages(range(90), lambda minute: minute == 10) == [(0, False)]


def test_a_restart_among_work_withdraws_what_may_have_gone_off_and_arms_at_once():
    assert messages(range(5), lambda _: True) == [(0, False), (0, True)]


def test_a_short_sleep_goes_unnoticed_and_after_a_long_one_the_message_is_withdrawn():
    assert messages([0, 25, 300], lambda _: True)[2:] == [(25, True), (300, False), (300, True)]


@pytest.mark.parametrize("period", [3, 5, 10, 17, 18, 40, 2000])
def test_no_pattern_of_work_takes_more_than_its_share_of_the_daily_cap(period):
    assert len(messages(range(24 * 60), lambda minute: minute % period)) <= 156


def test_a_message_whose_answer_was_lost_is_withdrawn_too():
    switch, idle = Switch(1800), Outlook(60, 0, list)
    switch.note(0, is_armed=False)
    assert switch.due_at(idle) is None
    switch.note_unanswered()
    assert switch.due_at(idle) == idle.now
