"""Finds a session's pull request, in its own repository only."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from msgspec import Struct, field

from muse_exporter.outputs.github.api import Api, TurnedDownError
from muse_exporter.outputs.github.work import Work
from muse_exporter.probes.git.origin import Push

_NAMED = re.compile(r"(?:(?P<repository>[\w.-]+/[\w.-]+)(?:#|/pulls?/)|^(?:[A-Za-z ]*[#-]?))(?P<number>\d{1,9})\b")


class _Repository(Struct):
    full_name: str = ""


class _End(Struct):
    ref: str = ""
    sha: str = ""
    repo: _Repository | None = None

    def is_in(self, repository: str) -> bool:
        return self.repo is None or self.repo.full_name.lower() == repository.lower()


class Pull(Struct):
    """A pull request."""

    number: int
    state: str = "open"
    head: _End = field(default_factory=_End)
    base: _End = field(default_factory=_End)
    created_at: datetime | None = None


def find_pull(api: Api, repository: str, work: Work, push: Push | None) -> Pull | None:
    """The one that the session named, or else that of its branch or of its pushed commit."""
    push = push or work.untracked_push()

    def is_own(pull: Pull) -> bool:
        is_on_branch = work.is_on(pull.head.ref) and pull.head.is_in(repository)
        return pull.base.is_in(repository) and (is_on_branch or (push is not None and pull.head.sha == push.sha))

    if pull := _named(api, repository, work.declared_pr):
        return pull
    # The log keeps only the number, which may be one from another repository.
    if (pull := _named(api, repository, work.logged_pr)) and (is_own(pull) or not (work.branch or push)):
        return pull
    branch = push.branch if push else work.branch
    try:
        if branch and (pull := next(pulls_from(api, repository, branch, "open"), None)):
            return pull
    except TurnedDownError:  # a token for issues may comment on pull requests that it cannot read
        if number := _number(repository, work.declared_pr or work.logged_pr):
            return Pull(number)
        raise
    if push:
        with suppress(TurnedDownError):  # Gitea has no such list
            pulls = api.get(f"/repos/{repository}/commits/{push.sha}/pulls", list[Pull])
            return min(filter(is_own, pulls), key=lambda pull: pull.state != "open", default=None)
    return None


def pulls_from(api: Api, repository: str, branch: str, state: str) -> Iterator[Pull]:
    """The pull requests of a branch. They are filtered here too, since Gitea ignores `head`."""
    head = f"{repository.partition('/')[0]}:{branch}"
    for page in api.pages(f"/repos/{repository}/pulls", list[Pull], state=state, head=head):
        yield from (pull for pull in page if pull.head.ref == branch and pull.head.is_in(repository))


def _named(api: Api, repository: str, text: str | None) -> Pull | None:
    if number := _number(repository, text):
        with suppress(TurnedDownError):
            return api.get(f"/repos/{repository}/pulls/{number}", Pull)
    return None


def _number(repository: str, text: str | None) -> int | None:
    match = _NAMED.search((text or "")[:500])
    is_here = match and (match["repository"] or repository).lower() == repository.lower()
    return int(match["number"]) if match and is_here else None
