"""Requests to a server whose URL is a secret."""

import os
from collections.abc import Mapping
from dataclasses import replace

import msgspec
from urllib3.util import Url

from muse_exporter.errors import UsageError
from muse_exporter.outputs.delivery.connection import Connection
from muse_exporter.outputs.delivery.environment import Variable, basic_authorization, http_url, proxy_for
from muse_exporter.outputs.delivery.reply import Reply

TIMEOUT = 10.0


def parse_http_url(text: str) -> Url:
    """Parses an http or https URL, or raises a ValueError that does not quote it."""
    try:
        return http_url(Variable("", text))
    except UsageError:
        raise ValueError("its host or port is not valid, or a password in it is not percent-encoded") from None


class Endpoint:
    """Sends JSON, with the URL's credentials as basic authorization, and through the environment's proxy."""

    def __init__(self, url: Url, headers: Mapping[str, str] | None = None) -> None:
        authorization = {"authorization": value} if (value := basic_authorization(url)) else {}
        self._url = url._replace(auth=None, fragment=None)
        self.connection = Connection({**authorization, **(headers or {})}, TIMEOUT, proxy=proxy_for(url, os.environ))

    def request(self, method: str, document: object = None, path: str | None = None) -> Reply:
        """Makes one request, to `path` in place of the URL's own if that is given."""
        url = self._url if path is None else self._url._replace(path=path)
        body = None if document is None else msgspec.json.encode(document)
        reply = self.connection.request(method, url.url, body, {"content-type": "application/json"})
        # What a server says, such as where it redirects to, may repeat the URL.
        return replace(reply, detail="") if reply.status else reply
