"""What a POST may say, as JSON or as a form, and the wish that each body stands for."""

from typing import Literal, TypeVar
from urllib.parse import parse_qsl

import msgspec
from fastapi import HTTPException, Request

from muse_exporter.durations import parse_duration
from muse_exporter.errors import UsageError
from muse_exporter.model.decision import Way
from muse_exporter.sessions.acknowledging import AckRequest, UndoRequest
from muse_exporter.sessions.answering import AnswerRequest
from muse_exporter.sessions.findings import Finding

_MAX_BYTES = 16 << 10


class Body(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """Who decides, and their note. An unknown field is refused: a misspelt `for` would acknowledge without an end."""

    by: str | None = None
    note: str | None = None


class AckBody(Body):
    """Acknowledges what needs a person now, or with `undo` takes that back."""

    lasts: str | None = msgspec.field(default=None, name="for")
    undo: bool = False

    def wish(self, way: Way, shown: str | None = None) -> AckRequest | UndoRequest:
        """`shown` is what a form was about: the marks of its alerts, or the time of the acknowledgement to undo."""
        if self.undo and self.lasts is not None:
            raise UsageError("`for` does not go with `undo`")
        try:
            if self.undo:
                return UndoRequest(self.by, self.note, way, None if shown is None else float(shown))
            lasts = None if self.lasts is None else parse_duration(self.lasts)
        except ValueError as error:
            raise UsageError(str(error)) from None
        return AckRequest(self.by, lasts, self.note, way, None if shown is None else frozenset(shown.split()))


class CallBody(Body):
    """Says whether a call's outside effect took place."""

    happened: bool
    result_id: str | None = None

    def wish(self, way: Way, call: str) -> Finding:
        return Finding(call, self.happened, self.result_id, self.by, self.note, way, may_correct=way is not Way.PAGE)


class AnswerBody(Body):
    """Answers a waiting `ask`: the one with `question_id`, or else the only one."""

    answer: Literal["yes", "no"]
    question_id: str | None = None

    def wish(self, way: Way, shown: str | None = None) -> AnswerRequest:
        return AnswerRequest(
            self.answer == "yes", self.question_id if shown is None else shown, self.by, self.note, way
        )


_B = TypeVar("_B", bound=Body)


async def read_json(request: Request, kind: type[_B]) -> _B:
    """Reads a JSON body, for which an empty one is `{}`."""
    data = await _read(request, "application/json")
    try:
        return msgspec.json.decode(data or b"{}", type=kind)
    except (msgspec.DecodeError, ValueError) as error:
        raise UsageError(f"the body cannot be used: {error}") from None


async def read_form(request: Request) -> dict[str, str]:
    """The fields of a form that are not blank."""
    data = await _read(request, "application/x-www-form-urlencoded")
    fields = parse_qsl(data.decode(errors="replace"))
    return {name: text for name, value in fields if (text := value.replace("\r\n", "\n").strip())}


def from_form(fields: dict[str, str], kind: type[_B]) -> _B:
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"the form cannot be used: {error}") from None


async def _read(request: Request, media_type: str) -> bytes:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != media_type:
        raise HTTPException(415, f"Send the body with `Content-Type: {media_type}`.")
    data = b""
    async for piece in request.stream():
        if len(data := data + piece) > _MAX_BYTES:
            raise HTTPException(413, f"The body may have {_MAX_BYTES:,} bytes.")
    return data
