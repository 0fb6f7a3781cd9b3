"""Keeps a session's comment current. Nothing is stored: a comment is found again by its marker and its author."""

import math
from contextlib import suppress
from datetime import datetime

from msgspec import Struct

from muse_exporter.durations import HOUR, MINUTE
from muse_exporter.outputs.github.api import Api, ApiError, TurnedDownError
from muse_exporter.views.comment import CommentText

_EDIT_EVERY = MINUTE
_RETRY_REFUSED_AFTER = 10 * MINUTE


class Budget:
    """The writes of all comments: at most 120 in any hour, which is under a quarter of GitHub's limit."""

    _SAVED_UP, _EARNED_EACH_HOUR, _KEPT_FOR_NEWS = 40, 80, 20

    def __init__(self, now: float) -> None:
        self._left, self._counted_at = float(self._SAVED_UP), now

    def allows(self, now: float, *, is_news: bool) -> bool:
        earned = max(0, now - self._counted_at) * self._EARNED_EACH_HOUR / HOUR
        self._left, self._counted_at = min(self._left + earned, self._SAVED_UP), now
        return self._left >= 1 + (0 if is_news else self._KEPT_FOR_NEWS)

    def spend(self) -> None:
        self._left -= 1


class _User(Struct):
    login: str = ""


class _Posted(Struct):
    id: int
    body: str = ""
    user: _User | None = None
    updated_at: datetime | None = None


class Author:
    """Whom the token writes as."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self.login: str | None = None
        """Empty for a token that may not ask, until it has written a comment."""

    def wrote(self, comment: _Posted) -> bool:
        if self.login is None:
            try:
                self.login = self._api.get("/user", _User).login
            except TurnedDownError:
                self.login = ""
        login = comment.user.login if comment.user else ""
        # Only an App's token, such as that of Actions, may not read /user. No person's name ends like an App's.
        return login == self.login if self.login else login.endswith("[bot]")


class Comment:
    """One session's comment on one pull request. Methods that make requests may raise `ApiError`."""

    def __init__(self, api: Api, author: Author, budget: Budget, repository: str, number: int) -> None:
        self.place = f"{repository}#{number}"
        self.due_at = -math.inf
        self._api, self._author, self._budget = api, author, budget
        self._all, self._issues = f"/repos/{repository}/issues/{number}/comments", f"/repos/{repository}/issues"
        self._posted: _Posted | None = None
        self._is_known = False
        """Whether `_posted` is what GitHub has."""

    def differs_from(self, text: CommentText) -> bool:
        if not self._is_known:
            return True
        return self._posted.body.split() != text.body.split() if self._posted else text.may_be_first

    def lacks_news(self, text: CommentText) -> bool:
        """Whether more has changed than the progress and the times."""
        return self._posted is None or not self._posted.body.startswith(text.news)

    def publish(self, text: CommentText, now: float, *, at_once: bool = False) -> None:
        """Creates or edits the comment, unless a search for it shows that it is current or was edited just now."""
        try:
            if not self._is_known:
                self._search(text.marker, now)
            if self.differs_from(text) and (at_once or now >= self.due_at):
                self._write(text, now)
        except ApiError as error:
            if not self._api.is_paused:
                self.due_at = now + (_RETRY_REFUSED_AFTER if isinstance(error, TurnedDownError) else _EDIT_EVERY)
            raise

    def check(self) -> None:
        """Notices that someone has deleted or changed the comment."""
        if self._posted:
            try:
                self._posted = self._api.get(f"{self._issues}/comments/{self._posted.id}", _Posted)
            except TurnedDownError:
                self._posted, self._is_known = None, False

    def remove(self) -> None:
        if self._posted:
            with suppress(TurnedDownError):
                self._api.delete(f"{self._issues}/comments/{self._posted.id}")

    def _search(self, marker: str, now: float) -> None:
        marked = (each for page in self._api.pages(self._all, list[_Posted]) for each in page)
        self._posted = next(
            (each for each in marked if each.body.startswith(marker) and self._author.wrote(each)), None
        )
        self._is_known = True
        if self._posted and self._posted.updated_at:
            self.due_at = max(self.due_at, min(self._posted.updated_at.timestamp(), now) + _EDIT_EVERY)

    def _write(self, text: CommentText, now: float) -> None:
        self._budget.spend()
        # Until the reply comes, the write may or may not have happened.
        self.due_at, self._is_known = now + _EDIT_EVERY, False
        document, posted = {"body": text.body}, None
        if self._posted:
            try:
                posted = self._api.send("PATCH", f"{self._issues}/comments/{self._posted.id}", document, _Posted)
            except TurnedDownError as error:
                if not error.is_missing:
                    raise
                self._budget.spend()
        if posted is None:
            posted = self._api.send("POST", self._all, document, _Posted)
            self._author.login = posted.user.login if posted.user else self._author.login
        self._posted, self._is_known = _Posted(posted.id, text.body), True
        self.due_at = self._api.clock() + _EDIT_EVERY
