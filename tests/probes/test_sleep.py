from muse_exporter.model.evidence import WakeGrace
from muse_exporter.probes.sleep import SleepDetector


class Host:
    def __init__(self):
        self.wall, self.awake = 1000.0, 0.0
        self.detector = SleepDetector(300, wall_clock=lambda: self.wall, awake_clock=lambda: self.awake)

    def after(self, *, awake=0, asleep=0):
        self.wall += awake + asleep
        self.awake += awake
        return self.detector.observe(self.wall)


def test_a_suspend_opens_a_grace_period_that_ends():
    host = Host()
    grace = WakeGrace(slept_at=1000, woke_at=4601, until=4901)
    assert host.after(awake=1, asleep=3600) == grace
    assert host.after(awake=299) == grace
    assert host.after(awake=1) is None


def test_a_slow_pass_is_not_a_sleep():
    assert Host().after(awake=3600) is None


def test_small_or_backward_clock_steps_are_not_a_sleep():
    host = Host()
    assert [host.after(awake=1, asleep=step) for step in (2, 2, -3600, 0)] == [None] * 4


def test_brief_wakes_belong_to_one_sleep():
    host = Host()
    host.after(asleep=3600)
    host.after(awake=20)
    assert host.after(asleep=3600) == WakeGrace(slept_at=1000, woke_at=8220, until=8520)


def test_a_later_sleep_starts_afresh():
    host = Host()
    host.after(asleep=3600)
    host.after(awake=400)
    assert host.after(asleep=60).slept_at == 5000
