"""Tells the runs that a person starts from wake-ups, which the agent starts by itself."""

from muse_exporter.model import events
from muse_exporter.model.steps import Run
from muse_exporter.model.vocabulary import Outcome


class Turns:
    """Who started each run, and so which run gives the state.

    A wake-up is idle until it calls a tool. An idle one leaves the run before it standing, unless it fails.
    """

    def __init__(self) -> None:
        self.asked: Run | None = None
        """The latest run that a person started, or else the log's first."""
        self.asked_at = 0.0
        """When they started it, or joined it."""
        self.idle: Run | None = None
        """The latest run, if it is an idle wake-up."""
        self.idle_active_at = 0.0
        """When an idle wake-up last showed itself, which is no heartbeat."""
        self.quit_at: float | None = None
        """When the person told the agent to exit, until work goes on."""
        self._worked: Run | None = None
        self._failed_wake_up: Run | None = None
        self._next_is_by_person: bool | None = None

    @property
    def standing(self) -> Run | None:
        """The run that gives the state."""
        return self._failed_wake_up or self._worked

    def expect(self, *, by_person: bool) -> None:
        """Notes who is starting the next run. A person's message may be delivered as a wake-up is."""
        self._next_is_by_person = self._next_is_by_person or by_person

    def started(self, run: Run, event: events.RunEvent) -> bool:
        """Takes a new run as idle until `works` is called, and returns whether it counts as a person's."""
        by_person, self._next_is_by_person = self._next_is_by_person, None
        if by_person is None:
            by_person = not (isinstance(event, events.RunStarted) and event.prompt_is_empty)
        self.idle, run.is_idle = run, True
        return by_person or self.asked is None

    def works(self, run: Run) -> None:
        """Lets this run give the state."""
        self._worked, run.is_idle = run, False
        self.idle = self._failed_wake_up = self.quit_at = None

    def idle_one_ended(self, outcome: Outcome) -> None:
        """A wake-up that fails stands, until one completes."""
        if outcome is Outcome.OK:
            self._failed_wake_up = None
        elif outcome is not Outcome.CANCELLED:
            self._failed_wake_up = self.idle
