"""Answers questions about a session from GitHub, waiting for each answer."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from muse_exporter.durations import HOUR, MINUTE
from muse_exporter.model.ci import Ci, CiState
from muse_exporter.outputs.github.api import Api, ApiError, UnusableError
from muse_exporter.outputs.github.checks import read_ci
from muse_exporter.outputs.github.pulls import Pull
from muse_exporter.outputs.github.server import Server
from muse_exporter.outputs.github.work import Work
from muse_exporter.probes.git import GitError
from muse_exporter.probes.git.origin import Push, configures_ci, origin_url

logger = logging.getLogger(__name__)

CI_APPEARS_WITHIN = 2 * MINUTE


class Lookup:
    """Asks about listed repositories only, and logs each kind of trouble once."""

    def __init__(self, server: Server, clock: Callable[[], float]) -> None:
        self.api, self._clock = Api(server, clock), clock
        self.last_trouble = ""
        self._logged: dict[str, float] = {}

    def repository_of(self, workspace: str, known: str | None = None) -> str | None:
        """The listed repository that `origin` names. Where git gives no answer, the `known` one stands."""
        with suppress(GitError):
            return self.api.server.repository_of(origin_url(workspace)) if workspace.startswith("/") else None
        return known

    def ci_of(self, repository: str, workspace: str, push: Push) -> Ci:
        with self.attempt(f"read the CI of {repository}"):
            ci = read_ci(self.api, repository, push.sha)
            if ci.state is CiState.NONE and self._clock() - push.at < CI_APPEARS_WITHIN:
                with suppress(GitError):
                    return ci._replace(state=CiState.PENDING) if configures_ci(workspace, push.sha) else ci
            return ci
        return Ci(CiState.UNKNOWN, push.sha)

    @contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        """Logs an `ApiError` instead of raising it, unless the same one was met within the last hour."""
        try:
            yield
        except ApiError as error:
            subject = "use GitHub" if isinstance(error, UnusableError) else what
            self.last_trouble = trouble = f"Cannot {subject} at {self.api.server.url}: {error}."
            now = self._clock()
            self._logged = {text: at for text, at in self._logged.items() if now - at < HOUR}
            if trouble not in self._logged:
                logger.warning("%s", trouble)
            self._logged[trouble] = now


def push_shown_by(pull: Pull | None, work: Work) -> Push | None:
    """What a session pushed, where its repository keeps no trace of that."""
    if pull and work.has_published and pull.head.sha.isalnum():
        return Push(0, pull.head.sha, pull.head.ref)
    return work.untracked_push()
