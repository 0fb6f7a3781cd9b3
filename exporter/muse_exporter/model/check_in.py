"""A check-in: an agent's four answers before an action that it wants a person to approve."""

from typing import NamedTuple

LABELS = ("About to", "Why", "Considered", "If no")


class CheckIn(NamedTuple):
    """A message taken apart. Each answer is all that follows its label, up to the next."""

    about_to: str
    why: str
    considered: str
    if_no: str
    before: str = ""
    """What was said before the first label, such as a warning."""
    choices: str = ""
    """The replies that a question offers."""
    message: str = ""
    """The text that all of these come from."""

    @property
    def answers(self) -> tuple[str, str, str, str]:
        """In the order of `LABELS`."""
        return self.about_to, self.why, self.considered, self.if_no
