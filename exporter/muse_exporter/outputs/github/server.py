"""Which GitHub is used, with what token, and for which repositories. Only the user's environment and settings say."""

import re
import subprocess
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from muse_exporter.errors import UsageError
from muse_exporter.outputs.delivery.environment import Variable, first_set, http_url, proxy_for
from muse_exporter.settings.values import is_loopback

_PUBLIC_HOST = "github.com"
_REMOTE = re.compile(
    r"(?:[a-z+]+://(?:[^/]*@)?(?P<host>[^/@]+?)(?::\d+)?/|(?:[^/@:]+@)?(?P<ssh_host>[^/@:]+):/?)"
    r"(?P<name>[\w-][\w.-]*/(?!\.+(?:git)?/?$)[\w.-]+?)(?:\.git)?/?",
    re.ASCII,
)


class Server:
    """The API at `GITHUB_API_URL`, and the repositories on it that `patterns` list."""

    def __init__(self, patterns: Sequence[str], environ: Mapping[str, str]) -> None:
        url = http_url(first_set(environ, "GITHUB_API_URL") or Variable("", f"https://api.{_PUBLIC_HOST}"))
        if url.auth or url.query or url.fragment:
            raise UsageError("GITHUB_API_URL must have no credentials or query; the token goes in GITHUB_TOKEN")
        self.url, self.proxy = url.url.rstrip("/"), proxy_for(url, environ)
        self._host = str(url.host).removeprefix("api.")
        # An API on loopback may be a tunnel to the public one.
        self._hosts = {self._host, _PUBLIC_HOST} if is_loopback(self._host.strip("[]")) else {self._host}
        self._patterns, self._environ = patterns, environ

    def repository_of(self, remote: str) -> str | None:
        """`OWNER/NAME` for a remote's URL, if it is on this server and listed."""
        if not (match := _REMOTE.fullmatch(remote)):
            return None
        host = re.sub(r"^(?:ssh|www)\.", "", (match["host"] or match["ssh_host"]).lower())
        is_listed = any(fnmatchcase(match["name"].lower(), pattern.lower()) for pattern in self._patterns)
        return match["name"] if is_listed and host in self._hosts else None

    def find_token(self) -> Variable | None:
        """The token, named by where it came from. `gh` is asked only for this server's."""
        if token := first_set(self._environ, "GITHUB_TOKEN", "GH_TOKEN"):
            return token
        command = ["gh", "auth", "token", "--hostname", self._host]
        try:
            printed = subprocess.run(
                command, env=self._environ, cwd="/", input=b"", capture_output=True, timeout=5, check=True
            ).stdout.strip()
        except (OSError, subprocess.SubprocessError):
            return None
        return Variable("`gh auth token`", printed.decode(errors="replace")) if printed else None
