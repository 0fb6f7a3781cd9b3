import math

from muse_exporter.sessions.deadlines import Deadlines


def drained(deadlines, now):
    return list(iter(lambda: deadlines.pop(now), None))


def test_keys_come_once_at_their_earliest_time_and_ties_in_order():
    deadlines = Deadlines()
    for key, at in (("late", 9), ("z", 2), ("a", 2), ("late", 1), ("z", 5), ("never", math.inf), ("gone", 0)):
        deadlines.add(key, at)
    deadlines.cancel("gone")
    assert (deadlines.next_at, drained(deadlines, 0.5)) == (1, [])
    assert (drained(deadlines, 100), deadlines.next_at) == (["late", "z", "a"], math.inf)


def test_superseded_deadlines_do_not_pile_up():
    deadlines = Deadlines()
    for second in range(10_000):
        deadlines.add("session", 1e9)
        deadlines.add("session", second)
        assert deadlines.pop(second) == "session"
    deadlines.add("session", 1e9)
    assert len(deadlines._heap) < 200
    deadlines.bring_forward(5)
    assert drained(deadlines, 5) == ["session"]
